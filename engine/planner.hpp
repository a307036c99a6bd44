// Cuts the next rows into blocks.
#pragma once

#include <specwave/engine/options.hpp>
#include <specwave/engine/prior.hpp>
#include <specwave/engine/tuning.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/pass.hpp>

#include <algorithm>
#include <cmath>

namespace specwave::detail {

/// Costs and credits are in serial rows; a credit is infinite where the caller has waived the budget.
class Planner {
 public:
  SPECWAVE_FN Planner(const Options& options, const Capacity& capacity, const Memory& memory, Index rows_left)
      : options_(options), capacity_(capacity), forgetting_(memory.forgetting), rows_left_(rows_left) {
    // Until the loop has shown how soon it forgets, one thread tries a few blocks: a loss is then small, and so is the
    // wait for the answer.
    pilot_rows_ = std::max({Index{tuning::least_pilot_rows}, rows_left / tuning::rows_per_pilot_row,
                            tuning::pilot_growth * memory.too_short});
    is_pilot_ = forgetting_ == 0 && !options.block_rows && !options.always_speculate && capacity.group_lanes > 1 &&
                tuning::pilots_per_input * tuning::least_pilot_rows * capacity.lanes <= rows_left;
    shortest_ = shortest_block();
    lanes_ = is_pilot_ ? capacity.group_lanes : best_lanes();
    warm_up_ = best_warm_up();
  }

  /// The blocks that should run at once.
  SPECWAVE_FN Index lanes() const { return lanes_; }

  /// The largest window from `first_row` whose first run and repair the credit covers. It has under two blocks if there
  /// is none.
  SPECWAVE_FN Window window(Index first_row, float credit) const {
    const float affordable = affordable_rows(credit);
    if (!(affordable >= static_cast<float>(shortest_))) return {};
    const Index needed = std::max(ceil_div(rows_left_, lanes_), shortest_);
    Index lane_rows = needed;
    if (affordable < static_cast<float>(needed)) {
      // Equal windows, so that the last is not a sliver.
      lane_rows = std::max(ceil_div(needed, ceil_div(needed, static_cast<Index>(affordable))), shortest_);
    }

    const Index block_rows = std::min(options_.block_rows.value_or(best_block_rows(lane_rows)), rows_left_);
    const Index blocks = std::min(lanes_ * ceil_div(lane_rows, block_rows), capacity_.max_blocks);
    Window window = cut(first_row, std::min(blocks * block_rows, rows_left_), block_rows);
    window.warm_up_rows = warm_up_;
    return window;
  }

  /// The credit that the smallest window needs.
  SPECWAVE_FN float least_credit() const {
    return fixed_cost() + 2 * loss_per_row() * static_cast<float>(shortest_ + 1);
  }

  /// The credit for a window so large that what it costs beyond its own rows no longer matters.
  SPECWAVE_FN float ample_credit() const {
    return tuning::credit_per_window_overhead * (capacity_.cost(lanes_, forgetting_) + capacity_.pass_cost);
  }

  /// Whether the window would beat the serial loop if every repair ended at its first checkpoint.
  SPECWAVE_FN bool can_pay(const Window& window) const {
    const float cost = capacity_.cost(window.blocks, window.block_rows + window.warm_up_rows) +
                       capacity_.cost(window.blocks, std::min(window.checkpoint_rows, window.block_rows));
    return static_cast<float>(window.rows) >= tuning::min_speed_up * cost;
  }

  /// Where blocks prove too short, fewer and longer ones advance faster: they need fewer barriers and less bandwidth.
  /// Returns the rest of `window`, from block `front`, with neighbours merged and the present ends as their guesses. It
  /// has under two blocks unless its first round is clearly faster than repairing `stale` blocks, and costs at most
  /// `most_cost`.
  SPECWAVE_FN Window merged(const Window& window, Index front, Index stale, float most_cost) const {
    Window best;
    if (options_.block_rows) return best;
    const Index first_row = window.first_row_of(front);
    float cost_per_row = capacity_.cost(stale, window.block_rows) / static_cast<float>(window.block_rows);
    for (Index factor = 2; 2 * factor <= window.blocks - front; factor *= 2) {
      const Index block_rows = factor * window.block_rows;
      const float cost = capacity_.cost((window.blocks - front) / factor, block_rows);
      if (cost > most_cost) break;
      if (cost * tuning::min_merge_gain > cost_per_row * static_cast<float>(block_rows)) continue;
      cost_per_row = cost / static_cast<float>(block_rows);
      best = cut(first_row, window.first_row + window.rows - first_row, block_rows);
      best.guess_stride = factor;
    }
    return best;
  }

  /// What all remaining rows should cost by speculation, if the loop forgets.
  SPECWAVE_FN float speculation_cost() const {
    const Index lanes = best_lanes();
    const Index forgetting = forgetting_ == 0 ? tuning::typical_forgetting_rows : forgetting_;
    return capacity_.cost(lanes, ceil_div(rows_left_, lanes)) + capacity_.cost(lanes, forgetting);
  }

  /// All remaining rows, for a pass by series.
  SPECWAVE_FN Window by_series(Index first_row, const SeriesLengths& series) const {
    const Index waves =
        std::clamp(rows_left_ / capacity_.lanes / tuning::long_block_rows, Index{1}, capacity_.max_waves);
    Index block_rows = ceil_div(rows_left_, std::min(capacity_.lanes * waves, capacity_.max_blocks));
    const Index aligned = least_common_multiple(series.are_equal ? series.longest : 1, capacity_.tile_rows);
    if (tuning::least_tiles_made_odd * aligned <=
        block_rows) {  // as in `best_block_rows`, an odd number is kinder to the caches
      block_rows = (ceil_div(block_rows, aligned) | 1) * aligned;
    } else if (series.are_equal) {
      block_rows = round_up(block_rows, 2 * aligned <= block_rows ? aligned : series.longest);
    }
    Window window = cut(first_row, rows_left_, block_rows);
    window.checkpoint_rows = round_up(rows_left_, capacity_.tile_rows);
    // Even spacing is worth more than full alignment.
    const bool is_even = series.are_equal && first_row == 0 && 8 * block_rows % capacity_.aligned_rows == 0;
    window.series_alignment = is_even ? 1 : capacity_.aligned_rows;
    window.keeps_spacing =
        capacity_.group_lanes > 0
            ? !series.are_equal && series.longest <= window.block_rows / tuning::block_rows_per_warmed_series_on_cpu
            : window.series_alignment > 1 && window.block_rows % capacity_.aligned_rows == 0 &&
                  series.longest <= window.block_rows / tuning::block_rows_per_warmed_series;
    return window;
  }

  /// The cost of that pass, where the series have `all_rows` together.
  SPECWAVE_FN float cost_by_series(const SeriesLengths& series, Index all_rows) const {
    const Index blocks = std::min(ceil_div(rows_left_, ceil_div(all_rows, series.count)), capacity_.lanes);
    float cost_per_row = capacity_.cost_per_row(blocks);
    // A thread with a few blocks runs them one after another.
    if (capacity_.group_lanes > 0) {
      cost_per_row =
          std::min(cost_per_row, static_cast<float>(ceil_div(blocks * capacity_.group_lanes, capacity_.lanes)));
    }
    const float all = cost_per_row * static_cast<float>(rows_left_) / static_cast<float>(blocks);
    return capacity_.pass_cost +
           std::max(all, capacity_.series_row_cost * static_cast<float>(std::min(series.longest, rows_left_)));
  }

 private:
  /// std::lcm compiles for the device, but gives wrong answers there.
  SPECWAVE_FN static Index least_common_multiple(Index a, Index b) {
    Index divisor = a;
    for (Index rest = b; rest != 0;) {
      const Index next = divisor % rest;
      divisor = rest;
      rest = next;
    }
    return a / divisor * b;
  }

  SPECWAVE_FN Window cut(Index first_row, Index rows, Index block_rows) const {
    return {.first_row = first_row,
            .rows = rows,
            .block_rows = block_rows,
            .blocks = ceil_div(rows, block_rows),
            .checkpoint_rows =
                round_up(std::max(ceil_div(block_rows, tuning::max_checkpoint_units), capacity_.least_checkpoint_rows),
                         capacity_.tile_rows)};
  }

  /// A loop that forgets in F rows takes about F / R rounds with blocks of R, and R rows more than it must; the sum of
  /// the two costs is least at the square root. With F known, one repair should finish what warm-up leaves.
  SPECWAVE_FN Index shortest_block() const {
    if (options_.block_rows) return *options_.block_rows;
    const float pass_cost = is_pilot_ ? capacity_.group_pass_cost : capacity_.pass_cost;
    const Index typical = tuning::typical_forgetting_rows;
    const auto expected = static_cast<float>(forgetting_ == 0 ? typical : std::min(forgetting_, typical));
    const auto rows = static_cast<Index>(std::sqrt(expected * pass_cost / capacity_.least_row_cost));
    return round_up(std::max({rows, forgetting_ / tuning::forgetting_rows_per_block_row, Index{1}}),
                    capacity_.tile_rows);
  }

  /// Every block has to forget, so where bandwidth limits the lanes, a long memory calls for fewer.
  SPECWAVE_FN Index best_lanes() const {
    Index lanes = std::min({capacity_.lanes, capacity_.max_blocks, ceil_div(rows_left_, shortest_)});
    const auto cost = [&](Index count) { return capacity_.cost(count, rows_left_ / count + forgetting_); };
    while (!options_.block_rows && lanes > 3 && cost(lanes / 2) * tuning::min_halving_gain < cost(lanes)) lanes /= 2;
    return lanes;
  }

  SPECWAVE_FN Index best_warm_up() const {
    if (options_.block_rows || options_.warm_up_rows) return std::min(options_.warm_up_rows.value_or(0), rows_left_);
    if (forgetting_ == Memory::right_at_once) return 0;
    Index rows = 0;
    if (capacity_.group_lanes > 0) {
      // If nearly all blocks hit, one thread repairs the rest, and the others need not be woken again.
      if (lanes_ > capacity_.group_lanes) rows = forgetting_;
    } else if (tuning::spare_lanes_per_warmed_block * (lanes_ - 1) <= capacity_.lanes) {
      // Lanes are to spare, so rows cost less than rounds. Stop a little short, so that repairs go on measuring.
      rows = forgetting_ == 0 ? tuning::typical_forgetting_rows
                              : forgetting_ - forgetting_ / tuning::forgetting_rows_per_repaired_row;
    } else if (capacity_.has_cheap_warm_up) {
      rows = forgetting_;
    }
    return std::min(round_up(rows, capacity_.warms_up_in_tiles ? capacity_.tile_rows : Index{tuning::warm_up_multiple}),
                    rows_left_);
  }

  /// What a window costs however short its blocks are.
  SPECWAVE_FN float fixed_cost() const {
    return capacity_.cost(lanes_, warm_up_) + capacity_.overhead(warm_up_ > 0 ? 1 : lanes_);
  }

  /// A round proves one block for certain, which refunds a lane's rows unless those are split into several blocks. The
  /// cost is an estimate, so half of it always counts.
  SPECWAVE_FN float loss_per_row() const {
    const float cost = capacity_.cost_per_row(lanes_);
    return std::max(cost - 1 / static_cast<float>(capacity_.max_waves), cost / 2);
  }

  /// The rows that each lane may run. Blind, as many again are held back for the repair. Once the loop is known to
  /// forget, less is: should it have stopped, the time already gained covers the overdraft.
  SPECWAVE_FN float affordable_rows(float credit) const {
    const float all = (credit - fixed_cost()) / loss_per_row();
    if (forgetting_ > 0) {
      return std::min(all / (1 + tuning::repair_reserve), all - static_cast<float>(forgetting_ - warm_up_));
    }
    const float cautious = is_pilot_
                               ? static_cast<float>(std::max(pilot_rows_, shortest_))
                               : std::max(all / 2 / tuning::blind_window_caution, float{tuning::least_cautious_rows});
    return std::min(all / 2, cautious);
  }

  SPECWAVE_FN Index best_block_rows(Index lane_rows) const {
    const Index long_enough = std::max(Index{tuning::long_block_rows}, tuning::block_rows_per_repair_row * forgetting_);
    const Index least_waves = ceil_div(tuning::least_window_blocks, lanes_);
    const Index waves =
        std::min(std::max(forgetting_ == 0 ? 1 : lane_rows / long_enough, least_waves), capacity_.max_waves);
    const Index tiles = ceil_div(ceil_div(lane_rows, waves), capacity_.tile_rows);
    // An odd number of tiles keeps the lanes from meeting in the same cache sets. Short blocks stay in the cache.
    return (tiles < tuning::least_tiles_made_odd ? tiles : tiles | 1) * capacity_.tile_rows;
  }

  const Options& options_;
  const Capacity& capacity_;
  Index forgetting_;
  Index rows_left_;
  Index shortest_;
  Index lanes_;
  Index warm_up_;
  Index pilot_rows_;
  bool is_pilot_;
};

}  // namespace specwave::detail
