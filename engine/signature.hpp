// Whether the types of a call fit together. Each check fails the build with the first reason why they do not, and
// returns whether they do, which keeps the compiler from going on to less readable errors.
#pragma once

#include <specwave/engine/rules.hpp>
#include <specwave/engine/selection.hpp>
#include <specwave/engine/sinks.hpp>
#include <specwave/engine/sources.hpp>
#include <specwave/engine/step.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace specwave::detail {

template <class Input>
using InputOf = typename InputsOf<Input>::Value;

/// What the step returns. It is of no interest for a registry.
template <class Step, class Start, class Input>
auto deduce_output() {
  if constexpr (is_registry<BareStep<Step>>) {
    return std::type_identity<void>{};
  } else {
    return std::type_identity<CallResult<BareStep<Step>, StateOf<BareStep<Step>, Start>, InputOf<Input>>>{};
  }
}
template <class Step, class Start, class Input>
using OutputOf = typename decltype(deduce_output<Step, Start, Input>())::type;

template <class Step, class Start, class Input>
constexpr bool check_call() {
  constexpr bool never = sizeof(Input*) == 0;
  if constexpr (!requires { requires InputsOf<Input>::are_valid; }) {
    static_assert(never,
                  "specwave: the input must be a contiguous range, an Eigen vector, a device range or a view of those");
  } else if constexpr (is_per_series<Start> && !decltype(arranged(std::declval<const Input&>()))::is_batch) {
    static_assert(never, "specwave: only a batch has a start per_series");
  } else {
    return check_step<BareStep<Step>, Start, InputOf<Input>>();
  }
  return false;
}

struct CountFields {
  template <class... Fields>
  SPECWAVE_FN std::integral_constant<std::size_t, sizeof...(Fields)> operator()(Fields&... /*fields*/) const {
    return {};
  }
};

template <class Output>
constexpr std::size_t count_fields() {
  if constexpr (Array<Output>) {
    return ArrayTraits<Output>::size;
  } else if constexpr (Struct<Output>) {
    return decltype(with_fields(std::declval<Output&>(), CountFields{}))::value;
  } else {
    return 0;
  }
}

template <class Part>
concept OutputPart = requires { Sinker<Part>::on_device; };

template <class Part, class Field>
constexpr bool check_field() {
  constexpr bool takes = Sinker<Part>::template takes<Field>;
  if constexpr (requires { &Part::container; }) {
    static_assert(takes, "specwave: select needs a step that returns emit_if(condition, value) or a std::optional");
  } else if constexpr (requires { &Part::operation; }) {
    static_assert(takes, "specwave: what the step returns does not fit the total's type; a float needs a float total");
  } else {
    static_assert(takes, "specwave: what the step returns does not convert to the output's element type");
  }
  return takes;
}

template <class Step, class Output, bool kZipped, class... Parts>
constexpr bool check_sink(std::type_identity<Zip<kZipped, Parts...>> /*zip*/) {
  constexpr bool never = sizeof(Step*) == 0;
  if constexpr (!(OutputPart<Parts> && ...)) {
    static_assert(
        never,
        "specwave: the output must be a writable range, discard, sum, reduce, running_sum, select or a zip of those");
  } else if constexpr (!kZipped && (std::is_same_v<Parts, Discard> && ...)) {
    return true;
  } else if constexpr (is_registry<Step>) {
    constexpr bool takes_cells = !kZipped && (std::is_same_v<Parts, View<typename Step::Cell, Place::host>> && ...);
    static_assert(takes_cells, "specwave: a registry writes a flat range of its cell type, row after row");
    return takes_cells;
  } else if constexpr (!kZipped) {
    return (check_field<Parts, Output>() && ...);
  } else if constexpr (count_fields<Output>() != sizeof...(Parts)) {
    static_assert(
        never,
        "specwave: a zip of outputs needs a step that returns a struct, pair, tuple or array with a field for each");
  } else {
    return []<std::size_t... kField>(std::index_sequence<kField...>) {
      return (check_field<Parts, decltype(field_of<kField>(std::declval<Output&>()))>() && ...);
    }(std::index_sequence_for<Parts...>{});
  }
  return false;
}

/// For a call that `check_call` accepts.
template <class Step, class Start, class Input, class Output>
constexpr bool check_outputs() {
  using Bare = BareStep<Step>;
  constexpr bool never = sizeof(Output*) == 0;
  if constexpr (!requires(Output& output) { as_output(output); }) {
    static_assert(
        never,
        "specwave: the output must be a writable range, discard, sum, reduce, running_sum, select or a zip of those");
  } else {
    using Given = decltype(as_output(std::declval<Output&>()));
    if constexpr (is_view<decltype(Given::ends)>) {
      static_assert(decltype(arranged(std::declval<const Input&>()))::is_batch,
                    "specwave: with_ends is for a batch; one series returns its end");
      static_assert(std::is_same_v<typename decltype(Given::ends)::Value, StoredState<Bare, StateOf<Bare, Start>>>,
                    "specwave: the ends are a range of states, or of cells for a registry");
    }
    return check_sink<Bare, OutputOf<Step, Start, Input>>(std::type_identity<decltype(Given::zip)>{});
  }
  return false;
}

}  // namespace specwave::detail
