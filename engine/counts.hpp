// What the scheduler counts during a solve.
#pragma once

#include <specwave/kernels/config.hpp>

namespace specwave {

/// Lanes that idle are not counted, nor is a block that an exception cut short.
struct Counts {
  Index rows = 0;

  Index windows = 0;          ///< groups of blocks launched together; the first block of each starts from a true state
  Index blocks = 0;           ///< in all windows
  Index block_rows = 0;       ///< of the window with the longest blocks, as are the next two
  Index warm_up_rows = 0;     ///< before each speculated block
  Index checkpoint_rows = 0;  ///< repairs look for their earlier run at 1, 2, 3, 4, 6, 8, 12, ... times this many rows
  Index hits = 0;             ///< speculated blocks that passed their first validation
  Index rounds = 0;           ///< a window's first run and each repair of it
  Index rounds_that_threw = 0;  ///< from a state that the loop itself never reached

  Index rows_executed = 0;      ///< `rows`, re-executed rows, warm-up and trials
  Index rows_serial = 0;        ///< one after another, outside any window
  Index rows_by_series = 0;     ///< in whole series of a batch, which ran at once and needed no guess
  Index rows_by_wavefront = 0;  ///< of a `wavefront`, outside any window
  Index rows_warming_up = 0;    ///< in all blocks
  Index rows_in_trials = 0;     ///< run only to time the step, to test a guess, or to prepare candidates or a tolerance

  Index repairs = 0;             ///< blocks run again
  Index repairs_met = 0;         ///< repairs that met the block's earlier trajectory, and stopped there
  Index rows_until_met = 0;      ///< that those took in all, up to the checkpoint where it showed
  Index max_rows_until_met = 0;  ///< that the longest took

  Index speculated_blocks() const { return blocks - windows; }

  /// The share of speculated blocks that passed their first validation; 0 if there were none.
  double hit_rate() const { return ratio(hits, speculated_blocks()); }

  /// Rows that ran more than once, counted each further time.
  Index rows_reexecuted() const { return rows_executed - rows - rows_warming_up - rows_in_trials; }

  double mean_rows_until_met() const { return ratio(rows_until_met, repairs_met); }

  void add_trial(Index trial_rows) {
    rows_executed += trial_rows;
    rows_in_trials += trial_rows;
  }

  /// Adds the counts of another chunk.
  Counts& operator+=(const Counts& other);

 private:
  static double ratio(Index part, Index whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
  }
};

}  // namespace specwave
