// The conversation between the scheduler and an executor: the scheduler asks for a Pass and gets back a Tally.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/series.hpp>
#include <specwave/kernels/tuning.hpp>

#include <algorithm>
#include <limits>

namespace specwave::detail {

constexpr Index no_block = std::numeric_limits<Index>::max();

/// A block's rows, and those that it runs before them if it starts from a guess.
struct Span {
  Index first_row;
  Index rows;
  Index warm_up_rows;
};

/// A run of rows cut into blocks of equal length; the last may be shorter.
struct Window {
  Index first_row = 0;
  Index rows = 0;
  Index block_rows = 1;
  Index blocks = 0;
  Index warm_up_rows = 0;
  Index checkpoint_rows = 1;  ///< checkpoints lie at multiples of this; see Checkpoint

  /// Unless this is `by_default_boundary`, block b is guessed to start at the end of the last pass's block
  /// `proven_block + b * guess_stride`: 0 guesses the proven state for all, and more merges blocks.
  Index guess_stride = by_default_boundary;
  static constexpr Index by_default_boundary = -1;

  Index series_alignment = 1;  ///< see Pass::span_of
  bool keeps_spacing = false;

  SPECWAVE_FN Index first_row_of(Index block) const { return first_row + block * block_rows; }
  SPECWAVE_FN Index rows_of(Index block) const { return std::min(block_rows, rows - block * block_rows); }
  /// Warm-up never reaches before the window, where the true state is known.
  SPECWAVE_FN Index warm_up_of(Index block) const { return std::min(warm_up_rows, block * block_rows); }
  SPECWAVE_FN Span span_of(Index block) const { return {first_row_of(block), rows_of(block), warm_up_of(block)}; }
};

/// The places where a block records its state: 1, 2, 3, 4, 6, 8, 12, ... units in, so that a repair overshoots the row
/// where it met its earlier run by half at most.
struct Checkpoint {
  int number = 0;
  Index row;  ///< rows of the block before it

  SPECWAVE_FN explicit Checkpoint(Index unit) : row(unit) {}

  SPECWAVE_FN void next() {
    ++number;
    // 2^k becomes 3 * 2^(k-1), and that 2^(k+1); 1 has no half.
    row += number == 1 ? row : row / (2 + number % 2);
  }
};

/// How many checkpoints fall before row `units` of a block, counted in units.
constexpr int count_checkpoints(Index units) {
  int count = 0;
  for (Index power = 1; power < units; power *= 2) count += power > 1 && power / 2 * 3 < units ? 2 : 1;
  return count;
}

constexpr int max_checkpoints = count_checkpoints(tuning::max_checkpoint_units);

enum class PassKind {
  serial,     ///< runs the window's one block from the proven state
  by_series,  ///< runs the rest of a batch in blocks of whole series, which need no validation
  speculate,  ///< runs block 0 from the proven state and the others from a guess
  repair,     ///< runs each inconsistent block from its predecessor's end, until it meets its earlier run
  trial,      ///< runs one proven block from the boundary before its own, writing nothing
  done
};

struct Pass {
  PassKind kind = PassKind::done;
  Window window;
  Index first_block = 0;  ///< the pass looks at blocks [first_block, end_block)
  Index end_block = 0;
  /// The block whose end is the proven state, or no_block while that is still the start state.
  Index proven_block = no_block;
  /// Ends are kept twice, so that no block sees an end written in its own pass. This side holds the current ones.
  int side = 0;

  /// By series, each boundary moves on to where a series begins, which leaves some blocks empty. It may move a little
  /// further, to an aligned row; the block then warms up from that beginning, so it still needs no guess. Among
  /// short series the boundaries may keep their spacing instead, and blocks warm up in the same way.
  SPECWAVE_FN Span span_of(Index block, const Batch& batch) const {
    if (kind != PassKind::by_series) return window.span_of(block);
    if (window.keeps_spacing) {
      const Index row = std::min(window.first_row_of(block), batch.rows - 1);
      return {row, window.rows_of(block), block == 0 ? 0 : row - batch.holding(row).begin};
    }
    const auto aligned = [&](Index row) {
      return std::min(window.first_row + round_up(row - window.first_row, window.series_alignment), batch.rows);
    };
    const Index begin = block == 0 ? window.first_row : batch.next_begin(window.first_row_of(block));
    const Index first_row = aligned(begin);
    return {first_row, aligned(batch.next_begin(window.first_row_of(block + 1))) - first_row, first_row - begin};
  }
};

/// What one pass did.
struct Tally {
  Index blocks = 0;  ///< that ran
  Index rows = 0;    ///< that they ran, without warm-up
  Index warm_up_rows = 0;
  Index met = 0;       ///< blocks that met their earlier run
  Index met_rows = 0;  ///< rows that those took, in all
  Index longest_met = 0;
  Index first_changed = no_block;  ///< the first block that a repair gave a new end
  bool threw = false;

  SPECWAVE_FN Tally& operator+=(const Tally& other) {
    blocks += other.blocks;
    rows += other.rows;
    warm_up_rows += other.warm_up_rows;
    met += other.met;
    met_rows += other.met_rows;
    longest_met = std::max(longest_met, other.longest_met);
    first_changed = std::min(first_changed, other.first_changed);
    threw = threw || other.threw;
    return *this;
  }
};

/// What an executor can do at once, and at what price. Costs are in serial rows.
struct Capacity {
  Index lanes = 1;           ///< blocks that advance together
  float row_cost = 1;        ///< of advancing all of them by one row
  float least_row_cost = 1;  ///< of advancing only some
  float pass_cost = 0;       ///< of starting and finishing a pass
  Index max_waves = 1;       ///< blocks worth giving to each lane, to even out the load
  Index max_blocks = 1;      ///< that the ledger has room for
  Index tile_rows = 1;       ///< the kernels' unit of work: checkpoints lie at multiples of it
  /// Where one thread can run several blocks, a pass of no more than these spares the others' waking, and costs this.
  Index group_lanes = 0;
  float group_pass_cost = 0;
  float series_row_cost = 1;        ///< of a row of the longest series, where whole series run at once
  bool has_cheap_warm_up = false;   ///< beside a repair, which has to write
  Index aligned_rows = 1;           ///< blocks move faster if they begin at a multiple of this
  Index least_checkpoint_rows = 1;  ///< where a repair's stops cost more than a tile does
  bool warms_up_in_tiles = false;

  SPECWAVE_FN float overhead(Index blocks) const { return blocks <= group_lanes ? group_pass_cost : pass_cost; }

  /// The cost of advancing `blocks` blocks by one row; a few can always take turns.
  SPECWAVE_FN float cost_per_row(Index blocks) const {
    const auto count = static_cast<float>(blocks);
    return std::min(count, std::max(least_row_cost, row_cost * count / static_cast<float>(lanes)));
  }

  SPECWAVE_FN float cost(Index blocks, Index rows) const {
    return overhead(blocks) + cost_per_row(blocks) * static_cast<float>(rows);
  }

  /// What a finished pass should have cost: all its rows at full speed, or its slowest block alone.
  SPECWAVE_FN float cost(const Window& window, const Tally& tally) const {
    if (tally.blocks == 0) return overhead(1);
    const Index longest = tally.met == tally.blocks ? tally.longest_met : window.block_rows;
    const float mean = static_cast<float>(tally.rows + tally.warm_up_rows) / static_cast<float>(tally.blocks);
    return overhead(tally.blocks) + std::max(mean * cost_per_row(tally.blocks), static_cast<float>(longest));
  }
};

}  // namespace specwave::detail
