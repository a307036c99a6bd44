// The results as a table or as PAF, and the progress and the report on standard error.
#pragma once

#include "settings.hpp"

#include <specwave/engine/report.hpp>

#include <condition_variable>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace cli {

/// The letters [begin, end) of a sequence.
struct Stretch {
  std::string_view name;
  Index length = 0;
  std::optional<Index> begin = std::nullopt;
  std::optional<Index> end = std::nullopt;
};

struct Row {
  Stretch query;
  Stretch target;
  std::optional<Index> value = std::nullopt;  ///< the distance or the score; none over the limit
  char strand = '+';
  std::string cigar{};
  std::span<const Index> all_ends{};
};

class Output {
 public:
  Output(const Settings& settings, bool is_search);

  /// Clears the progress line.
  ~Output();

  void write(const Row& row);

  /// Adds a call to the report, and its letters to the progress.
  void count(const specwave::Report& report, Index letters);

  /// Throws Error if anything could not be written.
  void finish();

 private:
  enum class Column { query, target, value, strand, query_begin, query_end, begin, end, all_ends, cigar };

  void add(Column column, const Row& row);
  void add(std::optional<Index> number);
  void add_paf(const Row& row);
  void flush();
  void show_progress(const std::stop_token& stop);
  void clear_progress();

  const Settings& settings_;
  std::vector<Column> columns_;
  std::string text_;
  std::string first_unwritten_;  ///< query
  specwave::Report report_;

  std::mutex terminal_;  ///< guards the next two, and writing
  Index letters_ = 0;
  bool is_progress_shown_ = false;
  std::condition_variable_any pause_;
  std::jthread progress_;
};

}  // namespace cli
