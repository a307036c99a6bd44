// Runs independent items with a thread or a warp each, which has scratch memory.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cuda/device.hpp>
#include <specwave/kernels/cuda/for_each.cuh>
#include <specwave/kernels/cuda/teams.cuh>
#include <specwave/kernels/simd.hpp>
#include <specwave/kernels/tuning.hpp>

#include <cuda/atomic>

#include <algorithm>
#include <cstddef>

namespace specwave::detail::gpu {

/// How a job is called; see engine/for_each.hpp.
enum class Takes { items, groups, teams };

template <Takes>
constexpr Index threads_per_worker = 1;
template <>
inline constexpr Index threads_per_worker<Takes::teams> = Team::threads;

template <class Job, Takes kTakes>
struct TakeItems {
  Job job;
  Index count;
  Index workers;
  std::byte* scratch;
  Index scratch_bytes;
  unsigned* flags;  ///< may be null

  __device__ void operator()(Index thread) const {
    unsigned own = 0;
    const Index worker = thread / threads_per_worker<kTakes>;
    std::byte* const memory = scratch + worker * scratch_bytes;
    for (Index item = worker; item < count; item += workers) {
      if constexpr (kTakes == Takes::teams) {
        own |= job(item, Team{memory});
        Team::sync();
      } else if constexpr (kTakes == Takes::groups) {
        own |= job(item, item + 1, memory, LaneCount<1>{});
      } else {
        own |= job(item, memory);
      }
    }
    if (own == 0 || flags == nullptr) return;
    const ::cuda::atomic_ref<unsigned, ::cuda::thread_scope_device> all(*flags);
    if ((own & ~all.load(::cuda::memory_order_relaxed)) != 0) all.fetch_or(own, ::cuda::memory_order_relaxed);
  }
};

template <Takes kTakes, class Job>
ItemsRun run_items(Device& device, Index count, const ItemCost& cost, const Job& job) {
  if (count == 0) return {};
  const Device::Scope scope(device);
  const auto bytes = static_cast<Index>(round_up(cost.scratch_bytes, sizeof(uint4)));
  const Index most_threads =
      Index{tuning::gpu::job_blocks_per_multiprocessor} * device.multiprocessors() * item_threads;
  const Index with_scratch = tuning::gpu::max_item_scratch_bytes * device.multiprocessors() / std::max(bytes, Index{1});
  const Index workers = std::min({count, most_threads / threads_per_worker<kTakes>, std::max(with_scratch, Index{1})});
  const Index threads = workers * threads_per_worker<kTakes>;
  auto* const flags = cost.returns_flags
                          ? reinterpret_cast<unsigned*>(device.reserve(Device::Area::scratch, 1, sizeof(unsigned)))
                          : nullptr;
  if (flags != nullptr) device.clear(flags, sizeof(unsigned));
  std::byte* const scratch = device.reserve(Device::Area::scratch, 0, static_cast<std::size_t>(workers * bytes));
  launch_for_each(device, threads, TakeItems<Job, kTakes>{job, count, workers, scratch, bytes, flags});
  ItemsRun all{0, threads};
  if (flags == nullptr) return all;
  device.copy(Device::Queue::work, &all.flags, flags, sizeof(all.flags));
  device.wait(Device::Queue::work);
  return all;
}

}  // namespace specwave::detail::gpu
