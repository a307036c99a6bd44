// Runs jobs that are written for a team of threads; see wavefront/walk.hpp. On the GPU a team is a warp.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cuda/device.hpp>
#include <specwave/kernels/cuda/warp.cuh>

#include <cstddef>

namespace specwave::detail::gpu {

struct Team {
  static constexpr int threads = warp_size;
  std::byte* memory;

  __device__ static int rank() { return this_lane(); }
  __device__ static void sync() { __syncwarp(); }
  __device__ static bool all(bool condition) { return !any_lane(!condition); }
};

template <class Job>
struct TeamLaunch {
  Job job;
  Index count;
  std::size_t memory_bytes;
};

template <class Job>
__global__ void team_kernel(const __grid_constant__ TeamLaunch<Job> launch) {
  extern __shared__ __align__(64) std::byte team_memory[];
  const unsigned warp = threadIdx.x / warp_size;
  const Index item = Index{blockIdx.x} * (blockDim.x / warp_size) + warp;
  if (item < launch.count) launch.job(item, Team{team_memory + warp * launch.memory_bytes});
}

/// Queues `job(item, team)` for the items below `count`.
template <class Job>
void for_each_team(Device& device, Index count, std::size_t memory_bytes, const Job& job) {
  if (count == 0) return;
  const auto* kernel = reinterpret_cast<const void*>(team_kernel<Job>);
  const int warps = device.residency(kernel, memory_bytes).warps_per_thread_block;
  TeamLaunch<Job> launch{job, count, memory_bytes};
  device.launch(kernel, &launch, {static_cast<int>(ceil_div<Index>(count, warps)), warps, memory_bytes, false});
}

}  // namespace specwave::detail::gpu
