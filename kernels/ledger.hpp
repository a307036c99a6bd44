// The record of every block in a window, and the only code that changes it.
//
// The invariant: a block's start, checkpoints, outputs and end always describe one run from its recorded start.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/pass.hpp>
#include <specwave/kernels/tuning.hpp>

#include <algorithm>
#include <cstddef>

namespace specwave::detail {

/// States in a block's record: its start, two ends and the checkpoints.
constexpr int record_slots = 3 + max_checkpoints;

constexpr std::size_t ledger_bytes(Index blocks, std::size_t state_bytes) {
  return static_cast<std::size_t>(blocks * record_slots) * state_bytes;
}

/// How many of the `wanted` blocks a ledger of reasonable size can hold.
constexpr Index blocks_in_ledger(Index wanted, std::size_t state_bytes) {
  const auto room = static_cast<Index>(tuning::max_ledger_bytes / ledger_bytes(1, state_bytes));
  return std::max(std::min(wanted, room), Index{1});
}

enum class Begin {
  skip,         ///< the block is consistent
  from_loaded,  ///< run from the state that `begin` loaded
  from_start,   ///< run from the loop's start state
  from_guess    ///< run from the default boundary
};

/// One pass's view of the records. An executor takes each block through
///   begin, (warm-up), started, (rows, reach)..., finish
/// and may do so for any number of blocks at once.
///
/// `Slots` stores the states: `at(slot, block)` names one, and `load`, `save` and `matches` move or compare it against
/// the executor's own working state.
template <class Slots>
class Ledger {
 public:
  SPECWAVE_FN Ledger(const Slots& slots, const Pass& pass) : slots_(slots), pass_(pass) {}

  /// Decides whether the block runs in this pass, and from where.
  template <class State>
  SPECWAVE_FN Begin begin(Index block, State& state) const {
    if (pass_.kind == PassKind::trial) {
      slots_.load(start(block - 1), state);
      return Begin::from_loaded;
    }
    if (pass_.kind != PassKind::repair) {
      const Window& window = pass_.window;
      const bool at_front = window.warm_up_of(block) == block * window.block_rows;
      if (!at_front && window.guess_stride == Window::by_default_boundary) return Begin::from_guess;
      if (pass_.proven_block == no_block) return Begin::from_start;
      slots_.load(old_end(pass_.proven_block + (at_front ? 0 : block * window.guess_stride)), state);
      return Begin::from_loaded;
    }
    slots_.load(old_end(block - 1), state);
    if (!slots_.matches(start(block), state)) return Begin::from_loaded;
    keep_end(block, state);
    return Begin::skip;
  }

  /// Rows that the block runs before its first, writing nothing.
  SPECWAVE_FN Index warm_up_of(Index block) const {
    return pass_.kind == PassKind::speculate ? pass_.window.warm_up_of(block) : 0;
  }

  /// Whether the pass writes outputs and records.
  SPECWAVE_FN bool writes() const { return pass_.kind != PassKind::trial; }

  /// Takes the state at the block's first row.
  template <class State>
  SPECWAVE_FN void started(Index block, const State& state) const {
    if (writes()) slots_.save(start(block), state);
    // A long first round has pushed the records out of the caches, and the slowest repair would wait for each.
    if (is_rerun()) prefetch(at_checkpoint(0, block));
  }

  /// Takes the state at a checkpoint. True if the run has met the recorded one, whose remainder then stands.
  template <class State>
  SPECWAVE_FN bool reach(Index block, int checkpoint, const State& state) const {
    const auto slot = at_checkpoint(checkpoint, block);
    if (is_rerun()) {
      if (slots_.matches(slot, state)) return true;
      if (checkpoint + 1 < max_checkpoints) prefetch(at_checkpoint(checkpoint + 1, block));
    }
    if (writes()) slots_.save(slot, state);
    return false;
  }

  /// Takes the state after `rows` rows: at the block's end, or at the checkpoint where it met. Spoils `state`.
  template <class State>
  SPECWAVE_FN void finish(Index block, Index rows, State& state, Tally& tally) const {
    const bool met = is_rerun() && (rows < pass_.window.rows_of(block) || slots_.matches(old_end(block), state));
    ++tally.blocks;
    tally.rows += rows;
    tally.warm_up_rows += warm_up_of(block);
    if (met) {
      ++tally.met;
      tally.met_rows += rows;
      tally.longest_met = std::max(tally.longest_met, rows);
    } else {
      tally.first_changed = std::min(tally.first_changed, block);
    }
    if (!writes()) return;
    if (met) {
      keep_end(block, state);
    } else {
      slots_.save(new_end(block), state);
    }
  }

  /// Where the proven state lies, unless it is still the start state.
  SPECWAVE_FN auto proven() const { return old_end(pass_.proven_block); }

 private:
  SPECWAVE_FN bool is_rerun() const { return pass_.kind == PassKind::repair || pass_.kind == PassKind::trial; }
  SPECWAVE_FN auto start(Index block) const { return slots_.at(0, block); }
  SPECWAVE_FN auto at_checkpoint(int number, Index block) const { return slots_.at(3 + number, block); }
  SPECWAVE_FN auto old_end(Index block) const { return slots_.at(1 + pass_.side, block); }
  SPECWAVE_FN auto new_end(Index block) const { return slots_.at(2 - pass_.side, block); }

  template <class State>
  SPECWAVE_FN void keep_end(Index block, State& scratch) const {
    slots_.load(old_end(block), scratch);
    slots_.save(new_end(block), scratch);
  }

  const Slots& slots_;
  const Pass& pass_;
};

}  // namespace specwave::detail
