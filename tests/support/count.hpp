// The speculation that a fixed schedule implies, counted the slow and obvious way: with every state of every run.
#pragma once

#include "reference.hpp"

#include <specwave/engine/counts.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace test {

/// 1, 2, 3, 4, 6, 8, 12, ... times `unit`.
inline bool is_checkpoint(std::size_t rows, std::size_t unit) {
  if (rows % unit != 0) return false;
  std::size_t odd = rows / unit;
  while (odd % 2 == 0) odd /= 2;
  return odd == 1 || odd == 3;
}

/// For one window, with the start state as the guess.
template <class Step, class State, class Input>
specwave::Counts count_by_hand(const Step& step, const State& start, const std::vector<Input>& input,
                               std::size_t block_rows, std::size_t warm_up_rows, std::size_t checkpoint_rows) {
  using specwave::Index;
  specwave::Counts counts{.rows = std::ssize(input), .windows = 1, .rounds = 1};
  const auto run = [&](State state, std::size_t first, std::size_t end) {
    std::vector<State> states{state};
    for (std::size_t row = first; row < std::min(end, input.size()); ++row) {
      step(state, input[row]);
      states.push_back(state);
    }
    return states;
  };

  std::vector<std::vector<State>> runs;
  for (std::size_t first = 0; first < input.size(); first += block_rows) {
    const std::size_t warm_up = std::min(warm_up_rows, first);
    runs.push_back(run(run(start, first - warm_up, first).back(), first, first + block_rows));
    counts.rows_warming_up += static_cast<Index>(warm_up);
  }
  counts.blocks = std::ssize(runs);
  counts.rows_executed = counts.rows + counts.rows_warming_up;

  for (bool first_validation = true;; first_validation = false) {
    const auto before = runs;
    const Index repairs_before = counts.repairs;
    for (std::size_t block = 1; block < runs.size(); ++block) {
      if (same(before[block].front(), before[block - 1].back())) {
        counts.hits += first_validation ? 1 : 0;
        continue;
      }
      runs[block] = run(before[block - 1].back(), block * block_rows, (block + 1) * block_rows);
      std::size_t rows = 1;
      const auto meets = [&] { return same(runs[block][rows], before[block][rows]); };
      while (rows + 1 < runs[block].size() && !(is_checkpoint(rows, checkpoint_rows) && meets())) ++rows;
      ++counts.repairs;
      counts.rows_executed += static_cast<Index>(rows);
      if (!meets()) continue;
      ++counts.repairs_met;
      counts.rows_until_met += static_cast<Index>(rows);
      counts.max_rows_until_met = std::max(counts.max_rows_until_met, static_cast<Index>(rows));
    }
    if (counts.repairs == repairs_before) return counts;
    ++counts.rounds;
  }
}

}  // namespace test
