// Traces paths back through a lattice, computing again only the tiles that they cross.
//
// These are jobs for a team, which is one CPU thread or a warp. It has `threads`, `rank()`, `sync()`, `all(condition)`
// and `memory`.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/wavefront/sweep.hpp>

#include <algorithm>
#include <cstddef>

namespace specwave::detail::wave {

/// The tile of the lattice that holds a cell, as far as that cell.
SPECWAVE_FN inline Region tile_up_to(const Region& region, int spacing, int row, int column) {
  return region.between(region.top + (row - region.top - 1) / spacing * spacing,
                        region.left + (column - region.left - 1) / spacing * spacing, row, column);
}

/// Calls `visit(i, row, column)` for the cells around a region in the order of Work::edges, from the `first` on.
template <class Visit>
SPECWAVE_FN SPECWAVE_INLINE void for_each_edge(const Region& region, int first, int step, const Visit& visit) {
  for (int i = first; i <= region.columns() + region.rows(); i += step) {
    const bool is_above = i <= region.columns();
    visit(i, is_above ? region.top : region.top + i - region.columns(), is_above ? region.left + i : region.left);
  }
}

/// Copies the edges of a tile of the first pane. Its items share them out.
template <class Sweep>
struct CopyEdges {
  Sweep sweep;
  Region tile;
  int items;
  typename Sweep::Cell* edges;

  template <class Team>
  SPECWAVE_FN void operator()(Index item, const Team& team) const {
    const PaneView<Sweep> pane(sweep.recurrence, sweep.work, 0);
    for_each_edge(tile, static_cast<int>(item) * Team::threads + team.rank(), items * Team::threads,
                  [&](int i, int row, int column) { edges[i] = pane.known(row, column); });
  }
};

/// Takes each pane's walker back until it stops or leaves the pane. The lattice's spacing is kSpacing.
template <class Sweep, int kSpacing>
struct Walk {
  using Cell = typename Sweep::Cell;

  /// A warp's cells on one diagonal then lie in different banks.
  static constexpr int pitch = kSpacing + 2;
  static constexpr std::size_t memory_bytes = sizeof(Cell) * pitch * (kSpacing + 1);

  Sweep sweep;
  Walker* walkers;
  Move* moves;

  template <class Team>
  SPECWAVE_FN void operator()(Index item, const Team& team) const {
    const PaneView<Sweep> pane(sweep.recurrence, sweep.work, item);
    Walker walker = walkers[item];
    while (walker.is_within(pane.region)) {
      const Tile tile{tile_up_to(pane.region, kSpacing, walker.row, walker.column),
                      reinterpret_cast<Cell*>(team.memory)};
      fill(pane, tile, team);
      while (walker.is_within(tile.region)) step_back(pane, tile, walker, team.rank() == 0);
      team.sync();
    }
    team.sync();
    if (team.rank() == 0) walkers[item] = walker;
  }

 private:
  struct Tile {
    Region region;
    Cell* cells;

    SPECWAVE_FN SPECWAVE_INLINE Cell& at(int row, int column) const {
      return cells[(row - region.top) * pitch + (column - region.left)];
    }
  };

  template <class Team>
  SPECWAVE_FN SPECWAVE_INLINE static void fill(const PaneView<Sweep>& pane, const Tile& tile, const Team& team) {
    static_assert(Team::threads == 1 || Team::threads >= kSpacing);
    const Region& region = tile.region;
    const auto compute = [&](int row, int column, const Cell& left) SPECWAVE_INLINE_LAMBDA {
      return tile.at(row, column) =
                 region.is_in_band(row, column)
                     ? pane.compute(tile.at(row - 1, column), left, tile.at(row - 1, column - 1), row, column)
                     : pane.outside();
    };
    for_each_edge(region, team.rank(), Team::threads,
                  [&](int /*i*/, int row, int column) { tile.at(row, column) = pane.known(row, column); });
    team.sync();

    // Each thread has a row, one column behind the row above.
    for (int first = region.top + 1; first <= region.bottom; first += Team::threads) {
      const int row = first + team.rank();
      const int steps = region.columns() + std::min(Team::threads - 1, region.bottom - first);
      Cell left = tile.at(std::min(row, region.bottom), region.left);
      for (int step = 0; step < steps; ++step) {
        const int column = region.left + 1 + step - team.rank();
        if (Team::threads == 1 || (row <= region.bottom && region.left < column && column <= region.right))
          left = compute(row, column, left);
        team.sync();
      }
    }
  }

  SPECWAVE_FN SPECWAVE_INLINE void step_back(const PaneView<Sweep>& pane, const Tile& tile, Walker& walker,
                                             bool writes) const {
    const int row = walker.row;
    const int column = walker.column;
    const Move move = pane.back(
        walker.layer,
        {tile.at(row, column), tile.at(row - 1, column), tile.at(row, column - 1), tile.at(row - 1, column - 1)}, row,
        column);
    const int row_before = move == Move::right ? row : row - 1;
    const int column_before = move == Move::down ? column : column - 1;
    walker.has_stopped = move == Move::none || !tile.region.is_in_band(row_before, column_before);
    if (walker.has_stopped) return;
    if (writes) moves[walker.next_move] = move;
    walker = {row_before, column_before, walker.layer, false, walker.next_move + 1};
  }
};

}  // namespace specwave::detail::wave
