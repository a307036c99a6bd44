// An alignment of two sequences, as the problems return it for a path.
#pragma once

#include <specwave/engine/wavefront/results.hpp>

#include <algorithm>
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
    std::string text;
    for (auto run = moves.begin(); run != moves.end();) {
      const auto end = std::find_if(run, moves.end(), [&](Move move) { return move != *run; });
      text += std::to_string(end - run) + (*run == Move::diagonal ? 'M' : (*run == Move::down ? 'I' : 'D'));
      run = end;
    }
    return text;
  }
};

}  // namespace specwave::problems
