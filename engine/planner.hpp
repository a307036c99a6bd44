// Cuts the next rows into blocks.
#pragma once

#include <specwave/engine/options.hpp>
#include <specwave/engine/tuning.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/pass.hpp>

#include <algorithm>
#include <cmath>

namespace specwave::detail {

/// What the scheduler knows when it opens a window.
struct Outlook {
  Index first_row = 0;
  Index rows_left = 0;
  float credit = 0;       ///< in serial rows; infinite where the caller has waived the budget
  bool is_first = false;  ///< no window has shown real costs yet
  Index repair_rows = 0;  ///< the longest repair of the last window
};

class Planner {
 public:
  SPECWAVE_FN Planner(const Options& options, const Capacity& capacity) : options_(options), capacity_(capacity) {}

  /// The largest window whose first two rounds the credit covers. It has under two blocks if there is none.
  SPECWAVE_FN Window window(const Outlook& outlook) const {
    const Index warm_up_rows = warm_up(outlook.rows_left);
    const Index lanes = lanes_for(outlook.rows_left);

    // The rows that each lane can afford to run twice.
    const float warm_up_cost = capacity_.cost_per_row(lanes) * static_cast<float>(warm_up_rows);
    float affordable = (outlook.credit - 2 * capacity_.pass_cost - warm_up_cost) / (2 * loss_per_row(lanes));
    if (outlook.is_first && affordable > tuning::long_block_rows) {
      affordable = std::max(affordable / tuning::first_window_caution, float{tuning::long_block_rows});
    }
    const Index needed = std::max(ceil_div(outlook.rows_left, lanes), shortest_block());
    if (!(affordable >= static_cast<float>(shortest_block()))) return {};
    Index lane_rows = affordable >= static_cast<float>(needed) ? needed : static_cast<Index>(affordable);
    // Equal windows, so that the last is not a sliver.
    lane_rows = std::max(ceil_div(needed, ceil_div(needed, lane_rows)), shortest_block());

    Window window;
    window.first_row = outlook.first_row;
    window.block_rows = options_.block_rows.value_or(block_rows(lane_rows, outlook.repair_rows));
    window.block_rows = std::min(window.block_rows, outlook.rows_left);
    window.blocks = std::min({lanes * ceil_div(lane_rows, window.block_rows), capacity_.max_blocks,
                              ceil_div(outlook.rows_left, window.block_rows)});
    window.rows = std::min(window.blocks * window.block_rows, outlook.rows_left);
    window.warm_up_rows = warm_up_rows;
    window.checkpoint_rows = round_up(ceil_div(window.block_rows, tuning::max_checkpoint_units), capacity_.tile_rows);
    return window;
  }

  /// The credit that the smallest window needs.
  SPECWAVE_FN float least_credit(Index rows_left) const {
    const Index lanes = lanes_for(rows_left);
    return capacity_.cost(lanes, warm_up(rows_left)) + capacity_.pass_cost +
           2 * loss_per_row(lanes) * static_cast<float>(shortest_block() + 1);
  }

  /// Whether the window would beat the serial loop if every repair ended at its first checkpoint.
  SPECWAVE_FN bool can_pay(const Window& window) const {
    const float cost = capacity_.cost(window.blocks, window.block_rows + window.warm_up_rows) +
                       capacity_.cost(window.blocks, std::min(window.checkpoint_rows, window.block_rows));
    return static_cast<float>(window.rows) >= tuning::min_speed_up * cost;
  }

  /// The most blocks that `rows` rows keep busy at once.
  SPECWAVE_FN Index lanes_for(Index rows) const {
    return std::min({capacity_.lanes, capacity_.max_blocks, ceil_div(rows, shortest_block())});
  }

 private:
  /// A round proves one block for certain, which refunds a row. The cost is an estimate, so half of it always counts.
  SPECWAVE_FN float loss_per_row(Index lanes) const {
    const float cost = capacity_.cost_per_row(lanes);
    return std::max(cost - 1, cost / 2);
  }

  /// A loop that forgets in F rows takes about F / R rounds with blocks of R, and R rows more than it must. The sum of
  /// the two costs is least at this R.
  SPECWAVE_FN Index shortest_block() const {
    const float rows = std::sqrt(tuning::typical_forgetting_rows * capacity_.pass_cost / capacity_.least_row_cost);
    return options_.block_rows.value_or(round_up(std::max(static_cast<Index>(rows), Index{1}), capacity_.tile_rows));
  }

  SPECWAVE_FN Index warm_up(Index rows) const {
    const bool lanes_to_spare = !options_.block_rows && 4 * lanes_for(rows) <= capacity_.lanes;
    return std::min(options_.warm_up_rows.value_or(lanes_to_spare ? capacity_.spare_warm_up : 0), rows);
  }

  SPECWAVE_FN Index block_rows(Index lane_rows, Index repair_rows) const {
    const Index long_enough = std::max(Index{tuning::long_block_rows}, tuning::block_rows_per_repair_row * repair_rows);
    const Index rows = ceil_div(lane_rows, std::clamp(lane_rows / long_enough, Index{1}, capacity_.max_waves));
    const Index tiles = ceil_div(rows, capacity_.tile_rows);
    // An odd number of tiles keeps the lanes from meeting in the same cache sets. Short blocks stay in the cache.
    return (tiles < 16 ? tiles : tiles | 1) * capacity_.tile_rows;
  }

  const Options& options_;
  const Capacity& capacity_;
};

}  // namespace specwave::detail
