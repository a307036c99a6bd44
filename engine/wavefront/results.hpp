// What a wavefront can be asked for, and what it returns.
#pragma once

#include <specwave/engine/buffer.hpp>
#include <specwave/engine/report.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/wavefront/work.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

namespace specwave {

/// A value, and the cell that it belongs to. That cell has taken `row` and `column` inputs.
template <class T>
struct Found {
  T value{};
  Index row = 0;
  Index column = 0;
};

template <class T>
struct Path {
  Index first_row = 0;  ///< with `first_column`, the cell that the first move leaves
  Index first_column = 0;
  std::vector<Move> moves;
  Found<T> end;

  /// Makes a path that begins on a border begin at its corner.
  void extend_to_origin() {
    const auto count = static_cast<std::size_t>(first_row + first_column);
    std::vector<Move> whole(count + moves.size(), first_row > 0 ? Move::down : Move::right);
    std::ranges::copy(moves, whole.data() + count);
    moves = std::move(whole);
    first_row = first_column = 0;
  }
};

template <class T, class Cell>
struct WithLastRow {
  Found<T> found;
  Buffer<Cell> last_row;
};

/// What `wavefront` returns: one value, or for a batch a std::vector with one for each grid.
template <class T, bool kIsBatch>
struct Solution {
  std::conditional_t<kIsBatch, std::vector<T>, T> value;
  Report report;

  /// The same with each grid's value replaced by `convert(value)`.
  template <class Convert>
  auto map(const Convert& convert) && {
    Solution<std::invoke_result_t<Convert, T>, kIsBatch> converted{{}, std::move(report)};
    if constexpr (kIsBatch) {
      converted.value.reserve(value.size());
      for (T& each : value) converted.value.push_back(convert(std::move(each)));
    } else {
      converted.value = convert(std::move(value));
    }
    return converted;
  }
};

namespace detail::wave {

template <Seek kSeek, Keep kKeep>
struct Wanted {
  static constexpr Seek seek = kSeek;
  static constexpr Keep keep = kKeep;
};

}  // namespace detail::wave

/// A Found of the cell in the last row and column.
inline constexpr detail::wave::Wanted<detail::wave::Seek::last_cell, detail::wave::Keep::nothing> last_cell;

/// A Found of the computed cell with the highest score; or of those in the last row or column. Of equal ones it is that
/// with the least row + column, and then the least row. If none has a score but NaN, or there is none, it is (0, 0).
inline constexpr detail::wave::Wanted<detail::wave::Seek::best_cell, detail::wave::Keep::nothing> best_cell;
inline constexpr detail::wave::Wanted<detail::wave::Seek::best_edge_cell, detail::wave::Keep::nothing> best_edge_cell;

/// A Found<std::int64_t> at the last cell: the sum of `increment(cell)` over the computed cells of its diagonal.
inline constexpr detail::wave::Wanted<detail::wave::Seek::diagonal_sum, detail::wave::Keep::nothing> diagonal_sum;

/// A Buffer or a Table of cells, with the borders and those outside the band.
inline constexpr detail::wave::Wanted<detail::wave::Seek::nothing, detail::wave::Keep::last_row> last_row;
inline constexpr detail::wave::Wanted<detail::wave::Seek::nothing, detail::wave::Keep::last_column> last_column;
inline constexpr detail::wave::Wanted<detail::wave::Seek::nothing, detail::wave::Keep::all_cells> all_cells;

/// A WithLastRow: what is found, and the `last_row`.
template <detail::wave::Seek kSeek>
constexpr auto with_last_row(detail::wave::Wanted<kSeek, detail::wave::Keep::nothing> /*found*/) {
  return detail::wave::Wanted<kSeek, detail::wave::Keep::last_row>{};
}

/// The Path that the recurrence's `back` traces from what is found.
template <detail::wave::Seek kSeek>
constexpr auto path_to(detail::wave::Wanted<kSeek, detail::wave::Keep::nothing> /*end*/) {
  return detail::wave::Wanted<kSeek, detail::wave::Keep::lattice>{};
}

}  // namespace specwave
