// The ends of a thread's next few series. A warp waits for every load of any of its threads, so with short, unequal
// series it would otherwise wait at nearly every row; this way all threads load together, and seldom.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cuda/warp.cuh>
#include <specwave/kernels/series.hpp>
#include <specwave/kernels/tuning.hpp>

#include <algorithm>
#include <climits>
#include <cstdint>

namespace specwave::detail::gpu {

class UpcomingSeries {
 public:
  /// The whole warp calls this together.
  __device__ SPECWAVE_INLINE void top_up(const Batch& batch, const Series& current) {
    if (!batch.offsets || !any_lane(2 * count_ < most)) return;
    SPECWAVE_UNROLL
    for (int i = 0; i < most; ++i) offsets_[i] = batch.offsets[std::min(current.index + 2 + i, batch.count)];
    count_ = most;
  }

  /// As Batch::after, for the series that was current.
  __device__ SPECWAVE_INLINE Series after(const Batch& batch, const Series& last) {
    for (Index index = last.index + 1; count_ > 0; ++index) {
      const Index end = batch.row_of(offsets_[0]);
      SPECWAVE_UNROLL
      for (int i = 1; i < most; ++i) offsets_[i - 1] = offsets_[i];
      --count_;
      if (end > last.end) return batch.series(index, last.end, end);
    }
    return batch.after(last);
  }

 private:
  static constexpr int most = tuning::gpu::upcoming_series;

  Index offsets_[most] = {};
  int count_ = 0;
};

/// The same for a thread that marks a tile's ends and never stops. It loads the next tile's as it begins this one.
class UpcomingMarks {
 public:
  /// Offsets so near to each other differ in their low words.
  __device__ static bool suit(const Batch& batch) {
    return batch.is_short_and_ragged() && batch.longest < INT_MAX / most;
  }

  __device__ SPECWAVE_INLINE void begin(const Batch& batch, Index series) {
    series_ = series;
    const auto left = static_cast<int>(std::min<Index>(batch.count - series, most));
    const Index* const offsets = &batch.offsets[series];
    const auto stride = static_cast<int>(batch.offsets.stride);
    SPECWAVE_UNROLL
    for (int i = 0; i < most; ++i) ends_[i] = static_cast<unsigned>(offsets[std::min(i + 1, left) * stride]);
  }

  /// Bit i says whether a series ends with row `first + i`, for the next `rows` rows, which are at most 64.
  __device__ SPECWAVE_INLINE std::uint64_t take(const Batch& batch, Index first, unsigned rows) {
    const auto stride = static_cast<unsigned>(batch.offsets.stride);
    const auto origin = static_cast<unsigned>(batch.first_offset) * stride + static_cast<unsigned>(first) + 1;
    std::uint64_t marks = 0;
    for (int passed = most; passed == most && series_ < batch.count;) {
      passed = 0;
      SPECWAVE_UNROLL
      for (const unsigned end : ends_) {
        const unsigned row = end * stride - origin;
        if (row >= rows) continue;
        marks |= std::uint64_t{1} << row;
        ++passed;
      }
      Index next = std::min(series_ + passed, batch.count);
      if (passed == most && ends_[0] == ends_[most - 1])  // many more may be empty
        next = last_at_most(batch.count + 1, batch.begin_of(next), [&](Index other) { return batch.begin_of(other); });
      begin(batch, next);
    }
    return marks;
  }

 private:
  static constexpr int most = tuning::gpu::marked_series;

  unsigned ends_[most] = {};
  Index series_ = 0;
};

}  // namespace specwave::detail::gpu
