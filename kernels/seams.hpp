// Boundary rules that act at fixed rows, called seams, where a loop takes over a state that was worked out beforehand.
//
// That makes the loop forget at each seam, and the scheduler needs to know nothing more. A first solve, whose state
// restarts at every seam, provides the states. Seams begin groups, and each table has the slot of the group that
// begins.
//
// A rule has `cross(loop, series, row, state, store)`, called at each seam, and `guess(loop, series, row)`.
#pragma once

#include <specwave/kernels/call.hpp>
#include <specwave/kernels/column.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/gap.hpp>
#include <specwave/kernels/series.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace specwave::detail {

/// Records the state, and starts again from a guess. That sees the row before the seam, which lies in the same chunk.
template <class State>
struct Restart {
  static constexpr bool always_forgets = true;
  Grouping grouping;
  States<State> records;

  SPECWAVE_CALLS_USER_CODE
  template <class Loop>
  SPECWAVE_FN SPECWAVE_INLINE void cross(const Loop& loop, const Series& series, Index row, State& state,
                                         bool store) const {
    if (store) records.store(grouping.slot_at(series, row), state);
    state = guess(loop, series, row);
  }

  SPECWAVE_CALLS_USER_CODE
  template <class Loop>
  SPECWAVE_FN State guess(const Loop& loop, const Series& series, Index row) const {
    return loop.guess_at(series, row - 1);
  }
};

/// Takes over what Restart recorded, if it lies within the tolerance of the state.
template <class State>
struct AdoptIfNear {
  static constexpr bool always_forgets = false;
  Grouping grouping;
  States<State> proposals;  ///< absent while the loop is only being examined
  double* gaps;             ///< 0 where the proposal was refused
  double absolute;
  double relative;

  SPECWAVE_CALLS_USER_CODE
  template <class Loop>
  SPECWAVE_FN SPECWAVE_INLINE void cross(const Loop& /*loop*/, const Series& series, Index row, State& state,
                                         bool store) const {
    if (!proposals.column) return;
    const Index slot = grouping.slot_at(series, row);
    const State proposal = proposals.load(slot);
    Gap gap{absolute, relative};
    gap.measure(state, proposal);
    if (gap.is_within) state = proposal;
    if (store) gaps[slot] = gap.is_within ? gap.largest : 0;
  }

  SPECWAVE_CALLS_USER_CODE
  template <class Loop>
  SPECWAVE_FN State guess(const Loop& loop, const Series& series, Index row) const {
    if (!proposals.column || row < grouping.next_cut(series, series.begin)) return loop.guess_at(series, row);
    return proposals.load(grouping.slot_at(series, row));
  }
};

/// Takes over the candidate that is known to be the true state.
template <class State, std::size_t kCount>
struct AdoptCandidate {
  static constexpr bool always_forgets = true;
  Grouping grouping;
  std::array<State, kCount> candidates;
  const std::uint8_t* choices;  ///< kCount where the true state is unknown; null if all are

  template <class Loop>
  SPECWAVE_FN SPECWAVE_INLINE void cross(const Loop& /*loop*/, const Series& series, Index row, State& state,
                                         bool /*store*/) const {
    if (const std::size_t choice = choice_at(series, row); choice < kCount) state = candidates[choice];
  }

  SPECWAVE_CALLS_USER_CODE
  template <class Loop>
  SPECWAVE_FN State guess(const Loop& loop, const Series& series, Index row) const {
    const std::size_t choice = choice_at(series, row);
    return choice < kCount ? candidates[choice] : loop.guess_at(series, row);
  }

  SPECWAVE_FN std::size_t choice_at(const Series& series, Index row) const {
    return choices == nullptr ? kCount : choices[grouping.slot_at(series, row)];
  }
};

/// A step that runs another on each of several states.
template <class StepHolder>
struct OnEachState {
  StepHolder step;

  SPECWAVE_CALLS_USER_CODE
  template <class State, std::size_t kCount, class Input>
  SPECWAVE_FN SPECWAVE_INLINE void operator()(std::array<State, kCount>& states, const Input& input) const {
    SPECWAVE_UNROLL
    for (std::size_t i = 0; i < kCount; ++i) static_cast<void>(call_with_input(step, input, states[i]));
  }
};

}  // namespace specwave::detail
