// Lays out a strip's inputs so that those of one step lie side by side.
//
// A step is an anti-diagonal, on which row i of the strip meets its column d - i; or for stripes, a column for each
// lane. Both kinds `begin` a strip, `prepare` a chunk of steps for the slots from `first` to `last`, and `compute` a
// lane of a group of slots at a step's `place`. Rows and columns beyond the strip repeat its nearest.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/instruction_set.hpp>
#include <specwave/kernels/cpu/lanes.hpp>
#include <specwave/kernels/cpu/transpose.hpp>
#include <specwave/kernels/wavefront/sweep.hpp>
#include <specwave/kernels/wavefront/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace specwave::detail::cpu {

/// Cells that are computed together: g++ gives all values in a loop vectors of one size, and the narrowest fill one.
template <class Sweep>
constexpr int diagonal_lanes = [] {
  const std::size_t narrowest =
      std::min({Leaves<typename Sweep::Cell>::common_size, Leaves<typename Sweep::RowInput>::common_size,
                Leaves<typename Sweep::ColumnInput>::common_size});
  return narrowest >= 4 ? 16 : (narrowest == 2 ? 32 : 64);
}();

/// The columns that a run of diagonals meets in `rows` rows, from the one where the first of them leaves the strip.
struct ColumnWindow {
  static constexpr int diagonals = tuning::wave::cpu_diagonals_per_window;

  int rows;
  int all_diagonals;

  int size(int diagonal) const {
    return rows + round_up(std::min(int{diagonals}, all_diagonals - diagonal), tuning::wave::cpu_diagonals_per_chunk);
  }

  template <class Strip>
  int column(const Strip& strip, int diagonal, int place) const {
    return std::clamp(strip.first_column() + diagonal - rows + place, strip.first_column(), strip.last_column());
  }

  /// Of row 0.
  int place(int diagonal) const { return (diagonal & (diagonals - 1)) + rows; }
};

/// A row of the strip, and by how many steps it follows the first.
struct RowAt {
  int row;
  int lag;
};

template <class Sweep, int kRows>
class PairedInputs {
 public:
  using Strip = wave::Strip<Sweep>;

  SPECWAVE_INLINE void begin(InstructionSet /*set*/, const Strip& strip, int slots, const auto& /*row_at*/) {
    for (int i = 0; i < slots; ++i) rows_.set(i, strip.row_input(std::min(strip.top + 1 + i, strip.bottom)));
  }

  SPECWAVE_INLINE void prepare(const Strip& strip, const ColumnWindow& window, int diagonal, int /*first*/,
                               int /*last*/) {
    if (diagonal % ColumnWindow::diagonals != 0) return;
    for (int place = window.size(diagonal); place-- > 0;)
      reversed_columns_.set(room - 1 - place, strip.column_input(window.column(strip, diagonal, place)));
  }

  SPECWAVE_INLINE static Index place(const ColumnWindow& window, int diagonal) {
    return room - 1 - window.place(diagonal);
  }

  SPECWAVE_INLINE auto compute(const auto& recurrence, Index place, Index group, int lane, const auto&... cells) const {
    return recurrence(cells..., rows_.get(group + lane), reversed_columns_.get(place + group + lane));
  }

 private:
  static constexpr int room = kRows + ColumnWindow::diagonals;

  alignas(64) Lanes<typename Sweep::RowInput, kRows> rows_;
  alignas(64) Lanes<typename Sweep::ColumnInput, room> reversed_columns_;
};

/// SIMD units cannot look up a table of this size. But a row's scores are a run in its letter's *profile*, the scores
/// of that letter against all columns, and transposing such runs gives a diagonal's.
template <class Sweep, int kRows>
class ScoredInputs {
 public:
  using Strip = wave::Strip<Sweep>;

  /// The lanes of all groups have `slots` rows together, and `row_at(slot)` says which.
  SPECWAVE_INLINE void begin(InstructionSet set, const Strip& strip, int slots, const auto& row_at) {
    to_tile_ = transposer(set, 1).to_tile;
    for (int slot = 0; slot < round_up(slots, block); ++slot) {
      const RowAt at = row_at(std::min(slot, slots - 1));
      runs_[slot] = code(strip, strip.row_input(std::min(strip.top + 1 + at.row, strip.bottom))) * pitch - at.lag;
    }
  }

  SPECWAVE_INLINE void prepare(const Strip& strip, const ColumnWindow& window, int diagonal, int first, int last) {
    if (diagonal % ColumnWindow::diagonals == 0) make_profiles(strip, window, diagonal);
    for (int slot = first / block * block; slot <= last; slot += block) {
      to_tile_(profiles_ + window.place(diagonal), {runs_ + slot, block, chunk, Ahead::nothing, 1, false},
               reinterpret_cast<std::byte*>(scores_ + slot * chunk));
    }
  }

  SPECWAVE_INLINE static Index place(const ColumnWindow& /*window*/, int diagonal) {
    return (diagonal & (chunk - 1)) * block;
  }

  SPECWAVE_INLINE auto compute(const auto& recurrence, Index place, Index group, int lane, const auto&... cells) const {
    // With one index into the array, g++ would lose track of what it reads, and keep cells of bytes in memory.
    const std::int8_t* const scores = scores_ + (group & -block) * chunk + (group & (block - 1)) + place;
    return recurrence(cells..., scores[lane]);
  }

 private:
  static constexpr int letters = LetterTable::max_letters;
  static constexpr int chunk = tuning::wave::cpu_diagonals_per_chunk;
  static constexpr int block = 64;  ///< rows that are transposed together
  static constexpr std::ptrdiff_t pitch = kRows + ColumnWindow::diagonals + 64;

  SPECWAVE_INLINE static int code(const Strip& strip, auto letter) {
    return strip.work.table->code(static_cast<unsigned char>(letter));
  }

  /// They are the transpose of the columns' own scores.
  SPECWAVE_INLINE void make_profiles(const Strip& strip, const ColumnWindow& window, int diagonal) {
    for (int place = 0; place < window.size(diagonal); place += block) {
      std::ptrdiff_t runs[block];
      for (int i = 0; i < block; ++i)
        runs[i] = code(strip, strip.column_input(window.column(strip, diagonal, place + i))) * letters;
      alignas(64) std::byte tile[letters][block];
      to_tile_(reinterpret_cast<const std::byte*>(strip.work.table->by_column()),
               {runs, block, letters, Ahead::nothing, 1, false}, &tile[0][0]);
      for (int letter = 0; letter < letters; ++letter)
        std::memcpy(profiles_ + letter * pitch + place, tile[letter], block);
    }
  }

  alignas(64) std::int8_t scores_[kRows * chunk];
  alignas(64) std::byte profiles_[letters * pitch];
  std::ptrdiff_t runs_[kRows];
  decltype(Transposer::to_tile) to_tile_;
};

}  // namespace specwave::detail::cpu
