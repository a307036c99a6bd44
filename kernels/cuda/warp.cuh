// Small things that the threads of a warp do together. All 32 must make each call.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cuda/device.hpp>

#include <cub/util_ptx.cuh>

namespace specwave::detail::gpu {

constexpr unsigned whole_warp = 0xffffffffU;

__device__ inline int this_lane() { return static_cast<int>(threadIdx.x) % warp_size; }

__device__ inline bool any_lane(bool condition) { return __any_sync(whole_warp, condition ? 1 : 0) != 0; }

/// A bit for each lane where `condition` holds.
__device__ inline unsigned lanes_where(bool condition) { return __ballot_sync(whole_warp, condition ? 1 : 0); }

template <class T>
__device__ SPECWAVE_INLINE T value_in_lane(const T& value, int lane) {
  return cub::ShuffleIndex<warp_size>(value, lane, whole_warp);
}

}  // namespace specwave::detail::gpu
