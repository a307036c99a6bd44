// Runs independent items with one thread each, and scratch memory for each thread.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cuda/device.hpp>
#include <specwave/kernels/cuda/for_each.cuh>
#include <specwave/kernels/simd.hpp>
#include <specwave/kernels/tuning.hpp>

#include <cuda/atomic>

#include <algorithm>
#include <cstddef>

namespace specwave::detail::gpu {

template <class Job, bool kTakesGroups>
struct TakeItems {
  Job job;
  Index count;
  Index threads;
  std::byte* scratch;
  Index scratch_bytes;
  unsigned* flags;  ///< may be null

  __device__ void operator()(Index thread) const {
    unsigned own = 0;
    for (Index item = thread; item < count; item += threads) {
      if constexpr (kTakesGroups) {
        own |= job(item, item + 1, scratch + thread * scratch_bytes, LaneCount<1>{});
      } else {
        own |= job(item, scratch + thread * scratch_bytes);
      }
    }
    if (own == 0 || flags == nullptr) return;
    const ::cuda::atomic_ref<unsigned, ::cuda::thread_scope_device> all(*flags);
    if ((own & ~all.load(::cuda::memory_order_relaxed)) != 0) all.fetch_or(own, ::cuda::memory_order_relaxed);
  }
};

inline Index most_threads(Index scratch_bytes, Index multiprocessors) {
  namespace tuned = tuning::gpu;
  const Index each = scratch_bytes < tuned::large_item_scratch_bytes
                         ? Index{tuned::job_blocks_per_multiprocessor} * item_threads
                         : tuned::large_items_per_multiprocessor;
  return std::clamp(tuned::max_item_scratch_bytes * multiprocessors / std::max(scratch_bytes, Index{1}), Index{1},
                    each * multiprocessors);
}

template <bool kTakesGroups, class Job>
ItemsRun run_items(Device& device, Index count, const ItemCost& cost, const Job& job) {
  if (count == 0) return {};
  const Device::Scope scope(device);
  const auto bytes = static_cast<Index>(round_up(cost.scratch_bytes, sizeof(uint4)));
  const Index threads = std::min(count, most_threads(bytes, device.multiprocessors()));
  auto* const flags = cost.returns_flags
                          ? reinterpret_cast<unsigned*>(device.reserve(Device::Area::scratch, 1, sizeof(unsigned)))
                          : nullptr;
  if (flags != nullptr) device.clear(flags, sizeof(unsigned));
  std::byte* const scratch = device.reserve(Device::Area::scratch, 0, static_cast<std::size_t>(threads * bytes));
  launch_for_each(device, threads, TakeItems<Job, kTakesGroups>{job, count, threads, scratch, bytes, flags});
  ItemsRun all{0, threads};
  if (flags == nullptr) return all;
  device.copy(Device::Queue::work, &all.flags, flags, sizeof(all.flags));
  device.wait(Device::Queue::work);
  return all;
}

}  // namespace specwave::detail::gpu
