// A score for each pair of letters, in a form that both processors look up quickly.
#pragma once

#include <specwave/kernels/config.hpp>

#include <cstdint>
#include <span>
#include <string_view>

namespace specwave {

class LetterTable {
 public:
  static constexpr int max_letters = 32;

  /// `scores` has a row for each of the letters as the row's input, with a score for each as the column's. An ASCII
  /// letter stands for both its cases unless both are listed, and the last letter for every byte that is not. Throws
  /// std::invalid_argument unless there are 1 to 32 different letters, and all scores fit a signed byte.
  LetterTable(std::string_view letters, std::span<const int> scores);

  /// Each of up to 31 letters matches itself. Any other byte matches nothing.
  static LetterTable matching(std::string_view letters, int match, int mismatch);

  SPECWAVE_FN int code(unsigned char letter) const { return codes_[letter]; }
  SPECWAVE_FN std::int8_t of_codes(int row, int column) const { return by_column()[column * max_letters + row]; }
  SPECWAVE_FN std::int8_t operator()(char row, char column) const {
    return of_codes(code(static_cast<unsigned char>(row)), code(static_cast<unsigned char>(column)));
  }

  /// For each column code, the scores of all `max_letters` row codes.
  SPECWAVE_FN const std::int8_t* by_column() const { return scores_; }

  int largest_magnitude() const;

 private:
  LetterTable() = default;
  void assign_codes(std::string_view letters, int unlisted);

  std::uint8_t codes_[256] = {};
  std::int8_t scores_[max_letters * max_letters] = {};
};

}  // namespace specwave
