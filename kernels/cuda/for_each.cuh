// Small kernels around a solve, with one thread for each item.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cuda/device.hpp>
#include <specwave/kernels/tuning.hpp>

#include <cub/block/block_reduce.cuh>
#include <cuda/atomic>

#include <algorithm>

namespace specwave::detail::gpu {

constexpr int item_threads = tuning::gpu::warps_per_thread_block * warp_size;

template <class Visit>
struct ForEach {
  Index count;
  Visit visit;

  __device__ void run() const {
    for (Index item = Index{blockIdx.x} * blockDim.x + threadIdx.x; item < count; item += Index{gridDim.x} * blockDim.x)
      visit(item);
  }
};

/// Raises `*result` to the largest `measure(item)`.
template <class Value, class Measure>
struct MaxOf {
  Index count;
  Measure measure;
  Value* result;

  __device__ void run() const {
    using Reduce = cub::BlockReduce<Value, item_threads>;
    __shared__ typename Reduce::TempStorage storage;
    Value most{};
    const auto take = [&](Index item) { most = std::max(most, measure(item)); };
    ForEach<decltype(take)>{count, take}.run();
    most = Reduce(storage).Reduce(most, [](Value a, Value b) { return std::max(a, b); });
    if (threadIdx.x == 0) {
      ::cuda::atomic_ref<Value, ::cuda::thread_scope_device>(*result).fetch_max(most, ::cuda::memory_order_relaxed);
    }
  }
};

template <class Job>
__global__ void __launch_bounds__(item_threads) job_kernel(const __grid_constant__ Job job) {
  job.run();
}

/// Queues a ForEach or a MaxOf, which needs all of a thread block's `warps`.
template <class Job>
void launch_job(Device& device, Job job, int warps = tuning::gpu::warps_per_thread_block) {
  if (job.count == 0) return;
  const Index thread_blocks =
      std::min<Index>(ceil_div<Index>(job.count, warps * warp_size),
                      Index{tuning::gpu::job_blocks_per_multiprocessor} * device.multiprocessors());
  device.launch(reinterpret_cast<const void*>(job_kernel<Job>), &job,
                {static_cast<int>(thread_blocks), warps, 0, false});
}

/// A few items are spread over many multiprocessors, each of which takes scattered loads one at a time.
template <class Visit>
void launch_for_each(Device& device, Index count, const Visit& visit) {
  const Index warps = ceil_div(count, Index{warp_size} * device.multiprocessors());
  launch_job(device, ForEach<Visit>{count, visit},
             static_cast<int>(std::min<Index>(warps, tuning::gpu::warps_per_thread_block)));
}

}  // namespace specwave::detail::gpu
