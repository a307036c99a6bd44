#include "output.hpp"

#include "error.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <iostream>
#include <utility>

namespace cli {
namespace {

constexpr std::size_t flushed_bytes = 1 << 16;

/// Stands for the target's length in an early row. No name holds it.
constexpr char length_mark = '\0';

}  // namespace

Output::Output(const Settings& settings, bool is_search) : settings_(settings) {
  const auto add_column = [&](bool is_wanted, Column column, const char* title) {
    if (!is_wanted || settings.format == Format::paf) return;
    columns_.push_back(column);
    (text_ += title) += '\t';
  };
  add_column(true, Column::query, "query");
  add_column(true, Column::target, "target");
  add_column(true, Column::value, settings.is_scored() ? "score" : "distance");
  add_column(is_search, Column::strand, "strand");
  add_column(settings.is_scored(), Column::query_begin, "query_begin");
  add_column(settings.is_scored(), Column::query_end, "query_end");
  add_column(true, Column::begin, "begin");
  add_column(true, Column::end, "end");
  add_column(settings.has_all_ends, Column::all_ends, "ends");
  add_column(settings.has_path, Column::cigar, "cigar");
  if (!text_.empty()) text_.back() = '\n';
}

void Output::write(const Row& row) {
  if (first_unwritten_.empty()) first_unwritten_ = row.query.name;
  if (settings_.format == Format::tsv) {
    for (const Column column : columns_) add(column, row);
    text_.back() = '\n';
  } else if (row.value) {
    add_paf(row, true);
  }
  if (text_.size() >= flushed_bytes) flush();
}

void Output::write_early(const Row& row) {
  if (settings_.format != Format::paf) return write(row);
  const std::size_t before = text_.size();
  add_paf(row, false);
  early_rows_.add(std::string_view(text_).substr(before));
  text_.resize(before);
}

void Output::release(Index target_length) {
  early_rows_.drain([&](std::string_view line) {
    if (first_unwritten_.empty()) first_unwritten_ = line.substr(0, line.find('\t'));
    const std::size_t mark = line.find(length_mark);
    text_ += line.substr(0, mark);
    add(target_length);
    (text_ += line.substr(mark + 1)) += '\n';
    if (text_.size() >= flushed_bytes) flush();
  });
}

void Output::add(std::optional<Index> number) {
  char digits[24] = {'*'};
  text_.append(digits, number ? std::to_chars(digits, std::end(digits), *number).ptr : digits + 1) += '\t';
}

void Output::add(Column column, const Row& row) {
  const auto add_word = [&](std::string_view word) { (text_ += word.empty() ? "*" : word) += '\t'; };
  switch (column) {
    case Column::query:
      return add_word(row.query.name);
    case Column::target:
      return add_word(row.target.name);
    case Column::value:
      return add(row.value);
    case Column::strand:
      return add_word({&row.strand, 1});
    case Column::query_begin:
      return add(row.query.begin);
    case Column::query_end:
      return add(row.query.end);
    case Column::begin:
      return add(row.target.begin);
    case Column::end:
      return add(row.target.end);
    case Column::all_ends:
      if (row.all_ends.empty()) add_word("");
      for (const Index end : row.all_ends) (text_ += std::to_string(end)) += ',';
      text_.back() = '\t';
      return;
    case Column::cigar:
      return add_word(row.cigar);
  }
}

void Output::add_paf(const Row& row, bool has_target_length) {
  Index matches = 0;
  Index steps = 0;
  const char* const end = row.cigar.data() + row.cigar.size();
  for (const char* place = row.cigar.data(); place < end; ++place) {
    Index length = 0;
    place = std::from_chars(place, end, length).ptr;
    steps += length;
    matches += *place == '=' ? length : 0;
  }
  add(Column::query, row);
  add(row.query.length);
  for (const Column column : {Column::query_begin, Column::query_end, Column::strand, Column::target}) add(column, row);
  if (has_target_length) {
    add(row.target.length);
  } else {
    text_ += length_mark;
  }
  for (const Column column : {Column::begin, Column::end}) add(column, row);
  constexpr Index unknown_quality = 255;
  for (const Index number : {matches, steps, unknown_quality}) add(number);
  text_ += "NM:i:";
  add(steps - matches);
  if (settings_.is_scored() || settings_.costs) {
    text_ += settings_.costs ? "wd:i:" : "AS:i:";
    add(row.value);
  }
  text_ += "cg:Z:" + row.cigar + '\n';
}

void Output::count(const specwave::Report& report, Index letters) {
  report_ = specwave::Report(report).after(report_);
  progress_.add(letters);
}

void Output::finish() {
  progress_.stop();
  flush();
  if (settings_.has_report) std::cerr << report_ << '\n';
}

void Output::flush() {
  const auto hidden = progress_.hide();
  if (std::fwrite(text_.data(), 1, text_.size(), stdout) != text_.size() || std::fflush(stdout) != 0) {
    const std::string cause = errno_message();
    throw Error("standard output" + (first_unwritten_.empty() ? "" : ", from query " + first_unwritten_ + " on") +
                ": " + cause);
  }
  text_.clear();
  first_unwritten_.clear();
}

}  // namespace cli
