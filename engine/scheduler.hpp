// The one scheduler. It runs on the host for `Cpu`, and in each thread block of the launch for `Cuda`.
//
// A block is consistent when its start has the bits of its predecessor's end, and proven when all before it are
// consistent too. A window of blocks is speculated once and then repaired in rounds while the credit lasts; without
// credit the loop runs serially, which earns more.
#pragma once

#include <specwave/engine/counts.hpp>
#include <specwave/engine/options.hpp>
#include <specwave/engine/planner.hpp>
#include <specwave/engine/prior.hpp>
#include <specwave/engine/tuning.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/pass.hpp>

#include <algorithm>
#include <limits>

namespace specwave::detail {

/// Chooses each pass from what the last one did. It sees counts and costs, never a state.
class Scheduler {
 public:
  SPECWAVE_FN Scheduler(Index rows, const Options& options, const Capacity& capacity, const Prior& prior = {})
      : options_(options),
        capacity_(capacity),
        counts_{.rows = rows},
        series_(prior.series),
        credit_(credit_cap() + prior.stake),
        stretch_(first_stretch()),
        memory_{.forgetting = prior.forgetting} {
    prior.lead_rows > 0 ? run_serially(prior.lead_rows) : open_window();
  }

  /// The pass to run. After the last, it still says where the proven state lies.
  SPECWAVE_FN const Pass& pass() const { return pass_; }
  SPECWAVE_FN const Counts& counts() const { return counts_; }

  /// The most rows that a block of the last window needed to forget its guess; 0 if serial rows have run since.
  SPECWAVE_FN Index forgetting() const { return memory_.forgetting; }

  /// Moves on from the current pass, which did `tally` in the time of `cost` serial rows.
  SPECWAVE_FN void advance(const Tally& tally, float cost, const Capacity& capacity) {
    capacity_ = capacity;
    count(tally);
    Next next = Next::open_window;
    if (pass_.kind == PassKind::serial) {
      after_serial();
    } else if (pass_.kind == PassKind::by_series) {
      after_series(tally);
    } else {
      if (!is_waived()) credit_ -= cost;
      attempt_.cost += cost;
      next = pass_.kind == PassKind::trial ? after_trial(tally) : after_round(tally);
    }
    if (next == Next::continue_window) next = continue_window();
    if (next == Next::open_window) open_window();
  }

 private:
  enum class Next { run_pass, continue_window, open_window };

  /// The work on one window, through any merging of its blocks.
  struct Attempt {
    float cost = 0;
    Index rows_since_guess = 0;  ///< that the unproven blocks' ends have behind them
    Index settled_blocks = 0;    ///< that hit, or whose repairs met
    Index stale_blocks = 0;      ///< that the next repair runs, at most
    Index stalled_rounds = 0;    ///< repairs in a row that proved only one block
    Index trial_due = tuning::stalled_rounds_before_trial;
    bool has_tried = false;
  };

  SPECWAVE_FN float credit_cap() const {
    if (counts_.rows < tuning::min_speculated_rows) return 0;
    const auto rows = static_cast<float>(counts_.rows);
    return std::min(tuning::credit_share * rows + tuning::extra_credit_rows, tuning::max_credit_share * rows);
  }

  SPECWAVE_FN Index first_stretch() const { return ceil_div(counts_.rows, tuning::first_stretch_divisor); }
  SPECWAVE_FN Planner planner() const { return {options_, capacity_, memory_, counts_.rows - proven_rows_}; }

  /// Hand-set blocks are the caller's own bet, so until one is lost each window gets two rounds for nothing.
  SPECWAVE_FN bool is_waived() const {
    return options_.always_speculate || (options_.block_rows && !has_lost_ && rounds_ < 2);
  }

  SPECWAVE_FN bool has_series() const { return series_.count > 1 && !options_.always_speculate; }
  SPECWAVE_FN float cost_by_series() const { return planner().cost_by_series(series_, counts_.rows); }

  SPECWAVE_FN float spendable() const { return is_waived() ? std::numeric_limits<float>::infinity() : credit_; }

  SPECWAVE_FN void open_window() {
    const Index rows_left = counts_.rows - proven_rows_;
    if (rows_left == 0) {
      pass_.kind = PassKind::done;
      return;
    }
    attempt_ = {};
    rounds_ = 0;
    const Planner plan = planner();
    // Credit beyond the cap is time already gained. It is staked only as far as larger windows still save overhead.
    if (proven_rows_ > 0) credit_ = std::min(credit_, std::max(credit_cap(), plan.ample_credit()));
    Window window = plan.window(proven_rows_, spendable());
    const bool can_speculate = serial_rows_due_ == 0 && window.blocks > 1 && (is_waived() || plan.can_pay(window));
    if (has_series() && !(can_speculate && is_waived())) {
      const float cost = cost_by_series();
      if (can_speculate ? cost <= series_.least_gain * plan.speculation_cost()
                        : tuning::min_speed_up * cost < static_cast<float>(rows_left)) {
        start(PassKind::by_series, plan.by_series(proven_rows_, series_));
        return;
      }
    }
    if (can_speculate) {
      if (guess_from_proven_) window.guess_stride = 0;
      start(PassKind::speculate, window);
      return;
    }

    // Run serially, at least until that has paid for the pass and the smallest window is affordable. By then the data
    // may be of another kind.
    memory_ = {};
    const float to_earn = std::max(planner().least_credit() - credit_, capacity_.overhead(1));
    const float earning_rows = to_earn / tuning::serial_row_earning;
    Index rows = rows_left;
    if (earning_rows < static_cast<float>(rows_left) && capacity_.lanes > 1) {
      rows = std::max({stretch_, serial_rows_due_, static_cast<Index>(earning_rows)});
    }
    // Whole tiles keep later blocks aligned.
    run_serially(std::min(round_up(rows, capacity_.tile_rows), rows_left));
  }

  /// A checkpoint at the very end is none.
  SPECWAVE_FN void run_serially(Index rows) {
    start(PassKind::serial,
          {.first_row = proven_rows_, .rows = rows, .block_rows = rows, .blocks = 1, .checkpoint_rows = rows});
  }

  SPECWAVE_FN void start(PassKind kind, const Window& window) {
    pass_.window = window;
    front_ = rounds_ = 0;
    run(kind, 0, window.blocks);
  }

  SPECWAVE_FN Next run(PassKind kind, Index first_block, Index end_block) {
    pass_.kind = kind;
    pass_.first_block = first_block;
    pass_.end_block = end_block;
    return Next::run_pass;
  }

  /// Takes the pass's ends as current, and every block before `front` as proven. Returns the rows newly proven.
  SPECWAVE_FN float prove(Index front) {
    const Window& window = pass_.window;
    const Index before = proven_rows_;
    front_ = std::min(front, window.blocks);
    proven_rows_ = window.first_row + std::min(front_ * window.block_rows, window.rows);
    pass_.proven_block = front_ - 1;
    pass_.side = 1 - pass_.side;
    return static_cast<float>(proven_rows_ - before);
  }

  SPECWAVE_FN void after_serial() {
    credit_ = std::min(credit_ + tuning::serial_row_earning * prove(1), credit_cap());
    serial_rows_due_ = 0;
    if (pass_.window.rows >= stretch_)
      stretch_ = std::min(2 * stretch_, ceil_div(counts_.rows, tuning::last_stretch_divisor));
  }

  /// Any exception is real, but only the serial loop can tell which comes first.
  SPECWAVE_FN void after_series(const Tally& tally) {
    series_ = {};
    if (tally.threw) {
      serial_rows_due_ = pass_.window.rows;
    } else {
      prove(no_block);
    }
  }

  SPECWAVE_FN Next after_round(const Tally& tally) {
    const Window& window = pass_.window;
    ++rounds_;
    if (tally.threw) {
      // Only the serial loop can tell whether the exception is real, so it takes over the window's unproven rows.
      serial_rows_due_ = window.first_row + window.rows - proven_rows_;
      return give_up();
    }

    // A block can only be inconsistent if its predecessor's end has changed since it last ran.
    const Index front_before = front_;
    attempt_.settled_blocks += tally.met + (rounds_ == 2 ? window.blocks - 1 - tally.blocks : 0);
    credit_ += prove(tally.first_changed == no_block ? no_block : tally.first_changed + 1);
    if (front_ == window.blocks) {
      close_window(tally);
      return Next::open_window;
    }
    const bool is_repair = pass_.kind == PassKind::repair;
    attempt_.rows_since_guess += window.block_rows + (is_repair ? 0 : window.warm_up_rows);
    attempt_.stalled_rounds = is_repair && front_ == front_before + 1 ? attempt_.stalled_rounds + 1 : 0;
    attempt_.stale_blocks = std::min(tally.blocks - tally.met, window.blocks - front_);
    // The first repair is what validates the window, so it always runs.
    return is_repair ? Next::continue_window : run(PassKind::repair, front_, window.blocks);
  }

  SPECWAVE_FN void close_window(const Tally& last) {
    // The front may merely have reached the end, a block in each round.
    memory_ = {.too_short = pass_.window.block_rows};
    if (2 * attempt_.settled_blocks < pass_.window.blocks - 1) return;
    const Index measured = attempt_.rows_since_guess - pass_.window.block_rows + last.longest_met;
    // If every block hit at once, less warm-up might have done too.
    memory_ = {.forgetting = std::max(last.blocks == 0 && rounds_ == 2 ? measured * 2 / 3 : measured,
                                      Index{Memory::right_at_once})};
    stretch_ = first_stretch();
  }

  SPECWAVE_FN Next continue_window() {
    const Window& window = pass_.window;
    // A stake beyond the cap is not chased after.
    credit_ = std::min(credit_, credit_cap());
    const auto sure_refund = static_cast<float>(window.block_rows);
    const float loss = capacity_.cost(attempt_.stale_blocks, window.block_rows) - sure_refund;
    // Rounds up to the length that the loop was known to need were paid for when the window opened.
    const bool was_planned = 2 * (attempt_.rows_since_guess - window.block_rows) < 3 * memory_.forgetting;
    // Debt run up on a stretch that plainly does not forget would take the rest of the loop to pay off.
    const bool may_overdraw = is_local() && attempt_.stalled_rounds <= tuning::max_overdrawn_stall;
    const bool affordable = was_planned || loss <= spendable() + (may_overdraw ? overdraft() : 0);
    // The credit is counted against the serial loop, and a batch has a far cheaper way out.
    if (has_series() && attempt_.cost + loss > cost_by_series()) return give_up();
    if (is_trial_due(affordable)) {
      attempt_.trial_due = 2 * std::max(attempt_.trial_due, attempt_.stalled_rounds);
      attempt_.has_tried = true;
      return run(PassKind::trial, front_ - 1, front_);
    }
    if (!affordable) return give_up();

    // The loop may be about to forget, and a merged round would then be wasted, so it is kept in proportion.
    const float most_cost = std::min(tuning::max_merge_share * attempt_.cost, spendable() / 2);
    const Window merged = planner().merged(window, front_, attempt_.stale_blocks, most_cost);
    if (merged.blocks < 2) return run(PassKind::repair, front_, window.blocks);
    start(PassKind::speculate, merged);
    return Next::run_pass;
  }

  SPECWAVE_FN bool is_trial_due(bool can_repair) const {
    if (attempt_.stalled_rounds == 0 || options_.always_speculate || pass_.window.blocks - front_ <= 2) return false;
    const bool is_first_sign = !attempt_.has_tried && (attempt_.stale_blocks == 1 || !can_repair);
    return (is_first_sign || (is_local() && attempt_.stalled_rounds >= attempt_.trial_due)) &&
           capacity_.cost(1, pass_.window.block_rows) <= credit_ + overdraft();
  }

  /// Whether most unproven blocks have settled. While they all still change, the loop is merely slow to forget.
  SPECWAVE_FN bool is_local() const { return 2 * attempt_.stale_blocks <= pass_.window.blocks - front_; }
  SPECWAVE_FN float overdraft() const { return tuning::overdraft_share * static_cast<float>(counts_.rows); }

  /// If an out-of-date proven state leads the front block to its true end where the guess did not, the state has
  /// latched (a NaN, a flag) or the guess is poison. Guessing again from the proven state then settles all blocks.
  SPECWAVE_FN Next after_trial(const Tally& tally) {
    if (tally.met == 0) return Next::continue_window;
    has_lost_ = has_lost_ || guess_from_proven_;
    guess_from_proven_ = true;
    return Next::open_window;
  }

  SPECWAVE_FN Next give_up() {
    has_lost_ = true;
    guess_from_proven_ = false;
    serial_rows_due_ = std::max(serial_rows_due_, stretch_);
    return Next::open_window;
  }

  SPECWAVE_FN void count(const Tally& tally) {
    const Window& window = pass_.window;
    counts_.rows_executed += tally.rows + tally.warm_up_rows;
    counts_.rows_warming_up += tally.warm_up_rows;
    if (tally.threw) ++counts_.rounds_that_threw;
    if (pass_.kind == PassKind::serial) counts_.rows_serial += tally.rows;
    if (pass_.kind == PassKind::by_series) counts_.rows_by_series += tally.rows;
    if (pass_.kind == PassKind::trial) counts_.rows_in_trials += tally.rows;
    if (pass_.kind == PassKind::speculate) {
      ++counts_.rounds;
      ++counts_.windows;
      counts_.blocks += window.blocks;
      if (window.block_rows <= counts_.block_rows) return;
      counts_.block_rows = window.block_rows;
      counts_.warm_up_rows = window.warm_up_rows;
      counts_.checkpoint_rows = window.checkpoint_rows;
    }
    if (pass_.kind == PassKind::repair) {
      if (tally.blocks > 0) ++counts_.rounds;
      if (rounds_ == 1) counts_.hits += window.blocks - 1 - tally.blocks;
      counts_.repairs += tally.blocks;
      counts_.repairs_met += tally.met;
      counts_.rows_until_met += tally.met_rows;
      counts_.max_rows_until_met = std::max(counts_.max_rows_until_met, tally.longest_met);
    }
  }

  Options options_;
  Capacity capacity_;
  Counts counts_;
  Pass pass_;
  SeriesLengths series_;  ///< one series, once whole ones must no longer run at once

  Index proven_rows_ = 0;
  float credit_;
  Index stretch_;              ///< rows of the next serial pass
  Index serial_rows_due_ = 0;  ///< before the next window may open
  Memory memory_;
  bool has_lost_ = false;
  bool guess_from_proven_ = false;

  Index front_ = 0;   ///< the window's first unproven block
  Index rounds_ = 0;  ///< that its blocks have had
  Attempt attempt_;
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
