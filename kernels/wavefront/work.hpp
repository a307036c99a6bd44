// What the kernels of a wavefront are told, without the user's types. All pointers lie where the kernels reach them.
#pragma once

#include <specwave/kernels/column.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/pass.hpp>
#include <specwave/kernels/wavefront/letter_table.hpp>
#include <specwave/kernels/wavefront/region.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace specwave {

/// How a path reaches a cell: from the one diagonally before it, above it, or to its left.
enum class Move : std::uint8_t { diagonal, down, right, none };

namespace detail::wave {

/// What each strip sums up.
enum class Seek { nothing, last_cell, best_cell, best_edge_cell, diagonal_sum };

/// Which cells are stored. A lattice is every `spacing`th row and column.
enum class Keep { nothing, last_row, last_column, all_cells, lattice };

/// What planning needs to know of a recurrence.
struct CellKind {
  std::size_t bytes;
  std::size_t input_bytes;  ///< of a row
  int operations;
  bool is_scored;
  bool forgets;  ///< by its own word
};

/// A grid, or a part of one.
struct Pane {
  Region region;
  Index row_input = 0;  ///< where the grid's inputs begin
  Index column_input = 0;
  Index first_summary = 0;  ///< it has one for each strip
  Index first_kept = 0;
};

/// Rows (top, bottom] of a pane, for one thread or warp. It takes them in strips, each of which turns the *front*, a
/// row of cells in memory, from the row above the strip into the strip's last.
struct Task {
  int pane = 0;
  int top = 0;
  int bottom = 0;
  int leader = none;  ///< an earlier task that may still be writing the row above
  Index front = 0;
  bool leaves_front = false;  ///< whether anything reads it afterwards
  bool writes = true;         ///< summaries and kept cells
  int origin = 0;             ///< where its block of rows begins; the rows above are warm-up, and write nothing

  static constexpr int none = -1;
};

/// Workers take the tasks in order, so whatever a task waits for is running already.
struct Tasks {
  std::vector<Task> all{};
  int leaders = 0;  ///< only so many, at the beginning, may be followed
  int workers = 1;  ///< that are worth starting
};

struct Work {
  Extent row_inputs{};
  Extent column_inputs{};
  const LetterTable* table = nullptr;

  const Pane* panes = nullptr;
  int strip_rows = 0;
  std::byte* fronts = nullptr;

  /// Unless this is 0, a block's origin and its checkpoints cut it into *legs*. Each leg has its own fronts, so many
  /// cells after those of the last, and so one sweep leaves the front at the end of every leg.
  Index leg_cells = 0;
  Index checkpoint_rows = 0;

  /// For one pane that is only part of a grid: the row above it from its corner on, and then the column to its left.
  const std::byte* edges = nullptr;

  Seek seek = Seek::nothing;
  std::byte* summaries = nullptr;

  Keep keep = Keep::nothing;
  int spacing_shift = 0;
  std::byte* kept = nullptr;

  SPECWAVE_FN int spacing() const { return 1 << spacing_shift; }

  /// The leg that holds so many rows past a block's origin. Warm-up is leg 0.
  SPECWAVE_FN int leg_of(Index rows) const {
    if (leg_cells == 0 || rows <= 0) return 0;
    Checkpoint checkpoint(checkpoint_rows);
    while (checkpoint.row < rows) checkpoint.next();
    return checkpoint.number + 1;
  }

  /// Kept rows come first, then kept columns. Each begins with its first cell in the band.
  SPECWAVE_FN Index place_in_row(const Region& region, int row, int column) const {
    return Index{((row - region.top) >> spacing_shift) - 1} * region.width() + (column - region.first_column(row));
  }
  SPECWAVE_FN Index place_in_column(const Region& region, int row, int column) const {
    return cells_in_rows(region) + Index{((column - region.left) >> spacing_shift) - 1} * region.height() +
           (row - region.first_row(column));
  }

  SPECWAVE_FN Index kept_cells(const Region& region) const {
    if (keep == Keep::nothing) return 0;
    if (keep == Keep::last_row) return region.width();
    if (keep == Keep::last_column) return region.height();
    const Index in_columns = Index{region.columns() >> spacing_shift} * region.height();
    return cells_in_rows(region) + (keep == Keep::lattice ? in_columns : 0);
  }

 private:
  SPECWAVE_FN Index cells_in_rows(const Region& region) const {
    return Index{region.rows() >> spacing_shift} * region.width();
  }
};

/// A path being traced back.
struct Walker {
  int row = 0;
  int column = 0;
  int layer = 0;  ///< the recurrence's own
  bool has_stopped = false;
  Index next_move = 0;

  SPECWAVE_FN bool is_within(const Region& region) const {
    return !has_stopped && row > region.top && column > region.left;
  }
};

/// What a pass has done with one block of rows.
struct BlockProgress {
  Tally tally{};
  bool is_running = false;
};

/// What the ledger does for each block of a pass, between its sweeps. Block b has front b.
struct LedgerStep {
  enum class Kind { begin, start, advance };

  Kind kind = Kind::begin;
  int pane = 0;
  Pass pass{};
  Index rows = 0;      ///< to `advance`: that the blocks have run, unless they are shorter
  int checkpoint = 0;  ///< that lies there
  std::byte* records = nullptr;
  Index max_blocks = 0;
  BlockProgress* progress = nullptr;
};

}  // namespace detail::wave
}  // namespace specwave
