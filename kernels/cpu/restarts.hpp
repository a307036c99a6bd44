// Takes lanes through short series of unequal length. Some lane ends one at nearly every row, so rather than stop, each
// row chooses between the lane's state and its next start.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/kernel.hpp>
#include <specwave/kernels/cpu/lanes.hpp>
#include <specwave/kernels/cpu/memory.hpp>
#include <specwave/kernels/loop.hpp>
#include <specwave/kernels/series.hpp>
#include <specwave/kernels/tuning.hpp>

#include <algorithm>
#include <cstdint>
#include <type_traits>

namespace specwave::detail::cpu {

template <class Loop, int kLanes, int kRows>
class Restarts {
  using State = typename Loop::State;

 public:
  Restarts(const Loop& loop, const Stretch& stretch, const Cursor* cursors)
      : segments_(loop.segments), stretch_(stretch) {
    for (int lane = 0; lane < kLanes; ++lane) {
      next_marked_[lane] = next_started_[lane] = next_stored_[lane] = cursors[lane].series.index;
      bits_[lane] = 1U << lane;
      starts_[0].set(lane, segments_.start(cursors[lane].series));
    }
    std::fill(starts_ + 1, starts_ + kRows, starts_[0]);
  }

  template <class RunPiece>
  SPECWAVE_INLINE void run_tile(Index tile_row, int rows, auto& /*body*/, auto& /*reader*/, const RunPiece& run_piece) {
    first_mark_ = tile_row % marked_rows;
    if (first_mark_ == 0) mark(tile_row, std::min(marked_rows, stretch_.rows - tile_row));
    if (const States<State> starts = segments_.starts; starts.column.stride != 0) {
      const Index last = segments_.batch.count - 1;
      for_each_end(next_started_, tile_row, rows, [&](int lane, Index series, Index row) SPECWAVE_INLINE_LAMBDA {
        starts_[row].set(lane, starts.load(std::min(series + 1, last)));
      });
    }
    run_piece(0, rows, *this);
    if (const States<State> ends = segments_.ends; stretch_.store && ends.column) {
      const Column<const Index> offsets = segments_.batch.offsets;
      for_each_end(next_stored_, tile_row, rows, [&](int lane, Index series, Index row) SPECWAVE_INLINE_LAMBDA {
        if (offsets[series] != offsets[series + 1]) ends.store(series, ends_[row].get(lane));
      });
    }
  }

  SPECWAVE_INLINE void after_row(int row, int lane, State& state) {
    ends_[row].set(lane, state);
    const State start = starts_[row].get(lane);
    if ((marks_[first_mark_ + row] & bits_[lane]) != 0) state = start;
  }

 private:
  static constexpr Index marked_rows = Index{kRows} * tuning::cpu::marked_tiles;
  static constexpr Index at_once = cache_line_bytes / sizeof(Index);
  static_assert(kLanes <= 32);

  SPECWAVE_INLINE void mark(Index first, Index rows) {
    std::fill_n(marks_, rows, 0);
    for_each_end(next_marked_, first, rows,
                 [&](int lane, Index /*series*/, Index row) SPECWAVE_INLINE_LAMBDA { marks_[row] |= 1U << lane; });
  }

  /// Calls `visit(lane, series, row)` for each series from `next[lane]` on that ends with one of these rows of the
  /// stretch, counted from `first`. Empty series end with the row before them.
  template <class Visit>
  SPECWAVE_INLINE void for_each_end(Index* next, Index first, Index rows, const Visit& visit) const {
    const Batch batch = segments_.batch;
    const auto walk = [&](auto stride) SPECWAVE_INLINE_LAMBDA {
      for (int lane = 0; lane < kLanes; ++lane) {
        const Index origin = batch.first_offset + stride * (stretch_.first_rows[lane] + first + 1);
        const auto row_of = [&](Index series) SPECWAVE_INLINE_LAMBDA {
          return stride * (batch.offsets.data[stride * (series + 1)] - origin);
        };
        Index series = next[lane];
        // Loads come before stores, which under some processors' guards against speculation they could not pass.
        for (; series + at_once <= batch.count && row_of(series + at_once - 1) < rows; series += at_once) {
          prefetch(&batch.offsets[std::min(series + tuning::cpu::prefetched_offsets, batch.count)]);
          Index ends[at_once];
          SPECWAVE_UNROLL
          for (Index i = 0; i < at_once; ++i) ends[i] = row_of(series + i);
          SPECWAVE_UNROLL
          for (Index i = 0; i < at_once; ++i) visit(lane, series + i, ends[i]);
        }
        for (; series < batch.count && row_of(series) < rows; ++series) visit(lane, series, row_of(series));
        next[lane] = series;
      }
    };
    batch.offsets.stride > 0 ? walk(std::integral_constant<Index, 1>{}) : walk(std::integral_constant<Index, -1>{});
  }

  alignas(64) Lanes<State, kLanes> starts_[kRows];
  alignas(64) Lanes<State, kLanes> ends_[kRows];
  alignas(64) std::uint32_t bits_[kLanes];
  alignas(64) std::uint32_t marks_[marked_rows];  ///< the lanes whose series end with each row
  Index first_mark_ = 0;                          ///< of this tile
  Index next_marked_[kLanes];
  Index next_started_[kLanes];
  Index next_stored_[kLanes];
  const ManySeries<State>& segments_;
  const Stretch& stretch_;
};

}  // namespace specwave::detail::cpu
