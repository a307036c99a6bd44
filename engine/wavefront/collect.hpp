// Makes each grid's result of its summaries, kept cells and moves.
#pragma once

#include <specwave/engine/buffer.hpp>
#include <specwave/engine/wavefront/driver.hpp>
#include <specwave/engine/wavefront/results.hpp>
#include <specwave/kernels/wavefront/sweep.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace specwave::detail::wave {

template <class Recurrence, class Want>
class Results final : public Collector {
  using Cell = CellOf<Recurrence>;
  using Sought = std::conditional_t<Want::seek == Seek::diagonal_sum, std::int64_t, Cell>;
  using Cells = std::conditional_t<Want::keep == Keep::all_cells, Table<Cell>, Buffer<Cell>>;
  using FoundAndKept = std::conditional_t<Want::keep == Keep::lattice, Path<Sought>, WithLastRow<Sought, Cell>>;

 public:
  using Value = std::conditional_t<Want::seek == Seek::nothing, Cells,
                                   std::conditional_t<Want::keep == Keep::nothing, Found<Sought>, FoundAndKept>>;

  Results(const Recurrence& recurrence, std::span<Value> values) : recurrence_(recurrence), values_(values) {}

  Walker take(Index grid, const Region& region, [[maybe_unused]] std::span<const std::byte> summaries,
              [[maybe_unused]] const std::byte* kept) override {
    Value& value = values_[static_cast<std::size_t>(grid)];
    if constexpr (Want::seek == Seek::nothing) {
      value = cells_of(region, reinterpret_cast<const Cell*>(kept));
      return {};
    } else {
      const Found<Sought> found = fold(region, summaries);
      if constexpr (Want::keep == Keep::lattice) {
        value.end = found;
      } else if constexpr (Want::keep == Keep::last_row) {
        value = {found, cells_of(region, reinterpret_cast<const Cell*>(kept))};
      } else {
        value = found;
      }
      return {static_cast<int>(found.row), static_cast<int>(found.column)};
    }
  }

  void take_path([[maybe_unused]] Index grid, [[maybe_unused]] const Walker& walker,
                 [[maybe_unused]] std::span<const Move> moves) override {
    if constexpr (Want::keep == Keep::lattice) {
      Value& path = values_[static_cast<std::size_t>(grid)];
      path.first_row = walker.row;
      path.first_column = walker.column;
      path.moves.assign(moves.rbegin(), moves.rend());
    }
  }

 private:
  Found<Sought> fold(const Region& region, std::span<const std::byte> summaries) const {
    Summary<Recurrence> all;
    for (std::size_t i = 0; i < summaries.size(); i += sizeof(all))
      all.merge(load_value<Summary<Recurrence>>(&summaries[i]));
    if constexpr (Want::seek == Seek::diagonal_sum) {
      return {static_cast<std::int64_t>(all.sum), region.bottom, region.right};
    } else {
      if (all.has_cell()) return {all.cell, all.row, all.column};
      if (Want::seek != Seek::last_cell) return {recurrence_.border(0, 0), 0, 0};
      return {recurrence_.border(region.bottom, region.right), region.bottom, region.right};
    }
  }

  Cells cells_of(const Region& region, const Cell* kept) const {
    const auto cell = [&](int row, int column, Index place) -> Cell {
      if constexpr (HasOutside<Recurrence>) {
        if (!region.is_in_band(row, column)) return recurrence_.outside();
      }
      return row == 0 || column == 0 ? recurrence_.border(row, column) : kept[place];
    };
    const auto fill_row = [&](Cell* cells, int row, Index first_place) {
      for (int column = 0; column <= region.right; ++column)
        cells[column] = cell(row, column, first_place + column - region.first_column(row));
    };
    const auto rows = static_cast<std::size_t>(region.bottom) + 1;
    const auto columns = static_cast<std::size_t>(region.right) + 1;
    if constexpr (Want::keep == Keep::all_cells) {
      Table<Cell> table(rows, columns);
      for (int row = 0; row <= region.bottom; ++row)
        fill_row(table[static_cast<std::size_t>(row)].data(), row, Index{row - 1} * region.width());
      return table;
    } else if constexpr (Want::keep == Keep::last_row) {
      Buffer<Cell> cells(columns);
      fill_row(cells.data(), region.bottom, 0);
      return cells;
    } else {
      Buffer<Cell> cells(rows);
      for (int row = 0; row <= region.bottom; ++row)
        cells.data()[row] = cell(row, region.right, row - region.first_row(region.right));
      return cells;
    }
  }

  const Recurrence& recurrence_;
  std::span<Value> values_;
};

}  // namespace specwave::detail::wave
