// The one scheduler. It runs on the host for `Cpu`, and in each thread block of the launch for `Cuda`.
//
// A block is consistent when its start has the bits of its predecessor's end, and proven when all before it are
// consistent too. A window of blocks is speculated once and then repaired in rounds while the credit lasts; without
// credit the loop runs serially, which earns more.
#pragma once

#include <specwave/engine/counts.hpp>
#include <specwave/engine/options.hpp>
#include <specwave/engine/planner.hpp>
#include <specwave/engine/tuning.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/pass.hpp>

#include <algorithm>
#include <limits>

namespace specwave::detail {

/// Chooses each pass from what the last one did. It sees counts and costs, never a state.
class Scheduler {
 public:
  SPECWAVE_FN Scheduler(Index rows, const Options& options, const Capacity& capacity)
      : options_(options), capacity_(capacity), credit_(credit_cap(rows)), stretch_(first_stretch(rows)) {
    counts_.rows = rows;
    open_window();
  }

  /// The pass to run. After the last, it still says where the proven state lies.
  SPECWAVE_FN const Pass& pass() const { return pass_; }
  SPECWAVE_FN const Counts& counts() const { return counts_; }

  /// Moves on from the current pass, which did `tally` in the time of `cost` serial rows.
  SPECWAVE_FN void advance(const Tally& tally, float cost, const Capacity& capacity) {
    capacity_ = capacity;
    counts_.rows_executed += tally.rows + tally.warm_up_rows;
    counts_.rows_warming_up += tally.warm_up_rows;
    bool window_closed = true;
    if (pass_.kind == PassKind::serial) {
      after_serial();
    } else {
      if (!is_waived()) credit_ -= cost;
      window_closed = pass_.kind == PassKind::trial ? after_trial(tally) : after_round(tally);
    }
    if (window_closed) open_window();
  }

 private:
  SPECWAVE_FN static float credit_cap(Index rows) {
    const bool is_short = tuning::short_input_min_rows <= rows && rows <= tuning::short_input_max_rows;
    return static_cast<float>(rows) * (is_short ? tuning::short_input_credit_share : tuning::credit_share);
  }

  SPECWAVE_FN static Index first_stretch(Index rows) { return ceil_div(rows, tuning::first_stretch_divisor); }

  /// Hand-set blocks are the caller's own bet, so until one is lost each window gets two rounds for nothing.
  SPECWAVE_FN bool is_waived() const {
    return options_.always_speculate || (options_.block_rows && !has_lost_ && window_rounds_ < 2);
  }

  SPECWAVE_FN void earn(float rows) { credit_ = std::min(credit_ + rows, credit_cap(counts_.rows)); }

  SPECWAVE_FN void open_window() {
    const Index rows_left = counts_.rows - proven_rows_;
    if (rows_left == 0) {
      pass_.kind = PassKind::done;
      return;
    }
    window_rounds_ = stalled_rounds_ = 0;
    trial_due_ = tuning::stalled_rounds_before_trial;
    has_tried_ = false;

    const Planner planner(options_, capacity_);
    const float credit = is_waived() ? std::numeric_limits<float>::infinity() : credit_;
    Window window =
        planner.window({proven_rows_, rows_left, credit, counts_.windows == 0 && !is_waived(), repair_rows_});
    if (serial_rows_due_ == 0 && window.blocks > 1 && (is_waived() || planner.can_pay(window))) {
      window.guess_from_proven = guess_from_proven_;
      start_pass(PassKind::speculate, window);
      return;
    }

    // Run serially, at least until that has paid for the pass and the smallest window is affordable.
    const float to_earn = std::max(planner.least_credit(rows_left) - credit_, capacity_.pass_cost);
    const float earning_rows = to_earn / tuning::serial_row_earning;
    Index rows = rows_left;
    if (earning_rows < static_cast<float>(rows_left) && capacity_.lanes > 1) {
      rows = std::max({stretch_, serial_rows_due_, static_cast<Index>(earning_rows)});
    }
    // Whole tiles keep later blocks aligned. Checkpoints at the very end are none.
    rows = std::min(round_up(rows, capacity_.tile_rows), rows_left);
    start_pass(PassKind::serial,
               {.first_row = proven_rows_, .rows = rows, .block_rows = rows, .blocks = 1, .checkpoint_rows = rows});
  }

  SPECWAVE_FN void start_pass(PassKind kind, const Window& window) {
    pass_.kind = kind;
    pass_.window = window;
    pass_.first_block = 0;
    pass_.end_block = window.blocks;
    front_ = 0;
  }

  /// Takes the pass's ends as current, and every block before `front` as proven. Returns the rows newly proven.
  SPECWAVE_FN Index prove(Index front) {
    const Window& window = pass_.window;
    const Index before = proven_rows_;
    front_ = std::min(front, window.blocks);
    proven_rows_ = window.first_row + std::min(front_ * window.block_rows, window.rows);
    pass_.proven_block = front_ - 1;
    pass_.side = 1 - pass_.side;
    return proven_rows_ - before;
  }

  SPECWAVE_FN void after_serial() {
    const Index rows = prove(1);
    counts_.rows_serial += rows;
    earn(tuning::serial_row_earning * static_cast<float>(rows));
    serial_rows_due_ = 0;
    stretch_ = std::min(2 * stretch_, ceil_div(counts_.rows, tuning::last_stretch_divisor));
  }

  /// Each `after_` returns whether the window is closed; if not, it has set up the next pass.
  SPECWAVE_FN bool after_round(const Tally& tally) {
    count_round(tally);
    ++window_rounds_;
    if (tally.threw) {
      // Only the serial loop can tell whether the exception is real, so it takes over the window's unproven rows.
      serial_rows_due_ = pass_.window.first_row + pass_.window.rows - proven_rows_;
      return give_up();
    }

    // A block can only be inconsistent if its predecessor's end has changed since it last ran.
    const Index front_before = front_;
    earn(static_cast<float>(prove(tally.first_changed == no_block ? no_block : tally.first_changed + 1)));
    if (front_ == pass_.window.blocks) {
      repair_rows_ = (window_rounds_ - 2) * pass_.window.block_rows + tally.longest_met;
      stretch_ = first_stretch(counts_.rows);
      return true;
    }
    stalled_rounds_ = pass_.kind == PassKind::repair && front_ == front_before + 1 ? stalled_rounds_ + 1 : 0;
    stale_blocks_ = std::min(tally.blocks - tally.met, pass_.window.blocks - front_);
    return continue_window();
  }

  SPECWAVE_FN bool continue_window() {
    // A round proves one block for certain. The first repair validates the window, so it always runs.
    const Index block_rows = pass_.window.block_rows;
    const bool affordable = is_waived() || window_rounds_ == 1 ||
                            capacity_.cost(stale_blocks_, block_rows) - static_cast<float>(block_rows) <= credit_;
    const bool looks_latched = stalled_rounds_ > 0 && !has_tried_ && (stale_blocks_ == 1 || !affordable);
    const float overdraft = tuning::trial_overdraft_share * static_cast<float>(counts_.rows);
    const bool trial_could_pay =
        pass_.window.blocks - front_ > 2 && capacity_.cost(1, block_rows) <= credit_ + overdraft;
    if ((looks_latched || stalled_rounds_ >= trial_due_) && trial_could_pay && !options_.always_speculate) {
      trial_due_ = 2 * std::max(trial_due_, stalled_rounds_);
      has_tried_ = true;
      pass_.kind = PassKind::trial;
      pass_.first_block = front_ - 1;
      pass_.end_block = front_;
      return false;
    }
    if (!affordable) return give_up();
    pass_.kind = PassKind::repair;
    pass_.first_block = front_;
    pass_.end_block = pass_.window.blocks;
    return false;
  }

  /// If an out-of-date proven state leads the front block to its true end where the guess did not, the state has
  /// latched (a NaN, a flag) or the guess is poison. Guessing again from the proven state then settles all blocks.
  SPECWAVE_FN bool after_trial(const Tally& tally) {
    counts_.rows_in_trials += tally.rows;
    if (tally.met == 0) return continue_window();
    has_lost_ = has_lost_ || guess_from_proven_;
    guess_from_proven_ = true;
    return true;
  }

  SPECWAVE_FN bool give_up() {
    has_lost_ = true;
    guess_from_proven_ = false;
    serial_rows_due_ = std::max(serial_rows_due_, stretch_);
    return true;
  }

  SPECWAVE_FN void count_round(const Tally& tally) {
    const Window& window = pass_.window;
    if (tally.blocks > 0) ++counts_.rounds;
    if (pass_.kind == PassKind::speculate) {
      ++counts_.windows;
      counts_.blocks += window.blocks;
      if (window.block_rows > counts_.block_rows) {
        counts_.block_rows = window.block_rows;
        counts_.warm_up_rows = window.warm_up_rows;
        counts_.checkpoint_rows = window.checkpoint_rows;
      }
      return;
    }
    if (window_rounds_ == 1) counts_.hits += window.blocks - 1 - tally.blocks;
    counts_.repairs += tally.blocks;
    counts_.repairs_met += tally.met;
    counts_.rows_until_met += tally.met_rows;
    counts_.max_rows_until_met = std::max(counts_.max_rows_until_met, tally.longest_met);
  }

  Options options_;
  Capacity capacity_;
  Counts counts_;
  Pass pass_;

  Index proven_rows_ = 0;
  float credit_;
  Index stretch_;              ///< rows of the next serial pass
  Index serial_rows_due_ = 0;  ///< before the next window may open
  Index repair_rows_ = 0;
  bool has_lost_ = false;
  bool guess_from_proven_ = false;

  // The open window.
  Index front_ = 0;         ///< its first unproven block
  Index stale_blocks_ = 0;  ///< that the next repair runs, at most
  Index window_rounds_ = 0;
  Index stalled_rounds_ = 0;  ///< repairs in a row that proved only one block
  Index trial_due_ = 0;
  bool has_tried_ = false;
};

/// Runs all rows. An executor has `Tally run(Pass)`, `float cost(Pass, Tally)`, `Capacity capacity()`, and
/// `decide(f)`, which calls `f` once for each Scheduler that its threads share.
/// There is one call of `run`, so that a kernel holds one copy of the user's step.
SPECWAVE_CALLS_USER_CODE
template <class Executor>
SPECWAVE_FN SPECWAVE_INLINE void run_schedule(Scheduler& scheduler, Executor& executor) {
  while (scheduler.pass().kind != PassKind::done) {
    const Tally tally = executor.run(scheduler.pass());
    executor.decide([&] { scheduler.advance(tally, executor.cost(scheduler.pass(), tally), executor.capacity()); });
  }
}

}  // namespace specwave::detail
