// The Ledger for blocks of a wavefront's rows, whose state is a front. See walk.hpp for teams.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/fields.hpp>
#include <specwave/kernels/ledger.hpp>
#include <specwave/kernels/wavefront/sweep.hpp>

#include <algorithm>

namespace specwave::detail::wave {

/// Near a corner a row has fewer cells than the front has room for. The others are stale, and are not compared.
template <class Cell>
struct Front {
  Cell* cells;
  int count;
};

/// Each thread of the team has the same cells of every front and slot, so none waits for another.
template <class Cell, class Team>
struct FrontSlots {
  Cell* records;
  Index max_blocks;
  int width;
  const Team& team;

  SPECWAVE_FN Cell* at(int slot, Index block) const { return records + (slot * max_blocks + block) * width; }
  SPECWAVE_FN void load(const Cell* slot, Front<Cell>& front) const { copy(slot, front.cells); }
  SPECWAVE_FN void save(Cell* slot, const Front<Cell>& front) const { copy(front.cells, slot); }

  SPECWAVE_FN bool matches(const Cell* slot, const Front<Cell>& front) const {
    bool is_same = true;
    for (int i = team.rank(); i < front.count; i += Team::threads) is_same &= same_bits(slot[i], front.cells[i]);
    return team.all(is_same);
  }

 private:
  SPECWAVE_FN void copy(const Cell* __restrict from, Cell* __restrict to) const {
    for (int i = team.rank(); i < width; i += Team::threads) to[i] = from[i];
  }
};

/// Its items are the blocks of the pass.
template <class Sweep>
struct StepLedger {
  using Cell = typename Sweep::Cell;

  Sweep sweep;
  LedgerStep step;

  template <class Team>
  SPECWAVE_FN void operator()(Index item, const Team& team) const {
    const Region region = sweep.work.panes[step.pane].region;
    const FrontSlots<Cell, Team> slots{reinterpret_cast<Cell*>(step.records), step.max_blocks, region.width(), team};
    const Ledger ledger(slots, step.pass);
    const Index block = step.pass.first_block + item;
    const Index block_rows = step.pass.window.rows_of(block);
    const Index rows =
        step.kind == LedgerStep::Kind::begin ? -ledger.warm_up_of(block) : std::min(step.rows, block_rows);
    const int row = region.top + static_cast<int>(step.pass.window.first_row_of(block) + rows);
    Front<Cell> front{reinterpret_cast<Cell*>(sweep.work.fronts) + block * region.width() +
                          sweep.work.leg_of(rows) * sweep.work.leg_cells,
                      region.last_column(row) - region.first_column(row) + 1};

    BlockProgress progress;
    if (step.kind == LedgerStep::Kind::begin) {
      const Begin begin = ledger.begin(block, front);
      progress.is_running = begin != Begin::skip;
      if (begin == Begin::from_guess || begin == Begin::from_start) {  // the pane's first row reads the edge instead
        for (int i = team.rank(); i < region.width(); i += Team::threads)
          front.cells[i] = guess(row, std::min(region.first_column(row) + i, region.right));
      }
    } else {
      progress = step.progress[item];
      if (!progress.is_running) return;
      if (step.kind == LedgerStep::Kind::start) return ledger.started(block, front);
      if (rows < block_rows && !ledger.reach(block, step.checkpoint, front)) return;
      ledger.finish(block, rows, front, progress.tally);
      progress.is_running = false;
    }
    team.sync();
    if (team.rank() == 0) step.progress[item] = progress;
  }

 private:
  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN Cell guess([[maybe_unused]] int row, int column) const {
    if constexpr (HasGuess<typename Sweep::Recurrence>) {
      return sweep.recurrence.guess(row, column);
    } else {
      return sweep.recurrence.border(0, column);
    }
  }
};

}  // namespace specwave::detail::wave
