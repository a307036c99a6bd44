// The ends of a thread's next few series. A warp waits for every load of any of its threads, so with short, unequal
// series it would otherwise wait at nearly every row; this way all threads load together, and seldom.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cuda/warp.cuh>
#include <specwave/kernels/series.hpp>
#include <specwave/kernels/tuning.hpp>

#include <algorithm>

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

}  // namespace specwave::detail::gpu
