// Where a run of matches along a diagonal ends, on each processor.
#pragma once

#include <specwave/kernels/bits.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/simd.hpp>
#include <specwave/kernels/top_bits.hpp>
#include <specwave/problems/edits/letters.hpp>
#include <specwave/problems/edits/part.hpp>

#include <algorithm>
#include <cstdint>

namespace specwave::detail::edits {

struct TextPair {
  Text queries;
  Text targets;
  bool are_sets;
  Packed packed;  ///< for a GPU only
};

/// The row that one more edit reaches on a diagonal, from those reached on it and on its neighbours.
SPECWAVE_FN SPECWAVE_INLINE int after_edit(const int* before, Index diagonal) {
  return std::max(std::max(before[diagonal], before[diagonal + 1]) + 1, before[diagonal - 1]);
}

/// Finds runs of matches 32 letters at a time in the planes, since a GPU has no unaligned loads. The threads of a team
/// take neighbouring diagonals, and so read the same few cache lines.
template <class Team>
class PlaneMatcher {
 public:
  SPECWAVE_FN SPECWAVE_INLINE static bool leads() { return Team::rank() == 0; }
  SPECWAVE_FN SPECWAVE_INLINE static void sync() { Team::sync(); }

  SPECWAVE_FN SPECWAVE_INLINE PlaneMatcher(const TextPair& texts, const Part& part) : texts_(texts), part_(part) {}

  /// The row where the matches from `row` on end.
  SPECWAVE_FN SPECWAVE_INLINE int slide(int row, int diagonal) const {
    const auto& [queries, targets] = texts_.packed.sides;
    const int end = std::min(part_.rows, part_.columns - diagonal);
    for (; row < end; row += word_letters) {
      Bits any = 0;
      SPECWAVE_KEEP_ROLLED
      for (int plane = 0; plane < texts_.packed.plane_count; ++plane) {
        const Bits a = queries.word(plane, part_.query + row, false);
        const Bits b = targets.word(plane, part_.target + row + diagonal, false);
        any |= texts_.are_sets ? a & b : a ^ b;
      }
      if (const Bits misses = texts_.are_sets ? ~any : any; misses != 0) return std::min(row + lowest_one(misses), end);
    }
    return end;
  }

  /// Sets the rows that one edit more than `before` reaches, on the diagonals from `first` to `last`.
  SPECWAVE_FN SPECWAVE_INLINE void slide_all(int first, int last, const int* before, int* reached) const {
    for (int diagonal = first + Team::rank(); diagonal <= last; diagonal += Team::threads)
      reached[diagonal] = slide(after_edit(before, diagonal), diagonal);
  }

 private:
  const TextPair& texts_;
  Part part_;
};

#ifdef __CUDACC__
class ByteMatcher;
#else
/// Finds runs of matches 16 bytes at a time in the letters as they are, which spares packing them.
class ByteMatcher {
 public:
  static constexpr bool leads() { return true; }
  static void sync() {}

  SPECWAVE_INLINE ByteMatcher(const TextPair& texts, const Part& part)
      : shift_(texts.queries.shift),
        are_sets_(texts.are_sets),
        rows_(part.rows),
        columns_(part.columns),
        query_(texts.queries.bytes + (part.query << shift_)),
        target_(texts.targets.bytes + (part.target << shift_)),
        query_room_((texts.queries.letters - part.query) << shift_),
        target_room_((texts.targets.letters - part.target) << shift_) {}

  SPECWAVE_INLINE int slide(Index row, Index diagonal) const {
    const Index end = end_of(diagonal) << shift_;
    const Index apart = diagonal * (Index{1} << shift_);
    Index place = std::min(row << shift_, end);
    for (const Index safe_end = std::min(end, last_safe_place(apart)); place < safe_end; place += compared) {
      if (const std::uint64_t misses = misses_at(place, apart); misses != 0)
        return static_cast<int>(std::min(place + lowest_one(misses), end) >> shift_);
    }
    while (place < end &&
           (are_sets_ ? (query_[place] & target_[place + apart]) != 0 : query_[place] == target_[place + apart]))
      ++place;
    return static_cast<int>(std::min(place, end) >> shift_);
  }

  /// Most runs of plain bytes end within one comparison. The rows are found first, which vectorises.
  SPECWAVE_INLINE void slide_all(int first, int last, const int* before, int* __restrict reached) const {
    for (Index diagonal = first; diagonal <= last; ++diagonal) reached[diagonal] = after_edit(before, diagonal);
    const Index last_quick_row = shift_ == 0 && !are_sets_ ? end_of(last) - compared : -1;
    for (Index diagonal = first; diagonal <= last; ++diagonal) {
      const Index row = reached[diagonal];
      if (const std::uint64_t misses = row <= last_quick_row ? misses_at(row, diagonal) : 0; misses != 0) [[likely]] {
        reached[diagonal] = static_cast<int>(row + lowest_one(misses));
      } else {
        reached[diagonal] = slide(row, diagonal);
      }
    }
  }

 private:
  static constexpr int compared = 16;

  SPECWAVE_INLINE Index end_of(Index diagonal) const { return std::min(rows_, columns_ - diagonal); }

  /// A comparison may reach into later sequences, but not beyond them. Sets are compared one by one.
  SPECWAVE_INLINE Index last_safe_place(Index apart) const {
    return are_sets_ ? -1 : std::min(query_room_, target_room_ - apart) - compared;
  }

  SPECWAVE_INLINE std::uint64_t misses_at(Index place, Index apart) const {
    // g++ 16 would make two loads of each memcpy.
    using Unaligned __attribute__((vector_size(compared), aligned(1), may_alias)) = std::uint8_t;
    const Simd<std::uint8_t, compared> a = *reinterpret_cast<const Unaligned*>(query_ + place);
    const Simd<std::uint8_t, compared> b = *reinterpret_cast<const Unaligned*>(target_ + (place + apart));
    return top_bits(reinterpret_cast<Simd<std::uint64_t, compared / 8>>(a == b)) ^ ((1U << compared) - 1);
  }

  int shift_;
  bool are_sets_;
  Index rows_;
  Index columns_;
  const std::uint8_t* query_;
  const std::uint8_t* target_;
  Index query_room_;  ///< in bytes
  Index target_room_;
};
#endif

}  // namespace specwave::detail::edits
