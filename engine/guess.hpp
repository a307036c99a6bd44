// Default boundaries: the states from which speculated blocks start.
#pragma once

#include <specwave/engine/step.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/loop.hpp>

#include <type_traits>
#include <utility>

namespace specwave {

/// What `with_guess` returns.
template <class Step, class Guess>
struct WithGuess {
  Step step;
  Guess guess;
};

/// The step with another default boundary: a state, or a function of the first input that a block reads. A guess
/// changes how many blocks need a repair, never the result.
template <class Step, class Guess>
WithGuess<Step, Guess> with_guess(Step step, Guess guess) {
  return {std::move(step), std::move(guess)};
}

template <class Step, class Old, class Guess>
WithGuess<Step, Guess> with_guess(WithGuess<Step, Old> guessed, Guess guess) {
  return {std::move(guessed.step), std::move(guess)};
}

namespace detail {

template <class Step>
const Step& bare_step(const Step& step) {
  return step;  // NOLINT(bugprone-return-const-ref-from-parameter): it lasts as long as the solve
}

template <class Step, class Guess>
const Step& bare_step(const WithGuess<Step, Guess>& guessed) {
  return guessed.step;
}

template <class Step>
using BareStep = std::decay_t<decltype(bare_step(std::declval<const Step&>()))>;

template <class Step, class Input>
concept GuessesFromInput = requires(const Step& step, const Input& input) { step.guess(input); };

struct HasGuess {
  int guess;
};
template <class Step>
struct WithSecondGuess : Step, HasGuess {};

/// Whether the step has a member called `guess`, callable or not: it then makes the derived class's ambiguous.
template <class Step>
concept NamesGuess = requires { &Step::guess; } ||
                     (std::is_class_v<Step> && !std::is_final_v<Step> && !requires { &WithSecondGuess<Step>::guess; });

template <class Step, class Input>
concept Guesses = GuessesFromInput<Step, Input> || requires(const Step& step) { step.guess(); };

// Boundary rules. Each is called as rule(step, input).

struct MemberGuess {
  SPECWAVE_CALLS_USER_CODE
  template <class Step, class Input>
  SPECWAVE_FN auto operator()(const Step& step, [[maybe_unused]] const Input& input) const {
    if constexpr (GuessesFromInput<Step, Input>) {
      return step.guess(input);
    } else {
      return step.guess();
    }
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
auto boundary_rule(const Step& /*step*/) {
  if constexpr (Guesses<Step, Input>) {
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

template <class State, class Input, class Step, class Guess>
auto boundary_rule(const WithGuess<Step, Guess>& guessed) {
  // Functions come first, since a lambda converts to bool.
  if constexpr (!GuessFunction<Guess, Step, State, Input>) {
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
template <class Rule>
constexpr bool rule_runs_on_device = true;
template <class Function>
constexpr bool rule_runs_on_device<FunctionGuess<Function>> = RunsOnDevice<Function>;

}  // namespace detail
}  // namespace specwave
