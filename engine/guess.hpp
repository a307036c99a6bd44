// Default boundaries: the states from which speculated blocks start.
#pragma once

#include <specwave/engine/rules.hpp>
#include <specwave/engine/step.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/loop.hpp>

#include <type_traits>
#include <utility>

namespace specwave::detail {

/// A step's `guess` member as a functor.
template <class Step>
struct GuessOf {
  const Step& step;

  SPECWAVE_CALLS_USER_CODE
  template <class... Inputs>
    requires requires(const Step& guessing, const Inputs&... inputs) { guessing.guess(inputs...); }
  SPECWAVE_FN auto operator()(const Inputs&... inputs) const {
    return step.guess(inputs...);
  }
};

struct HasGuess {
  int guess;
};
template <class Step>
struct WithSecondGuess : Step, HasGuess {};

/// Whether the step has a member called `guess`, callable or not: it then makes the derived class's ambiguous.
template <class Step>
concept NamesGuess = requires { &Step::guess; } ||
                     (std::is_class_v<Step> && !std::is_final_v<Step> && !requires { &WithSecondGuess<Step>::guess; });

// Each kind of guess is called as guess(step, input).

struct MemberGuess {
  template <class Step, class Input>
  SPECWAVE_FN auto operator()(const Step& step, const Input& input) const {
    return call_with_input(GuessOf<Step>{step}, input);
  }
};

template <class State>
struct FixedGuess {
  State state;

  template <class Step, class Input>
  SPECWAVE_FN const State& operator()(const Step& /*step*/, const Input& /*input*/) const {
    return state;
  }
};

template <class Function>
struct FunctionGuess {
  Function function;

  SPECWAVE_CALLS_USER_CODE
  template <class Step, class Input>
  SPECWAVE_FN auto operator()(const Step& /*step*/, const Input& input) const {
    return call_with_input(function, input);
  }
};

template <class State, class Input, class Step>
auto guess_of(const Step& /*step*/) {
  if constexpr (CallableWithInput<GuessOf<Step>, Input>) {
    return MemberGuess{};
  } else {
    static_assert(
        !NamesGuess<Step> || requires { requires std::is_member_object_pointer_v<decltype(&Step::guess)>; },
        "specwave: a step's guess is called as guess(input) or guess(), and must be const");
    return NoGuess{};
  }
}

/// An Eigen vector can be called too, but is a container.
template <class Guess, class Step, class State, class Input>
concept GuessFunction = !requires {
  typename Guess::value_type;
} && CallableWithInput<Guess, Input> && requires(const Guess& guess, const Input& input) {
  requires(is_registry<Step> && RowFor<Step, std::remove_cvref_t<decltype(call_with_input(guess, input))>>) ||
              std::is_convertible_v<decltype(call_with_input(guess, input)), State>;
};

template <class State, class Input, class Step, class Guess, class SeamRule>
auto guess_of(const Ruled<Step, Guess, SeamRule>& guessed) {
  if constexpr (std::is_same_v<Guess, NoGuess>) {
    return guess_of<State, Input>(guessed.step);
  } else if constexpr (!GuessFunction<Guess, Step, State, Input>) {  // asked first, since a lambda converts to bool
    static_assert(ConvertsToState<Step, State, Guess>,
                  "specwave: a guess is a state, or a const function of the input that returns one");
    return FixedGuess<State>{to_state<State>(guessed.step, guessed.guess, "the guess")};
  } else if constexpr (is_registry<Step>) {
    // The width of what the function returns is known only now.
    return [&guessed](const Step& step, const Input& input) {
      return to_state<State>(step, call_with_input(guessed.guess, input), "the guess");
    };
  } else {
    return FunctionGuess<Guess>{guessed.guess};
  }
}

/// A function that serves as a guess has to declare `runs_on_device` itself.
template <class Guess>
constexpr bool guess_runs_on_device = true;
template <class Function>
constexpr bool guess_runs_on_device<FunctionGuess<Function>> = RunsOnDevice<Function>;

}  // namespace specwave::detail
