// Global distance and path of near pairs, by the furthest row that so many edits reach on each diagonal (Ukkonen 1985).
// It takes time for the distance squared.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/problems/edits/matcher.hpp>
#include <specwave/problems/edits/part.hpp>
#include <specwave/problems/edits/task.hpp>
#include <specwave/problems/edits/tuning.hpp>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

namespace specwave::detail::edits {

/// Beside a row's diagonals lie so many that are reached nowhere.
constexpr int unreached_diagonals = 2;

/// Room for the diagonals of one number of edits.
SPECWAVE_FN inline Index diagonals_pitch(int skew, int most) {
  return Index{most} - std::abs(skew) + 1 + Index{2} * unreached_diagonals;
}

template <class Matcher>
class Furthest {
 public:
  /// `memory` has room for two rows of `diagonals_pitch`, or if it `keeps_all`, for `most` + 1.
  SPECWAVE_FN SPECWAVE_INLINE Furthest(const TextPair& texts, const Part& part, int most, bool keeps_all,
                                       std::byte* memory)
      : matcher_(texts, part),
        rows_(part.rows),
        columns_(part.columns),
        most_(most),
        kept_mask_(keeps_all ? -1 : 1),
        memory_(reinterpret_cast<int*>(memory)) {}

  /// Goes on to `edits` edits, from 0 up, and returns whether they reach the end.
  SPECWAVE_FN SPECWAVE_INLINE bool advance(int edits) {
    const int first = low(edits);
    const int last = high(edits);
    int* const reached = row_of(edits);
    if (edits == 0) {
      reached[0] = matcher_.slide(0, 0);
    } else {
      matcher_.slide_all(first, last, row_of(edits - 1), reached);
    }
    for (int i = 1; i <= unreached_diagonals; ++i) reached[first - i] = reached[last + i] = nowhere;
    Matcher::sync();
    const int skew = columns_ - rows_;
    return first <= skew && skew <= last && reached[skew] == rows_;
  }

  /// The share of both sequences that the best diagonal has passed.
  SPECWAVE_FN SPECWAVE_INLINE float progress(int edits) const {
    const int* const reached = row_of(edits);
    int letters = 1;
    for (int diagonal = low(edits); diagonal <= high(edits); ++diagonal)
      letters = std::max(letters, 2 * reached[diagonal] + diagonal);
    return static_cast<float>(letters) / static_cast<float>(rows_ + columns_);
  }

  /// Once `most` edits have reached the end. From there back it takes matches, then a substitution, then an insertion.
  SPECWAVE_FN SPECWAVE_INLINE void trace(int first_row, Edit* path) const {
    int row = rows_;
    int diagonal = columns_ - rows_;
    for (int edits = most_; edits-- > 0;) {
      const int* const before = row_of(edits);
      row = std::min(row, after_edit(before, diagonal));
      Edit::Kind kind = Edit::Kind::deletion;
      if (row > 0 && row + diagonal > 0 && before[diagonal] >= row - 1) {
        kind = Edit::Kind::substitution;
      } else if (row > 0 && before[diagonal + 1] >= row - 1) {
        kind = Edit::Kind::insertion;
      }
      row -= kind == Edit::Kind::deletion ? 0 : 1;
      diagonal += kind == Edit::Kind::insertion ? 1 : (kind == Edit::Kind::deletion ? -1 : 0);
      path[edits] = Edit(kind, first_row + row);
    }
  }

 private:
  static constexpr int nowhere = INT_MIN / 2;

  /// The diagonals from which the rest of `most` edits can reach the end.
  SPECWAVE_FN SPECWAVE_INLINE int low(int edits) const {
    // As a maximum of three it would meet the fault of ptxas that docs/exact.md describes.
    return -std::min({edits, rows_, rows_ - columns_ + (most_ - edits)});
  }
  SPECWAVE_FN SPECWAVE_INLINE int high(int edits) const {
    return std::min({edits, columns_, columns_ - rows_ + (most_ - edits)});
  }

  /// It is indexed by diagonal.
  SPECWAVE_FN SPECWAVE_INLINE int* row_of(int edits) const {
    const std::uintptr_t bytes =
        static_cast<std::uintptr_t>((edits & kept_mask_) * diagonals_pitch(columns_ - rows_, most_) +
                                    unreached_diagonals - low(edits)) *
        sizeof(int);
    // As an integer, since diagonal 0 may lie outside the memory.
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(memory_) + bytes;
    return reinterpret_cast<int*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

  Matcher matcher_;
  int rows_;
  int columns_;
  int most_;
  int kept_mask_;
  int* memory_;
};

/// Writes the distance of each pair that is near, and for the others `far` less an estimate, which may be 0.
struct MeasureNear {
  static constexpr bool takes_groups = false;
  static constexpr int far = over_limit - 1;
  TextPair texts;
  PairList pairs;
  int* values;
  int second_reach = 0;  ///< an estimate up to so many times `most_edits` gets a try of its own

  SPECWAVE_FN static int most_edits(const Task& task) {
    const auto letters = static_cast<float>(Index{task.rows} + task.columns);
    return std::min(static_cast<int>(tuning::edits::near_edits_per_root * std::sqrt(letters)),
                    int{tuning::edits::most_near_edits});
  }

  std::size_t scratch_bytes(const Task& longest) const {
    return 2 * sizeof(int) *
           static_cast<std::size_t>(diagonals_pitch(0, std::max(second_reach, 1) * most_edits(longest)));
  }

  /// Flags a pair that is far.
  template <class Matcher = ByteMatcher>
  SPECWAVE_FN SPECWAVE_INLINE unsigned operator()(Index pair, std::byte* scratch) const {
    const Task task = pairs[pair];
    const int first = most_edits(task);
    int value = 0;
    for (int most = first;; most = far - value) {
      value = measure<Matcher>(task, std::min(task.most, most), scratch);
      const int estimate = far - value;  // which stops at the task's limit
      if (most > first || estimate <= first || estimate > second_reach * first || estimate == task.most) break;
    }
    return (values[pair] = value) <= far ? 1 : 0;
  }

 private:
  template <class Matcher>
  SPECWAVE_FN SPECWAVE_INLINE int measure(const Task& task, int most, std::byte* scratch) const {
    if (std::abs(task.skew) > task.most) return over_limit;
    if (std::abs(task.skew) > most) return far;
    Furthest<Matcher> furthest(texts, {task.query, task.target, task.rows, task.columns}, most, false, scratch);
    for (int edits = 0;; ++edits) {
      if (furthest.advance(edits)) return edits;
      if (edits == task.most) return over_limit;
      if (edits < most && (edits % tuning::edits::edits_per_look != 0 || most == task.most || edits < most / 4))
        continue;
      const float estimate = static_cast<float>(edits) / furthest.progress(edits);
      if (edits == most || estimate > tuning::edits::hopeless_pace * static_cast<float>(most))
        return far -
               static_cast<int>(std::min(tuning::edits::estimate_margin * estimate, static_cast<float>(task.most)));
    }
  }
};

/// Writes the edits of each part.
struct TraceParts {
  static constexpr bool takes_groups = false;
  TextPair texts;
  const Part* parts;
  Edit* edits;

  /// Such a part's path is plain, however long it is.
  SPECWAVE_FN static bool is_thin(const Part& part) {
    return part.distance <= 0 || part.rows <= 1 || part.columns == 0;
  }

  SPECWAVE_FN static Index cells(const Part& part) {
    return is_thin(part) ? 0 : (Index{part.distance} + 1) * diagonals_pitch(part.columns - part.rows, part.distance);
  }

  template <class Matcher = ByteMatcher>
  SPECWAVE_FN SPECWAVE_INLINE unsigned operator()(Index item, std::byte* scratch) const {
    const Part part = parts[item];
    if (is_thin(part)) {
      if (part.distance > 0 && Matcher::leads()) trace_thin(Matcher(texts, part), part, edits + part.first_edit);
      return 0;
    }
    Furthest<Matcher> furthest(texts, part, part.distance, true, scratch);
    for (int count = 0; count < part.distance; ++count) furthest.advance(count);
    if (Matcher::leads()) furthest.trace(part.first_row, edits + part.first_edit);
    return 0;
  }

 private:
  /// A single row goes with the last column that it matches, or else with the very last.
  SPECWAVE_FN SPECWAVE_INLINE static void trace_thin(const auto& matcher, const Part& part, Edit* path) {
    for (int row = 0; row < part.rows && part.columns == 0; ++row)
      *path++ = Edit(Edit::Kind::insertion, part.first_row + row);
    int paired = part.columns - part.rows;
    const bool has_match = part.distance < part.columns;
    while (has_match && matcher.slide(0, paired) == 0) --paired;
    for (int column = 0; column < part.columns; ++column) {
      if (column != paired) {
        *path++ = Edit(Edit::Kind::deletion, part.first_row + (column > paired ? 1 : 0));
      } else if (!has_match) {
        *path++ = Edit(Edit::Kind::substitution, part.first_row);
      }
    }
  }
};

struct TraceInTeams {
  TraceParts parts;

  template <class Team>
  SPECWAVE_FN SPECWAVE_INLINE unsigned operator()(Index item, const Team& team) const {
    return parts.operator()<PlaneMatcher<Team>>(item, team.memory);
  }
};

}  // namespace specwave::detail::edits
