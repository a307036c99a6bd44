// One grid to compute, the band that it needs, and what comes of it.
//
// A cell's diagonal is its column less its row. A path that costs at most k stays within k diagonals of where it begins
// and ends together (Ukkonen 1985). Any band gives an upper bound, which is exact if the band was wide enough for it.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/problems/edits/mode.hpp>
#include <specwave/problems/edits/tuning.hpp>
#include <specwave/problems/edits/word.hpp>

#include <algorithm>
#include <cstdlib>

namespace specwave::detail::edits {

using problems::Mode;

constexpr int strip_letters = tuning::edits::strip_words * word_letters;

/// The distance of a task that has none within its limit.
constexpr int over_limit = -1;

struct Task {
  Index query = 0;  ///< the place of its first letter, or backward, of the one after that
  Index target = 0;
  int rows = 0;  ///< it may stop before the query ends
  int columns = 0;
  int skew = 0;      ///< the diagonal on which both end
  int most = 0;      ///< the largest distance that matters
  int expected = 0;  ///< 0 if there is no telling
  bool is_backward = false;
  Index first_kept = 0;  ///< where its last row goes

  SPECWAVE_FN static Task of(Mode mode, Index query, Index rows, Index target, Index columns, Index most) {
    const Index worst = mode == Mode::global ? std::max(rows, columns) : rows;
    return {query,
            target,
            static_cast<int>(rows),
            static_cast<int>(columns),
            static_cast<int>(columns - rows),
            static_cast<int>(std::min(most, worst))};
  }

  SPECWAVE_FN Index query_at(Index row) const { return is_backward ? query - row : query + row; }
  SPECWAVE_FN Index target_at(Index column) const { return is_backward ? target - column : target + column; }

  /// What the lengths alone cost.
  SPECWAVE_FN int least(Mode mode) const { return skew < 0 || mode == Mode::global ? std::abs(skew) : 0; }

  /// The limit of a first try, which is `least_band` above what the lengths cost unless more is expected.
  SPECWAVE_FN int first_limit(Mode mode, int least_band) const {
    return mode == Mode::infix ? most : std::min(most, std::max(expected, least(mode) + least_band));
  }
  SPECWAVE_FN int first_limit_in_lane(Mode mode) const {
    if (columns <= 2 * strip_letters) return most;
    return first_limit(
        mode, tuning::edits::least_first_limit + (expected > 0 ? 0 : rows / tuning::edits::rows_per_expected_edit));
  }
};

struct Diagonals {
  int low = 0;
  int high = 0;

  SPECWAVE_FN static Diagonals for_limit(Mode mode, const Task& task, int limit) {
    return {mode == Mode::global ? (task.skew - limit) / 2 : -limit,
            mode == Mode::infix ? task.skew + limit : std::min(limit, (task.skew + limit) / 2)};
  }

  /// The columns that its last row reaches.
  SPECWAVE_FN int first_column(const Task& task) const { return std::max(task.rows + low, 0); }
  SPECWAVE_FN int last_column(const Task& task) const { return std::min(task.rows + high, task.columns); }

  /// Distances never fall along a diagonal. So if a global path through this cell would cost too much, none that is
  /// cheap enough comes to its diagonal again, or beyond.
  SPECWAVE_FN SPECWAVE_INLINE void narrow(int diagonal, int value, int skew, int limit) {
    if (diagonal > skew && diagonal - skew > limit - value) high = std::min(high, diagonal - 1);
    if (diagonal < skew && skew - diagonal > limit - value) low = std::max(low, diagonal + 1);
  }
};

/// The rows of a strip that a lane computes for an infix, away from any match. Distances there grow by half a row.
inline double rows_near(const Task& task) {
  return std::min<double>(task.rows, 2.0 * task.most + strip_letters + word_letters);
}

/// What a run wants of each task's last row.
enum class Want {
  least,     ///< the distance, and unless it is global, the first and last column that has it
  within,    ///< the same, but the first and last column that is within the limit
  last_row,  ///< the differences from the first column to the last, and the value in the first
};

struct Columns {
  int first = 0;
  int last = 0;
};

struct Outcome {
  int value = 0;
  Columns columns;

  /// Takes the distance in a column. They come in order, and with Want::within only those within the limit.
  SPECWAVE_FN SPECWAVE_INLINE void offer(Want want, int limit, int column, int found) {
    if (want == Want::within ? value > limit : found < value) columns.first = column;
    if (want == Want::within || found <= value) columns.last = column;
    value = std::min(value, found);
  }

  /// Takes a word of the last row, which begins after `column` columns with `running`.
  SPECWAVE_FN SPECWAVE_INLINE void take(Want want, int limit, int column, int& running, Deltas deltas, int count) {
    const int most = want == Want::within ? limit : std::min(limit, value);
    follow(running, deltas, count, most,
           [&](int passed, int found) SPECWAVE_INLINE_LAMBDA { offer(want, limit, column + passed, found); });
  }
};

/// A kept row begins with a whole strip.
SPECWAVE_FN inline int first_kept_column(const Task& task, const Diagonals& band) {
  return std::max(band.first_column(task) - 1, 0) / strip_letters * strip_letters;
}

/// Sequences that lie one after another, or windows of one that overlap.
struct Strings {
  Index count = 0;
  Index letters = 0;
  const Index* offsets = nullptr;  ///< unless they are `stride` apart
  Index stride = 0;                ///< or with offsets, the longest
  Index overlap = 0;

  SPECWAVE_FN Index begin(Index i) const {
    return offsets != nullptr ? offsets[i] : std::max(i * stride - overlap, Index{0});
  }
  SPECWAVE_FN Index end(Index i) const {
    return offsets != nullptr ? offsets[i + 1] : std::min((i + 1) * stride, letters);
  }
  Index longest() const { return std::min(stride + overlap, letters); }
};

struct PairList {
  Strings queries;
  Strings targets;
  bool is_all = false;  ///< each query with every target, or else with its own
  Mode mode = Mode::global;
  Index most = 0;

  SPECWAVE_FN Index count() const { return is_all ? queries.count * targets.count : queries.count; }
  SPECWAVE_FN Index query_of(Index pair) const { return is_all ? pair / targets.count : pair; }
  SPECWAVE_FN Index target_of(Index pair) const { return is_all ? pair % targets.count : pair; }

  SPECWAVE_FN Task operator[](Index pair) const {
    const Index query = query_of(pair);
    const Index target = target_of(pair);
    return Task::of(mode, queries.begin(query), queries.end(query) - queries.begin(query), targets.begin(target),
                    targets.end(target) - targets.begin(target), most);
  }
};

}  // namespace specwave::detail::edits
