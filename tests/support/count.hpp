// The speculation that a fixed schedule implies, counted the slow and obvious way: with every state of every run.
#pragma once

#include "same.hpp"

#include <specwave/engine/counts.hpp>
#include <specwave/engine/options.hpp>

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <vector>

namespace test {

using specwave::Index;

/// 1, 2, 3, 4, 6, 8, 12, ... times `unit`.
inline bool is_checkpoint(Index rows, Index unit) {
  if (rows % unit != 0) return false;
  Index odd = rows / unit;
  while (odd % 2 == 0) odd /= 2;
  return odd == 1 || odd == 3;
}

/// What a count by hand and a report must agree on.
inline auto counted(const specwave::Counts& c) {
  return std::tuple(c.rows, c.windows, c.blocks, c.hits, c.rounds, c.rows_executed, c.rows_serial, c.rows_warming_up,
                    c.rows_in_trials, c.repairs, c.repairs_met, c.rows_until_met, c.max_rows_until_met);
}

struct HandCount {
  specwave::Counts counts;
  std::vector<std::vector<Index>> rounds;  ///< the rows that each block ran in each
};

/// The states from before row `from` to before row `to`, or the input's end.
template <class Step, class State, class Input>
std::vector<State> trajectory(const Step& step, State state, const std::vector<Input>& input, Index from, Index to) {
  std::vector<State> states{state};
  for (Index row = from; row < std::min(to, std::ssize(input)); ++row) {
    step(state, input[static_cast<std::size_t>(row)]);
    states.push_back(state);
  }
  return states;
}

/// The rows until a repair is seen to meet the earlier run, or all of them.
template <class State>
std::size_t repair_length(const std::vector<State>& repair, const std::vector<State>& earlier, Index checkpoint_rows) {
  std::size_t rows = 1;
  const auto is_seen_to_meet = [&] {
    return is_checkpoint(static_cast<Index>(rows), checkpoint_rows) && same<State>(repair[rows], earlier[rows]);
  };
  while (rows + 1 < repair.size() && !is_seen_to_meet()) ++rows;
  return rows;
}

/// For options that fix the block length and the warm-up.
template <class Step, class State, class Input>
HandCount count_by_hand(const Step& step, const State& start, const std::vector<Input>& input,
                        const specwave::Options& options, Index checkpoint_rows) {
  const Index block_rows = options.block_rows.value_or(std::ssize(input));
  HandCount result{{.rows = std::ssize(input), .windows = 1}, {{}}};
  specwave::Counts& counts = result.counts;

  // The first round: every block from its guess.
  std::vector<std::vector<State>> runs;
  for (Index first = 0; first < counts.rows; first += block_rows) {
    const Index from = std::max(first - options.warm_up_rows.value_or(0), Index{0});
    State state = start;
    if constexpr (requires { step.guess(input[0]); }) {
      if (from > 0) state = step.guess(input[static_cast<std::size_t>(from)]);
    } else if constexpr (requires { step.guess(); }) {
      if (from > 0) state = step.guess();
    }
    state = trajectory(step, state, input, from, first).back();
    runs.push_back(trajectory(step, state, input, first, first + block_rows));
    result.rounds[0].push_back(std::ssize(runs.back()) - 1);
    counts.rows_warming_up += first - from;
  }
  counts.blocks = std::ssize(runs);
  counts.rows_executed = counts.rows + counts.rows_warming_up;

  // Later rounds: from the last block to the first, so that each sees its predecessor's end of the round before.
  for (Index repairs_before = -1; counts.repairs != repairs_before;) {
    repairs_before = counts.repairs;
    std::vector<Index> round(runs.size());
    for (std::size_t block = runs.size() - 1; block > 0; --block) {
      if (same<State>(runs[block].front(), runs[block - 1].back())) {
        counts.hits += result.rounds.size() == 1 ? 1 : 0;
        continue;
      }
      const Index first = static_cast<Index>(block) * block_rows;
      const std::vector<State> earlier = runs[block];
      runs[block] = trajectory<Step, State>(step, runs[block - 1].back(), input, first, first + block_rows);
      const std::size_t rows = repair_length(runs[block], earlier, checkpoint_rows);
      round[block] = static_cast<Index>(rows);
      ++counts.repairs;
      counts.rows_executed += round[block];
      if (!same<State>(runs[block][rows], earlier[rows])) continue;
      ++counts.repairs_met;
      counts.rows_until_met += round[block];
      counts.max_rows_until_met = std::max(counts.max_rows_until_met, round[block]);
    }
    if (counts.repairs != repairs_before) result.rounds.push_back(round);
  }
  counts.rounds = std::ssize(result.rounds);
  return result;
}

}  // namespace test
