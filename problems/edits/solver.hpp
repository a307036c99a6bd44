// Gives each task to the kernel that suits it: lanes for many, a wavefront for a long one, diagonals for a near one.
#pragma once

#include <specwave/problems/edits/kernels.hpp>
#include <specwave/problems/edits/packed.hpp>
#include <specwave/problems/edits/task.hpp>

#include <array>
#include <cstddef>
#include <span>

namespace specwave::detail::edits {

/// Part of a task's last row.
struct LastRow {
  Outcome outcome;  ///< a wavefront's may begin before column 0
  const Deltas* words;

  /// Calls `visit(column, distance)` where that is at most `most`.
  template <class Visit>
  void for_each_within(int most, const Visit& visit) const {
    const auto [first, last] = outcome.columns;
    int value = outcome.value;
    if (first >= 0 && value <= most) visit(first, value);
    for (int column = first; column < last; column += word_letters) {
      follow(value, words[(column - first) / word_letters], std::min(last - column, word_letters), most,
             [&](int passed, int found) {
               if (column + passed >= 0) visit(column + passed, found);
             });
    }
  }
};

struct LastRows {
  Buffer<Deltas> words;
  Buffer<LastRow> rows;
};

class Solver {
 public:
  Solver(Kernels& given, const std::array<Extent, 2>& letters, problems::Matching matching)
      : kernels(given), sides(given, letters, matching) {}

  /// Writes each pair's distance, and its columns unless those are empty.
  void measure(const PairList& pairs, Want want, std::span<int> values, std::span<Columns> columns);

  Buffer<Outcome> measure(std::span<const Task> tasks, Mode mode, Want want);

  /// Each task has rows, and a path within its `most`. Its row is exact where that path or one like it crosses.
  /// It sets their `expected` and `first_kept`.
  LastRows last_rows(std::span<Task> tasks, Mode mode);

  /// The same in lanes, whatever their size.
  void run_in_lanes(std::span<const Task> tasks, Mode mode, Want want, std::span<Outcome> outcomes,
                    std::span<Deltas> kept);

  Kernels& kernels;
  Sides sides;

 private:
  Buffer<Outcome> run(std::span<const Task> tasks, Mode mode, Want want, std::span<Deltas> kept);
  void launch_lanes(LaneWork work, Index count, Index most_rows, double nanoseconds, std::span<int> values,
                    std::span<Columns> columns);
  void measure_around_pieces(const PairList& pairs, Want want, std::span<int> values, std::span<Columns> columns);
  bool are_faster_alone(std::span<const Task> tasks, Mode mode);
  bool suits_lanes_as_listed(const PairList& pairs) const;
  bool needs_wavefront(double nanoseconds, double all_nanoseconds) const;
  double lane_nanoseconds(const Task& task, Mode mode) const;
};

}  // namespace specwave::detail::edits
