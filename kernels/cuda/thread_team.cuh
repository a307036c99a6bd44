// Runs any step with one thread for each block.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cuda/team.cuh>
#include <specwave/kernels/cuda/tile.cuh>
#include <specwave/kernels/cuda/warp.cuh>
#include <specwave/kernels/grid.hpp>
#include <specwave/kernels/loop.hpp>
#include <specwave/kernels/pass.hpp>
#include <specwave/kernels/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

namespace specwave::detail::gpu {

template <class LoopType>
class ThreadTeam {
 public:
  using Loop = LoopType;

 private:
  using State = typename Loop::State;
  using Input = typename Loop::Input;
  using Output = typename Loop::Output;

  // Values too large for a tile fill cache lines on their own, and go directly.
  template <class T>
  static constexpr bool fits_tile = sizeof(T) <= tuning::gpu::wide_tile_bytes && alignof(T) <= sizeof(Piece);
  static constexpr bool tiles_input = reads_array<typename Loop::Source> && fits_tile<Input>;
  static constexpr bool tiles_output = writes_array<typename Loop::Sink> && fits_tile<Output>;

  template <class T>
  static constexpr int rows_in(std::size_t bytes) {
    return static_cast<int>(std::bit_floor(std::clamp<std::size_t>(bytes / sizeof(T), 1, tuning::gpu::max_tile_rows)));
  }
  static constexpr int most_input_rows = rows_in<Input>(tuning::gpu::tile_bytes);
  static constexpr int output_rows = std::min(
      most_input_rows, rows_in<Output>(sizeof(Output) >= 64 ? tuning::gpu::wide_tile_bytes : tuning::gpu::tile_bytes));
  static constexpr int input_rows = std::min(most_input_rows, 4 * output_rows);

  using InputTile = Tile<Input, input_rows>;
  using OutputTile = Tile<Output, output_rows>;
  static constexpr std::size_t input_bytes = tiles_input ? 2 * InputTile::bytes : 0;

  static constexpr int unrolled_rows = [] {
    if constexpr (is_grid<typename Loop::Step>) {
      if (Loop::Step::template has_fold<Input>) return 1;
    }
    if (sizeof(State) > tuning::gpu::max_unrolled_state_bytes) return 1;
    return std::min(output_rows, sizeof(State) <= 8 ? tuning::gpu::unrolled_scalar_rows : tuning::gpu::unrolled_rows);
  }();

 public:
  static constexpr int threads = 1;
  static constexpr bool reads_loop_by_lane = false;
  static constexpr std::size_t shared_bytes_per_warp = input_bytes + (tiles_output ? OutputTile::bytes : 0);
  static constexpr Index tile_rows = std::max<Index>(output_rows, tuning::gpu::min_checkpoint_rows);

  __device__ ThreadTeam(const Loop& loop, std::byte* shared) : loop_(loop), shared_(shared) {}

  template <class HasMet>
  __device__ SPECWAVE_INLINE Index run(State& state, Stretch stretch, const HasMet& has_met) const {
    Checkpoint checkpoint(stretch.checkpoint_rows);
    prefetch(stretch, 0);
    for (Index row = 0; any_lane(row < stretch.rows);) {
      if (tiles_input && row % input_rows == 0) {
        prefetch(stretch, row + input_rows);
        __pipeline_wait_prior(1);
        __syncwarp();
      }
      const int rows = rows_from(stretch, row, output_rows);
      compute(state, stretch, row, rows);
      __syncwarp();
      if constexpr (tiles_output) {
        if (stretch.store) output_tile().store(loop_.sink.data, stretch.first_row + row, stretch.block_rows, rows);
        __syncwarp();
      }
      row += output_rows;
      if (row == checkpoint.row) {
        if (row < stretch.rows && has_met(checkpoint.number)) stretch.rows = row;
        checkpoint.next();
      }
    }
    // A run that stopped early has a tile on its way, which must not land in the next run's.
    __pipeline_wait_prior(0);
    __syncwarp();
    return stretch.rows;
  }

 private:
  __device__ static int rows_from(const Stretch& stretch, Index row, Index most) {
    return static_cast<int>(std::max(std::min(stretch.rows - row, most), Index{0}));
  }

  /// Two input tiles take turns: one is read while the other fills.
  __device__ InputTile input_tile(Index row) const {
    return InputTile(shared_ + ((row & input_rows) != 0 ? InputTile::bytes : 0));
  }
  __device__ OutputTile output_tile() const { return OutputTile(shared_ + input_bytes); }

  __device__ SPECWAVE_INLINE void prefetch(const Stretch& stretch, Index row) const {
    if constexpr (tiles_input) {
      input_tile(row).load_async(loop_.source.data, stretch.first_row + row, stretch.block_rows,
                                 rows_from(stretch, row, input_rows));
      __pipeline_commit();
    }
  }

  __device__ SPECWAVE_INLINE void compute(State& state, const Stretch& stretch, Index row, int rows) const {
    int done = 0;
    if constexpr (unrolled_rows > 1) {
#pragma unroll 1
      for (; done + unrolled_rows <= rows; done += unrolled_rows)
        compute_rows<unrolled_rows>(state, stretch, row, done);
    }
#pragma unroll 1
    for (; done < rows; ++done) compute_rows<1>(state, stretch, row, done);
  }

  /// Runs kCount rows from `done` rows into the tile at `row`. All loads come first, so that they merge into pieces.
  template <int kCount>
  __device__ SPECWAVE_INLINE void compute_rows(State& state, const Stretch& stretch, Index row, int done) const {
    [[maybe_unused]] const Index first = stretch.first_row + row + done;
    Input inputs[kCount];
    SPECWAVE_UNROLL
    for (int i = 0; i < kCount; ++i) {
      if constexpr (tiles_input) {
        inputs[i] = aligned<kCount>(input_tile(row).own() + static_cast<int>(row & (input_rows - 1)) + done)[i];
      } else {
        inputs[i] = loop_.source[first + i];
      }
    }
    SPECWAVE_UNROLL
    for (int i = 0; i < kCount; ++i) {
      [[maybe_unused]] const auto output = advance<Output>(loop_.step, state, inputs[i]);
      if constexpr (tiles_output) {
        aligned<kCount>(output_tile().own() + done)[i] = output;
      } else if constexpr (writes_array<typename Loop::Sink>) {
        if (stretch.store) loop_.sink.data[first + i] = output;
      }
    }
  }

  /// Tells the compiler that `values` lies a multiple of kCount values into a tile.
  template <int kCount, class T>
  __device__ SPECWAVE_INLINE static T* aligned(T* values) {
    constexpr std::size_t alignment = std::size_t{1} << std::countr_zero(kCount * sizeof(T) | sizeof(Piece));
    return static_cast<T*>(__builtin_assume_aligned(values, alignment));
  }

  const Loop& loop_;
  std::byte* shared_;
};

}  // namespace specwave::detail::gpu
