// A solve as the kernels see it: a step, a source of inputs, a sink for outputs and a rule that proposes boundaries.
#pragma once

#include <specwave/kernels/config.hpp>

#include <type_traits>

namespace specwave {

/// The type of `specwave::discard`, and the output of a step that returns nothing.
struct Discard {};

namespace detail {

/// Inputs that lie one after another in memory, which kernels move in tiles.
template <class T>
struct ArraySource {
  using Value = T;
  const T* data;

  SPECWAVE_FN const T& operator[](Index row) const { return data[row]; }
};

/// The row number as the input.
struct CountingSource {
  using Value = Index;

  SPECWAVE_FN Index operator[](Index row) const { return row; }
};

template <class Source>
constexpr bool reads_array = std::is_same_v<Source, ArraySource<typename Source::Value>>;

template <class T>
struct ArraySink {
  using Value = T;
  T* data;
};

struct DiscardSink {
  using Value = Discard;
};

template <class Sink>
constexpr bool writes_array = !std::is_same_v<Sink, DiscardSink>;

/// The boundary rule of a step without a guess: blocks start from the start state.
struct NoGuess {};

/// Calls `functor(arguments..., input)`, leaving the input out for a functor that takes none.
SPECWAVE_CALLS_USER_CODE
template <class Functor, class Input, class... Arguments>
SPECWAVE_FN SPECWAVE_INLINE decltype(auto) call_with_input(const Functor& functor, const Input& input,
                                                           Arguments&... arguments) {
  if constexpr (std::is_invocable_v<const Functor&, Arguments&..., const Input&>) {
    return functor(arguments..., input);
  } else {
    return functor(arguments...);
  }
}

template <class Functor, class Input, class... Arguments>
concept CallableWithInput = std::is_invocable_v<const Functor&, Arguments&..., const Input&> ||
                            std::is_invocable_v<const Functor&, Arguments&...>;

/// Runs one row, and returns its output as the sink stores it.
template <class Output, class Step, class State, class Input>
SPECWAVE_FN SPECWAVE_INLINE Output advance(const Step& step, State& state, const Input& input) {
  if constexpr (std::is_same_v<Output, Discard>) {
    static_cast<void>(call_with_input(step, input, state));
    return {};
  } else {
    return static_cast<Output>(call_with_input(step, input, state));
  }
}

/// `StepHolder` is the step's type, or a reference to it where the loop stays on the host.
template <class StepHolder, class StateType, class Guess, class SourceType, class SinkType>
struct Loop {
  using Step = std::remove_cvref_t<StepHolder>;
  using State = StateType;
  using Source = SourceType;
  using Sink = SinkType;
  using Input = typename Source::Value;
  using Output = typename Sink::Value;

  StepHolder step;
  Guess guess;  ///< `guess(step, input)` gives a default boundary
  State start;
  Source source;
  Sink sink;
  Index rows;

  /// The state from which a speculated run begins at `row`.
  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN State default_boundary([[maybe_unused]] Index row) const {
    if constexpr (std::is_same_v<Guess, NoGuess>) {
      return start;
    } else {
      return static_cast<State>(guess(step, source[row]));
    }
  }
};

/// Whether outputs, if there are any, have the state's type: a grid's kernels then write its rows as they are.
template <class Loop>
constexpr bool writes_states =
    std::is_same_v<typename Loop::Output, typename Loop::State> || !writes_array<typename Loop::Sink>;

}  // namespace detail
}  // namespace specwave
