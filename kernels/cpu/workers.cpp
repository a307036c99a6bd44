#include <specwave/kernels/cpu/workers.hpp>

#include <specwave/kernels/tuning.hpp>

#include <sys/resource.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/partitioner.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <climits>
#include <cstddef>

namespace specwave::detail::cpu {
namespace {

/// TBB ends the process if it cannot start a worker, so under `ulimit -v` they may take half of the address space.
int threads_in_address_space() {
  static const int threads = [] {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit);
    return static_cast<int>(std::min<rlim_t>(1 + limit.rlim_cur / 2 / tuning::cpu::address_bytes_per_thread, INT_MAX));
  }();
  return threads;
}

}  // namespace

int available_threads(std::optional<int> most) {
  if (most == 1) return 1;
  const int in_arena = std::min(tbb::this_task_arena::max_concurrency(), threads_in_address_space());
  const std::size_t allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return static_cast<int>(std::min(static_cast<std::size_t>(std::min(in_arena, most.value_or(in_arena))), allowed));
}

void run_workers(int workers, const std::function<void(int)>& work) {
  // A context of our own carries this thread's floating-point mode, where workers would keep the arena's, and does not
  // share the caller's cancellation, which would skip blocks.
  tbb::task_group_context context(tbb::task_group_context::isolated,
                                  tbb::task_group_context::default_traits | tbb::task_group_context::fp_settings);
  // While it waits, this thread must not start a task of the caller's that might use the same back end. Nor must
  // a worker whose step uses TBB start another worker, which might wait for it.
  const auto isolated = [&](int worker) { tbb::this_task_arena::isolate([&] { work(worker); }); };
  const auto run = [&] {
    tbb::this_task_arena::isolate([&] { tbb::parallel_for(0, workers, isolated, tbb::simple_partitioner{}, context); });
  };
  if (tbb::this_task_arena::max_concurrency() <= threads_in_address_space()) return run();
  static tbb::task_arena smaller(threads_in_address_space());  // an arena starts all its workers, however few the tasks
  smaller.execute(run);
}

}  // namespace specwave::detail::cpu
