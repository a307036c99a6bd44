// What a caller may say about boundaries: a guess, and either candidates or a tolerance.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/loop.hpp>

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace specwave {

/// Two floats count as near if they are at most `absolute + relative * |the loop's own|` apart.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
  Index rows = 128;  ///< from seam to seam, and so for a guess to come near; a power of two, at least 64
};

namespace detail {

/// Throws std::invalid_argument, naming the field, unless all make sense.
Tolerance checked_tolerance(const Tolerance& tolerance);

/// `SeamRule` is NoSeams, a Tolerance, a std::array of candidates, or a Composition.
template <class Step, class Guess, class SeamRule>
struct Ruled {
  Step step;
  Guess guess;
  SeamRule seam_rule;
};

template <class Step>
constexpr bool is_ruled = false;
template <class Step, class Guess, class SeamRule>
constexpr bool is_ruled<Ruled<Step, Guess, SeamRule>> = true;

template <class Step>
const auto& bare_step(const Step& step) {
  if constexpr (is_ruled<Step>) {
    return step.step;
  } else {
    return step;
  }
}

template <class Step>
using BareStep = std::decay_t<decltype(bare_step(std::declval<const Step&>()))>;

template <class Step, class SeamRule>
auto with_seam_rule(Step step, const SeamRule& rule) {
  if constexpr (is_ruled<Step>) {
    static_assert(std::is_same_v<decltype(step.seam_rule), NoSeams>,
                  "specwave: a step has only one of candidates, a tolerance and a scan");
    return Ruled<BareStep<Step>, decltype(step.guess), SeamRule>{std::move(step.step), std::move(step.guess), rule};
  } else {
    return Ruled<Step, NoGuess, SeamRule>{std::move(step), {}, rule};
  }
}

/// The rule that was given from outside, or else the candidates that the step lists.
template <class Step>
auto seam_rule_of(const Step& step) {
  if constexpr (requires { requires is_ruled<Step> && !std::is_same_v<decltype(step.seam_rule), NoSeams>; }) {
    return step.seam_rule;
  } else if constexpr (requires { bare_step(step).candidates(); }) {
    return bare_step(step).candidates();
  } else {
    static_assert(
        !requires(BareStep<Step>& changing) { changing.candidates(); },
        "specwave: a step's candidates() must be const or static");
    return NoSeams{};
  }
}

}  // namespace detail

/// The step with another default boundary: a state, or a function of the first input that a block reads. A guess
/// changes how many blocks need a repair, never the result.
template <class Step, class Guess>
auto with_guess(Step step, Guess guess) {
  if constexpr (detail::is_ruled<Step>) {
    return detail::Ruled<detail::BareStep<Step>, Guess, decltype(step.seam_rule)>{std::move(step.step),
                                                                                  std::move(guess), step.seam_rule};
  } else {
    return detail::Ruled<Step, Guess, detail::NoSeams>{std::move(step), std::move(guess), {}};
  }
}

/// The step with all values that its state can take, as a member `candidates()` would list them. The engine runs each,
/// so the loop need not forget. The result is exact even if the list is not complete.
///
///   with_candidates(quote_parity, std::array{false, true})
template <class Step, class State, std::size_t kCount>
auto with_candidates(Step step, const std::array<State, kCount>& candidates) {
  return detail::with_seam_rule(std::move(step), candidates);
}

/// A slightly different loop, for float states whose last bits never agree. After every `rows` rows of a series, the
/// state is replaced by that of a run over those rows from the guess, if all its floats are near and all else is equal.
/// The result depends on nothing but the arguments, and `Report::largest_gap` is the largest change made.
template <class Step>
auto with_tolerance(Step step, const Tolerance& tolerance) {
  return detail::with_seam_rule(std::move(step), detail::checked_tolerance(tolerance));
}

}  // namespace specwave
