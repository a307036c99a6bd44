// A whole solve as one kernel: upload, every pass of the scheduler, download.
#pragma once

#include <specwave/engine/counts.hpp>
#include <specwave/engine/guess.hpp>
#include <specwave/engine/scheduler.hpp>
#include <specwave/kernels/cuda/device_check.cuh>
#include <specwave/kernels/cuda/executor.cuh>
#include <specwave/kernels/cuda/tile.cuh>
#include <specwave/kernels/cuda/transfer.hpp>
#include <specwave/kernels/rounding.hpp>
#include <specwave/kernels/tuning.hpp>

#include <cub/util_type.cuh>
#include <cuda/atomic>
#include <cuda/std/chrono>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace specwave::detail::gpu {

/// What the kernel tells the host.
template <class State>
struct Outcome {
  Slot<State> end;
  Counts counts;
  Index forgetting;
  int tally_turn;
  std::int64_t transfer_nanoseconds;
  bool rounds_exactly;  ///< if not, nothing ran
  int is_complete;      ///< set once this and the outputs in device memory are written
};

template <class Team>
struct Launch {
  using Loop = typename Team::Loop;
  using State = typename Loop::Carried;

  /// An argument's fields are free operands, but it has a size limit and serves only one address at a time.
  static constexpr bool holds_loop = sizeof(Loop) <= tuning::gpu::max_argument_bytes && !Team::reads_loop_by_lane;

  std::conditional_t<holds_loop, Loop, const Loop*> loop;
  Scheduler scheduler;  ///< with its first pass planned
  Capacity capacity;
  RoundingProbe rounding;
  KernelCopy upload;
  KernelCopy download;
  TallyBoard board;
  Slot<State>* slots;
  Outcome<State>* outcome;

  const __device__ Loop& get_loop() const {
    if constexpr (holds_loop) {
      return loop;
    } else {
      return *loop;
    }
  }
};

/// All threads share the copy. Each has several loads in flight, since one end is across the bus.
__device__ inline void copy_together(const KernelCopy& copy) {
  constexpr int batch = 8;
  const auto* from = static_cast<const Piece*>(copy.from);
  auto* to = static_cast<Piece*>(copy.to);
  const std::size_t pieces = copy.bytes / sizeof(Piece);
  const std::size_t threads = std::size_t{gridDim.x} * blockDim.x;
#pragma unroll 1
  for (std::size_t first = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; first < pieces;
       first += batch * threads) {
    Piece held[batch];
    SPECWAVE_UNROLL
    for (int i = 0; i < batch; ++i) {
      if (first + i * threads < pieces) held[i] = from[first + i * threads];
    }
    SPECWAVE_UNROLL
    for (int i = 0; i < batch; ++i) {
      if (first + i * threads < pieces) to[first + i * threads] = held[i];
    }
  }
}

/// Never called; see device_check.cuh.
template <class Loop>
__device__ void check_loop_is_marked(const Loop& loop) {
  const Series series = loop.segments.holding(0);
  typename Loop::State state = loop.segments.start(series);
  const typename Loop::Input input = loop.source.at(series, 0);
  check_step_is_marked(loop.step, state, input);
  if constexpr (requires { loop.guess.function; }) {
    must_be_marked_SPECWAVE_FN(loop.guess.function, input);
  } else if constexpr (std::is_same_v<typename Loop::Guess, MemberGuess>) {
    const auto& step = loop.step;
    const auto guess = [&](const auto&... values) -> decltype(step.guess(values...)) { return step.guess(values...); };
    must_be_marked_SPECWAVE_FN(guess, input);
  }
  for_each_number<Loop::Sink::count>(
      [&](auto leaf) { check_sink_is_marked(std::get<decltype(leaf)::value>(loop.sink.leaves)); });
}

/// Where tiles leave room for only two thread blocks, saying so keeps the compiler from spilling to make room for more.
template <class Team>
constexpr int least_resident_blocks = Team::shared_bytes_per_warp > tuning::gpu::shared_bytes_for_three_blocks ? 2 : 0;

template <class Team>
__global__ void __launch_bounds__(tuning::gpu::warps_per_thread_block* warp_size, least_resident_blocks<Team>)
    solve_kernel(const __grid_constant__ Launch<Team> launch) {
  using Clock = ::cuda::std::chrono::system_clock;
  extern __shared__ Piece tiles[];
  const auto& loop = launch.get_loop();
  if (false) check_loop_is_marked(loop);  // NOLINT(readability-simplify-boolean-expr)

  if (!launch.rounding.is_exact()) {
    if (is_first_thread()) launch.outcome->rounds_exactly = false;
    return;
  }

  __shared__ cub::Uninitialized<Scheduler> scheduler_memory;
  __shared__ Clock::rep transfer_ticks;
  Scheduler& scheduler = scheduler_memory.Alias();
  const auto copy_timed = [&](const KernelCopy& copy) {
    if (copy.bytes == 0) return;
    const auto began = Clock::now();
    copy_together(copy);
    if (threadIdx.x == 0) transfer_ticks += (Clock::now() - began).count();
  };

  if (threadIdx.x == 0) {
    new (&scheduler) Scheduler(launch.scheduler);
    transfer_ticks = 0;
  }
  copy_timed(launch.upload);
  launch.upload.bytes > 0 ? sync_launch() : __syncthreads();

  Executor<Team> executor(loop, launch.capacity, launch.slots, launch.board, reinterpret_cast<std::byte*>(tiles));
  run_schedule(scheduler, executor);

  copy_timed(launch.download);
  if (is_first_thread()) {
    if constexpr (!Team::Loop::has_stops) launch.outcome->end = executor.proven(scheduler.pass());
    launch.outcome->tally_turn = executor.board().turn();
    launch.outcome->counts = scheduler.counts();
    launch.outcome->forgetting = scheduler.forgetting();
    launch.outcome->transfer_nanoseconds = ::cuda::std::chrono::nanoseconds(Clock::duration(transfer_ticks)).count();
    ::cuda::atomic_ref<int, ::cuda::thread_scope_system>(launch.outcome->is_complete)
        .store(1, ::cuda::memory_order_release);
  }
}

}  // namespace specwave::detail::gpu
