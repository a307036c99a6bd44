// Runs jobs that are written for a team of threads; see wavefront/walk.hpp. On the CPU a team is one thread.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/memory.hpp>
#include <specwave/kernels/cpu/workers.hpp>

#include <atomic>
#include <cstddef>
#include <functional>

namespace specwave::detail::cpu {

struct Team {
  static constexpr int threads = 1;
  std::byte* memory;

  SPECWAVE_FN static int rank() { return 0; }
  SPECWAVE_FN static void sync() {}
  SPECWAVE_FN static bool all(bool condition) { return condition; }
};

/// Calls `job(item, team)` for the items below `count`.
inline void for_each_team(Index count, int workers, std::size_t memory_bytes,
                          const std::function<void(Index, const Team&)>& job) {
  std::atomic<Index> next{0};
  const auto work = [&](int /*worker*/) {
    const Memory memory = allocate(memory_bytes, 1);
    for (Index item = next++; item < count; item = next++) job(item, Team{memory.get()});
  };
  workers == 1 || count == 1 ? work(0) : run_workers(workers, work);
}

}  // namespace specwave::detail::cpu
