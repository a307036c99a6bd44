// Independent items of work on a back end's processor, for what lies around a solve.
#pragma once

#include <specwave/engine/cpu.hpp>
#include <specwave/engine/cuda.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/instruction_set.hpp>
#include <specwave/kernels/cpu/items.hpp>
#include <specwave/kernels/cpu/teams.hpp>
#include <specwave/kernels/simd.hpp>

#ifdef __CUDACC__
#include <specwave/kernels/cuda/items.cuh>
#endif

#include <algorithm>
#include <cstddef>
#include <functional>

namespace specwave {

/// Calls `job(item, scratch)` for the items below `count`, in any order and from any threads, and gives the bitwise
/// or of the unsigned flags that the calls return. `scratch` is a `std::byte*` to `cost.scratch_bytes` uninitialised
/// bytes. Items start roughly in order, so the longest should come first.
template <class Job>
ItemsRun for_each(Cpu& backend, Index count, const ItemCost& cost, const Job& job) {
  const auto run = [&](Index first, Index end, std::byte* scratch) {
    unsigned flags = 0;
    detail::cpu::run_scalar(backend.instruction_set(), [&]() SPECWAVE_INLINE_LAMBDA {
      const Job own = job;  // NOLINT(performance-unnecessary-copy-initialization): no store can change a copy
      unsigned own_flags = 0;
      for (Index item = first; item < end; ++item) own_flags |= own(item, scratch);
      flags = own_flags;
    });
    return flags;
  };
  return detail::cpu::run_items(count, 1, cost, backend.threads(), backend.scratch(0), std::ref(run));
}

/// The same for a job that takes one item in each 32-bit SIMD lane, with `Simd` values. It is called as
/// `job(first, end, scratch, LaneCount<n>)` for up to n items, with scratch memory for n. On the GPU, n is 1.
template <class Job>
ItemsRun for_each_group(Cpu& backend, Index count, const ItemCost& cost, const Job& job) {
  const auto run = [&](Index first, Index end, std::byte* scratch) {
    unsigned flags = 0;
    detail::cpu::run_with_vector_bytes(backend.instruction_set(), [&](auto bytes) SPECWAVE_INLINE_LAMBDA {
      constexpr int lanes = decltype(bytes)::value / 4;
      const Job own = job;  // NOLINT(performance-unnecessary-copy-initialization): no store can change a copy
      unsigned own_flags = 0;
      for (Index item = first; item < end; item += lanes)
        own_flags |= own(item, std::min(item + lanes, end), scratch, LaneCount<lanes>{});
      flags = own_flags;
    });
    return flags;
  };
  return detail::cpu::run_items(count, detail::cpu::vector_bytes(backend.instruction_set()) / 4, cost,
                                backend.threads(), backend.scratch(0), std::ref(run));
}

/// The same for a job whose item a team shares: a warp on the GPU, and one thread on the CPU. Each of its
/// `team.threads` calls `job(item, team)`, and has `team.rank()`, the barrier `team.sync()` and the scratch
/// `team.memory`.
template <class Job>
ItemsRun for_each_team(Cpu& backend, Index count, const ItemCost& cost, const Job& job) {
  return for_each(backend, count, cost,
                  [job](Index item, std::byte* scratch) { return job(item, detail::cpu::Team{scratch}); });
}

#ifdef __CUDACC__
/// The job is copied to the device. Unless `cost.returns_flags`, the call gives none, and returns once the work is
/// queued.
template <class Job>
ItemsRun for_each(Cuda& backend, Index count, const ItemCost& cost, const Job& job) {
  return detail::gpu::run_items<detail::gpu::Takes::items>(backend.device(), count, cost, job);
}

template <class Job>
ItemsRun for_each_group(Cuda& backend, Index count, const ItemCost& cost, const Job& job) {
  return detail::gpu::run_items<detail::gpu::Takes::groups>(backend.device(), count, cost, job);
}

template <class Job>
ItemsRun for_each_team(Cuda& backend, Index count, const ItemCost& cost, const Job& job) {
  return detail::gpu::run_items<detail::gpu::Takes::teams>(backend.device(), count, cost, job);
}
#endif

}  // namespace specwave
