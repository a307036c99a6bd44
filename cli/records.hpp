// Sequences from FASTA, FASTQ or lines of text.
#pragma once

#include "settings.hpp"

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

/// A record's next letters. A long one comes in several pieces. The views last until the next.
template <class Letter>
struct Piece {
  std::string_view name;  ///< of a line, its number
  std::basic_string_view<Letter> letters;
  bool is_last;
};

/// Letters are `char` for FASTA and FASTQ, and `char32_t` for text. Its members throw Error, naming file and record.
template <class Letter>
class Reader {
 public:
  Reader(const std::string& path, const Settings& settings);
  ~Reader();

  /// Whether there is another piece.
  bool has_more();
  Piece<Letter> next();

  Index records() const;
  const std::string& name() const;
  Index bytes_per_letter() const;  ///< that the work may take
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

/// Whole records, one after another.
template <class Letter>
struct Records {
  std::vector<Letter> letters;
  std::vector<Index> offsets{0};
  std::vector<std::string> names;

  std::size_t size() const { return names.size(); }
  Index length(std::size_t i) const { return offsets[i + 1] - offsets[i]; }
  std::span<const Letter> operator[](std::size_t i) const {
    return {letters.begin() + offsets[i], letters.begin() + offsets[i + 1]};
  }
  auto batch() const { return specwave::batch(letters, offsets); }

  /// Takes one more from a reader that has one.
  void add(Reader<Letter>& reader);
};

}  // namespace cli
