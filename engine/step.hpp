// What a step must be, and the types that follow from it.
#pragma once

#include <specwave/engine/inputs.hpp>
#include <specwave/engine/registry.hpp>
#include <specwave/kernels/fields.hpp>
#include <specwave/kernels/grid.hpp>
#include <specwave/kernels/loop.hpp>

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <tuple>
#include <type_traits>
#include <utility>

namespace specwave::detail {

// Declared only, to read off a signature. They also match noexcept functions.
template <class Result, class First, class... Rest>
std::type_identity<First> first_parameter(Result (*)(First, Rest...));
template <class Result, class Class, class First, class... Rest>
std::type_identity<First> first_parameter(Result (Class::*)(First, Rest...) const);
template <class Result, class Class, class First, class... Rest>
std::type_identity<First> first_parameter(Result (Class::*)(First, Rest...));
template <class Step>
auto first_parameter(const Step&) -> decltype(first_parameter(&Step::operator()));

/// A step whose call is neither a template nor overloaded.
template <class Step>
concept HasSignature = requires(const Step& step) { first_parameter(step); };

template <class Step>
concept IsGrid = is_grid<Step> || is_registry<Step>;

template <class Step, class Start>
auto deduce_state() {
  if constexpr (IsGrid<Step>) {
    return std::type_identity<typename Step::State>{};
  } else if constexpr (HasSignature<Step>) {
    using First = typename decltype(first_parameter(std::declval<const Step&>()))::type;
    return std::type_identity<std::remove_cvref_t<First>>{};
  } else if constexpr (is_per_series<Start>) {
    return std::type_identity<typename Start::Value>{};
  } else {
    return std::type_identity<Start>{};
  }
}

/// The step's first parameter; for a generic step, the start's type.
template <class Step, class Start>
using StateOf = typename decltype(deduce_state<Step, Start>())::type;

template <class Step, class State>
auto deduce_stored_state() {
  if constexpr (is_registry<Step>) {
    return std::type_identity<typename Step::Cell>{};
  } else {
    return std::type_identity<State>{};
  }
}

/// What a range of states is made of: states, or a registry's cells.
template <class Step, class State>
using StoredState = typename decltype(deduce_stored_state<Step, State>())::type;

template <class Input>
constexpr bool has_float = std::is_floating_point_v<Input>;
template <class... Values>
constexpr bool has_float<std::tuple<Values...>> = (has_float<Values> || ...);

template <class Step, class State, class Input>
using CallResult = std::remove_cvref_t<decltype(call_with_input(std::declval<const Step&>(),
                                                                std::declval<const Input&>(), std::declval<State&>()))>;

/// A row of a grid may be given as any range of cells.
template <class Step, class Value>
concept RowFor = IsGrid<Step> && std::ranges::sized_range<const Value> &&
                 std::is_convertible_v<std::ranges::range_value_t<const Value>, typename Step::Cell>;

template <class Step, class State, class Value>
concept ConvertsToState = RowFor<Step, Value> || (!IsGrid<Step> && std::is_convertible_v<const Value&, State>);

template <class From, class To>
concept Narrows = std::is_arithmetic_v<From> && std::is_arithmetic_v<To> && !requires(From from) { To{from}; };

/// Fails the build with the first reason why the step cannot run, and returns whether it can.
template <class Step, class Start, class Input>
constexpr bool check_step() {
  using State = StateOf<Step, Start>;
  constexpr bool never = sizeof(Step*) == 0;
  if constexpr (!Plain<Input>) {
    static_assert(never,
                  "specwave: an input must be a plain value: default-constructible, assignable, owning no memory");
  } else if constexpr (is_per_series<Start> &&
                       !requires { requires std::is_same_v<typename Start::Value, StoredState<Step, State>>; }) {
    static_assert(never, "specwave: a start per_series is a range of states, or of cells for a registry");
  } else if constexpr (!is_per_series<Start> && !ConvertsToState<Step, State, Start>) {
    static_assert(never, "specwave: the start does not convert to the state, which is the step's first parameter");
  } else if constexpr (is_registry<Step>) {
    constexpr bool converts =
        std::is_convertible_v<const Input&, typename Step::Input> && !Narrows<Input, typename Step::Input>;
    static_assert(converts, "specwave: the input does not fit the registry's input type: ColumnRegistry<Cell, Input>");
    return converts;
  } else if constexpr (is_grid<Step>) {
    return Step::template check_columns<Input>();
  } else if constexpr (!Plain<State>) {
    static_assert(never, "specwave: a state must be a plain value: default-constructible, copyable, owning no memory");
  } else if constexpr (!HasSignature<Step> && std::is_integral_v<State> && has_float<Input>) {
    static_assert(never, "specwave: a generic step takes the start's type, and an integer would truncate: write 0.f");
  } else if constexpr (CallableWithInput<Step, Input, State>) {
    static_assert(never, "specwave: a step updates its state, so it must take it as State& (or auto&), not by value");
  } else if constexpr (!CallableWithInput<Step, Input, State&>) {
    static_assert(never, "specwave: a step is called as step(State&, input) or step(State&), and must be const");
  } else {
    using Output = CallResult<Step, State, Input>;
    constexpr bool is_plain = std::is_void_v<Output> || Plain<Output>;
    static_assert(
        is_plain,
        "specwave: a step's output must be a plain value: default-constructible, assignable, owning no memory");
    return is_plain;
  }
  return false;
}

/// The values that a state or an output fills in a range. Throws std::invalid_argument for an empty registry.
template <class Step>
Index cells_of([[maybe_unused]] const Step& step) {
  if constexpr (is_registry<Step>) {
    check_row_width(static_cast<std::size_t>(step.size()), step.size(), "");
    return step.size();
  } else {
    return 1;
  }
}

/// Converts a start or a guess. Throws std::invalid_argument, calling it `name`, for a row of the wrong width.
template <class State, class Step, class Value>
State to_state([[maybe_unused]] const Step& step, const Value& value, [[maybe_unused]] const char* name) {
  if constexpr (IsGrid<Step>) {
    State row;
    if constexpr (is_registry<Step>) row.resize(static_cast<std::size_t>(step.size()));
    check_row_width(std::ranges::size(value), static_cast<int>(row.size()), name);
    auto place = row.begin();
    for (const auto& cell : value) *place++ = static_cast<typename Step::Cell>(cell);
    return row;
  } else {
    return static_cast<State>(value);
  }
}

}  // namespace specwave::detail
