// Runs the scheduler's passes inside one launch. Every thread makes every call, and all get the same answers.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cuda/model.hpp>
#include <specwave/kernels/cuda/team.cuh>
#include <specwave/kernels/cuda/warp.cuh>
#include <specwave/kernels/fields.hpp>
#include <specwave/kernels/ledger.hpp>
#include <specwave/kernels/pass.hpp>
#include <specwave/kernels/tuning.hpp>

#include <cooperative_groups.h>

#include <cub/warp/warp_reduce.cuh>
#include <cuda/atomic>

#include <cstddef>
#include <cstdint>
#include <limits>

namespace specwave::detail::gpu {

/// A barrier for the whole launch.
__device__ inline void sync_launch() {
  if (gridDim.x == 1) {
    __syncthreads();
  } else {
    cooperative_groups::this_grid().sync();
  }
}

__device__ inline bool is_first_thread() { return blockIdx.x == 0 && threadIdx.x == 0; }

/// A state as canonical bytes, aligned for wide loads.
template <class State>
struct alignas(sizeof(State) > 8 ? 16 : (sizeof(State) > 4 ? 8 : 4)) Slot {
  std::uint32_t words[ceil_div(sizeof(State), sizeof(std::uint32_t))];

  __device__ SPECWAVE_INLINE static Slot of(const State& state) {
    Slot slot{};
    store_canonical(state, reinterpret_cast<std::byte*>(slot.words));
    return slot;
  }
};

/// The ledger's storage. All `kThreads` threads of a team hold the same state, and one of them writes it.
template <class State, int kThreads>
struct DeviceSlots {
  Slot<State>* slots;
  Index max_blocks;

  __device__ Slot<State>* at(int slot, Index block) const { return slots + (slot * max_blocks + block); }

  __device__ SPECWAVE_INLINE void load(const Slot<State>* slot, State& state) const {
    const Slot<State> stored = *slot;
    state = load_value<State>(reinterpret_cast<const std::byte*>(stored.words));
  }

  __device__ SPECWAVE_INLINE void save(Slot<State>* slot, const State& state) const {
    if constexpr (kThreads > 1) __syncwarp();  // the others may still be comparing with the slot
    if (this_lane() % kThreads == 0) *slot = Slot<State>::of(state);
  }

  __device__ SPECWAVE_INLINE bool matches(const Slot<State>* slot, const State& state) const {
    const Slot<State> stored = *slot;
    const Slot<State> current = Slot<State>::of(state);
    std::uint32_t difference = 0;
    for (std::size_t i = 0; i < std::size(stored.words); ++i) difference |= stored.words[i] ^ current.words[i];
    return difference == 0;
  }
};

/// Sums tallies over the launch with one barrier. Three totals take turns: while one fills, a slow thread block may
/// still be reading the one before, so the third is the one to clear.
class TallyBoard {
 public:
  /// The totals last from launch to launch, which spares a barrier. Total `turn` must be clear, and `turn()` is when
  /// this launch ends.
  TallyBoard(Tally* memory, int turn) : totals_(memory), turn_(turn) {}

  __device__ int turn() const { return turn_; }

  /// Ends with a barrier. The sum is valid in the first thread of each thread block. The `kThreads` threads of a team
  /// all pass the team's tally.
  template <int kThreads>
  __device__ Tally sum(Tally tally) {
    using Reduce = cub::WarpReduce<Tally>;
    __shared__ typename Reduce::TempStorage storage[tuning::gpu::warps_per_thread_block];
    __shared__ cub::Uninitialized<Tally> of_warp[tuning::gpu::warps_per_thread_block];
    const unsigned warp = threadIdx.x / warp_size;
    if constexpr (kThreads == 1) {
      if (any_lane(tally.blocks > 0))
        tally = Reduce(storage[warp]).Reduce(tally, [](Tally a, const Tally& b) { return a += b; });
    }
    if (this_lane() == 0) of_warp[warp].Alias() = tally;
    __syncthreads();
    if (threadIdx.x == 0) {
      for (unsigned other = 1; other < blockDim.x / warp_size; ++other) tally += of_warp[other].Alias();
    }
    if (gridDim.x == 1) return tally;

    Tally& total = totals_[turn_];
    turn_ = (turn_ + 1) % tally_totals;
    if (threadIdx.x == 0 && tally.blocks > 0) add(tally, total);
    if (is_first_thread()) totals_[turn_] = {};
    sync_launch();
    return threadIdx.x == 0 ? total : tally;
  }

 private:
  __device__ static void add(const Tally& part, Tally& total) {
    using Atomic = ::cuda::atomic_ref<Index, ::cuda::thread_scope_device>;
    constexpr auto relaxed = ::cuda::memory_order_relaxed;
    Atomic(total.blocks).fetch_add(part.blocks, relaxed);
    Atomic(total.rows).fetch_add(part.rows, relaxed);
    Atomic(total.warm_up_rows).fetch_add(part.warm_up_rows, relaxed);
    Atomic(total.met).fetch_add(part.met, relaxed);
    Atomic(total.met_rows).fetch_add(part.met_rows, relaxed);
    Atomic(total.longest_met).fetch_max(part.longest_met, relaxed);
    Atomic(total.first_changed).fetch_min(part.first_changed, relaxed);
  }

  Tally* totals_;
  int turn_;
};

template <class Team>
class Executor {
 public:
  using Loop = typename Team::Loop;
  using State = typename Loop::Carried;

  __device__ Executor(const Loop& loop, const Capacity& capacity, Slot<State>* slots, const TallyBoard& board,
                      std::byte* shared)
      : loop_(loop),
        capacity_(capacity),
        slots_{slots, capacity.max_blocks},
        board_(board),
        team_(loop, shared + threadIdx.x / warp_size * Team::shared_bytes_per_warp) {}

  const __device__ Capacity& capacity() const { return capacity_; }
  const __device__ TallyBoard& board() const { return board_; }

  __device__ SPECWAVE_INLINE Tally run(const Pass& pass) {
    const Index teams = Index{gridDim.x} * blockDim.x / Team::threads;
    // Neighbouring warps lie in different thread blocks, so that a pass of few blocks still has many multiprocessors.
    const Index warp = Index{threadIdx.x / warp_size} * gridDim.x + blockIdx.x;
    const Index team = (warp * warp_size + this_lane()) / Team::threads;
    Tally tally;
    for (Index block = pass.first_block + team; any_lane(block < pass.end_block); block += teams) {
      run_block(pass, block, tally);
    }
    return board_.sum<Team::threads>(tally);
  }

  /// By the model, since all threads have to agree.
  __device__ float cost(const Pass& pass, const Tally& tally) const { return capacity_.cost(pass.window, tally); }

  /// Each thread block keeps a scheduler in shared memory, which leaves the registers to the step.
  __device__ static void decide(const auto& decision) {
    if (threadIdx.x == 0) decision();
    __syncthreads();
  }

  /// The proven state that `pass` would start from.
  const __device__ Slot<State>& proven(const Pass& pass) const { return *Ledger(slots_, pass).proven(); }

 private:
  /// The warp's teams call this together, also those whose block lies beyond the pass.
  __device__ SPECWAVE_INLINE void run_block(const Pass& pass, Index block, Tally& tally) const {
    const Ledger ledger(slots_, pass);
    const Window& window = pass.window;
    const Span span = Loop::has_stops ? pass.span_of(block, loop_.segments.batch) : window.span_of(block);
    const Index first_row = span.first_row;
    const Index rows = span.rows;
    const Index warm_up_rows = pass.kind == PassKind::by_series ? span.warm_up_rows : ledger.warm_up_of(block);

    State state{};
    const Begin begin = block < pass.end_block && rows > 0 ? ledger.begin(block, state) : Begin::skip;
    const bool runs = begin != Begin::skip;
    if (!any_lane(runs)) return;
    if (begin == Begin::from_start) state = loop_.start();
    if (begin == Begin::from_guess) state = loop_.default_boundary(first_row - warm_up_rows);

    // Warm-up and the block proper are two turns of one loop, so that the kernel holds the step only once.
    Index rows_run = 0;
#pragma unroll 1
    for (int turn = any_lane(warm_up_rows > 0) ? 0 : 1; turn < 2; ++turn) {
      Stretch stretch{first_row - warm_up_rows, warm_up_rows, window.block_rows, std::numeric_limits<Index>::max(),
                      false};
      if (turn == 1) {
        if (runs) ledger.started(block, state);
        stretch = {first_row, rows, window.block_rows, window.checkpoint_rows, ledger.writes()};
      }
      if (!runs) stretch.rows = 0;
      rows_run = team_.run(state, stretch, [&](int checkpoint) { return ledger.reach(block, checkpoint, state); });
    }
    if (runs) ledger.finish(block, rows_run, state, tally);
    if (runs && pass.kind == PassKind::by_series) tally.warm_up_rows += warm_up_rows;
  }

  const Loop& loop_;
  const Capacity& capacity_;
  DeviceSlots<State, Team::threads> slots_;
  TallyBoard board_;
  Team team_;
};

}  // namespace specwave::detail::gpu
