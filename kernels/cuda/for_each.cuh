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
    for (Index item = Index{blockIdx.x} * item_threads + threadIdx.x; item < count;
         item += Index{gridDim.x} * item_threads)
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

/// Queues a ForEach or a MaxOf.
template <class Job>
void launch_job(Device& device, Job job) {
  if (job.count == 0) return;
  const Index thread_blocks =
      std::min<Index>(ceil_div<Index>(job.count, item_threads),
                      Index{tuning::gpu::job_blocks_per_multiprocessor} * device.multiprocessors());
  device.launch(reinterpret_cast<const void*>(job_kernel<Job>), &job,
                {static_cast<int>(thread_blocks), tuning::gpu::warps_per_thread_block, 0, false});
}

}  // namespace specwave::detail::gpu
