// Which cells of a grid are computed.
//
// Row 0 and column 0 are the borders. Cell (r, c) belongs to the r-th row input and the c-th column input.
#pragma once

#include <specwave/kernels/config.hpp>

#include <algorithm>

namespace specwave::detail::wave {

/// The longest side of a grid. A row or column plus a diagonal then fits an int.
constexpr int max_side = 1'000'000'000;

/// Beyond every diagonal of every grid, and of the rows with which a kernel pads it.
constexpr int no_diagonal = max_side + 100'000;

/// The cells in rows (top, bottom] and columns (left, right] whose diagonal, column - row, is from `low` to `high`.
/// Both corners lie on such diagonals, so unless it is empty it has cells in each of its rows and columns.
struct Region {
  int top = 0;
  int bottom = 0;
  int left = 0;
  int right = 0;
  int low = -no_diagonal;
  int high = no_diagonal;

  SPECWAVE_FN int rows() const { return bottom - top; }
  SPECWAVE_FN int columns() const { return right - left; }
  SPECWAVE_FN bool is_empty() const { return rows() == 0 || columns() == 0; }
  SPECWAVE_FN bool is_in_band(int row, int column) const { return low <= column - row && column - row <= high; }

  SPECWAVE_FN int first_column(int row) const { return std::max(left + 1, row + low); }
  SPECWAVE_FN int last_column(int row) const { return std::min(right, row + high); }
  SPECWAVE_FN int first_row(int column) const { return std::max(top + 1, column - high); }

  /// The most cells in a row, and in a column.
  SPECWAVE_FN int width() const { return std::min(columns(), high - low + 1); }
  SPECWAVE_FN int height() const { return std::min(rows(), high - low + 1); }

  /// What lies below and to the right of (row, column), up to the last cell (end_row, end_column).
  SPECWAVE_FN Region between(int row, int column, int end_row, int end_column) const {
    return {std::max(row, column - high), end_row, std::max(column, row + low), end_column, low, high};
  }
};

}  // namespace specwave::detail::wave
