// An alignment of two sequences, as the problems return it for a path.
#pragma once

#include <specwave/engine/wavefront/results.hpp>
#include <specwave/problems/cigar.hpp>

#include <iterator>
#include <string>
#include <utility>
#include <vector>

namespace specwave::problems {

enum class Ends {
  global,       ///< both sequences from end to end
  semi_global,  ///< from the beginning of either to the end of either
  local         ///< any part of each
};

/// It aligns the rows' values [first_row, end_row) with the columns' [first_column, end_column). A move down takes one
/// of the former, a move right one of the latter, and a diagonal one of each.
template <class Score>
struct Alignment {
  Score score{};
  Index first_row = 0;
  Index first_column = 0;
  Index end_row = 0;
  Index end_column = 0;
  std::vector<Move> moves;

  template <class T>
  static Alignment of(Score score, Path<T> path) {
    return {score, path.first_row, path.first_column, path.end.row, path.end.column, std::move(path.moves)};
  }

  /// As in SAM, with the rows as the query: "3M1I2M".
  std::string cigar() const {
    return runs_of([](Index /*row*/, Index /*column*/) { return 'M'; });
  }

  /// The same with = where the two sequences have equal values, and X where they do not.
  template <class Rows, class Columns>
  std::string extended_cigar(const Rows& rows, const Columns& columns) const {
    return runs_of(
        [&](Index row, Index column) { return std::data(rows)[row] == std::data(columns)[column] ? '=' : 'X'; });
  }

 private:
  std::string runs_of(const auto& diagonal_at) const {
    detail::Cigar cigar;
    Index row = first_row;
    Index column = first_column;
    for (const Move move : moves) {
      cigar.add(move == Move::diagonal ? diagonal_at(row, column) : (move == Move::down ? 'I' : 'D'), 1);
      row += move == Move::right ? 0 : 1;
      column += move == Move::down ? 0 : 1;
    }
    return std::move(cigar).text();
  }
};

}  // namespace specwave::problems
