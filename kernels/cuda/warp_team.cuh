// Runs a grid of folds with one warp for each block and one lane for each column, which makes a row ten times quicker.
#pragma once

#include <specwave/kernels/cell.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cuda/model.hpp>
#include <specwave/kernels/cuda/team.cuh>
#include <specwave/kernels/cuda/warp.cuh>
#include <specwave/kernels/grid.hpp>
#include <specwave/kernels/loop.hpp>
#include <specwave/kernels/pass.hpp>
#include <specwave/kernels/tuning.hpp>

#include <cub/util_type.cuh>

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace specwave::detail::gpu {

template <FitsWarp LoopType>
class WarpTeam {
 public:
  using Loop = LoopType;

 private:
  using State = typename Loop::State;
  using Cell = typename Loop::Step::Cell;
  using Group = GroupOf<Loop>;
  using Functor = typename Group::Functor;
  using Input = typename Loop::Input;
  using Sum = FoldSum<Functor, Input>;
  static constexpr bool stores = !std::is_same_v<typename Loop::Sink, NoSink>;
  static constexpr int width = Group::count;

  /// A lane's own functor is copied to registers. A shared one is indexed by column, which registers cannot be.
  using OwnFunctor = std::conditional_t<!Group::shared && sizeof(Functor) <= tuning::gpu::max_copied_fold_bytes,
                                        const Functor, const Functor&>;

 public:
  static constexpr int threads = warp_size;
  static constexpr bool reads_loop_by_lane = true;
  static constexpr std::size_t shared_bytes_per_warp = 0;
  static constexpr Index tile_rows = tuning::gpu::warp_checkpoint_rows;

  /// The whole thread block calls this together. Lanes beyond the last column repeat it.
  __device__ WarpTeam(const Loop& loop, std::byte* /*shared*/)
      : loop_(loop),
        source_(loop.source),
        rows_(stored_column<State>(loop.sink)),
        column_(std::min(this_lane(), width - 1)),
        all_(share(loop.step.group)),
        own_(all_[column_]) {}

  /// Every lane holds the whole row.
  template <class HasMet>
  __device__ SPECWAVE_INLINE Index run(State& cells, const Stretch& stretch, const HasMet& has_met) const {
    if (stretch.rows == 0) return 0;
    const auto rows = static_cast<int>(stretch.rows);  // see row_model
    Cursor cursor = loop_.cursor_at(stretch.first_row);

    // A row is one chain of dependent steps, and other work fills its gaps only if no branch divides them. So lanes
    // with nothing to store write to a dummy.
    __shared__ cub::Uninitialized<Cell> dummies[tuning::gpu::warps_per_thread_block * warp_size];
    [[maybe_unused]] Cell* output = &dummies[threadIdx.x].Alias();
    [[maybe_unused]] Index output_step = 0;
    if (stores && stretch.store && this_lane() < width) {
      output = rows_[stretch.first_row].data() + column_;
      output_step = width * rows_.stride;
    }

    // Each row also folds itself into the next one's sums, which a stop makes void.
    Sum sum;
    Input next_input;
    int row = 0;
    int last_row = -1;  // before the next stop
    const auto input = [&](int at) { return source_.at(cursor.series, stretch.first_row + std::min(at, last_row)); };
    for (Checkpoint checkpoint(stretch.checkpoint_rows);;) {
      if (row > last_row) {
        last_row = static_cast<int>(std::min(cursor.stop - stretch.first_row, stretch.rows)) - 1;
        sum = start_fold(own_, column_, input(row));
        SPECWAVE_UNROLL
        for (int j = 0; j < width; ++j) sum = own_.above(sum, column_, j, cells[j]);
        next_input = input(row + 1);
      }
      const auto until = static_cast<int>(std::min<Index>(checkpoint.row, last_row + 1));
#pragma unroll 1
      do {
        const Sum next_sum = start_fold(own_, column_, next_input);
        next_input = input(row + 2);
        sum = finish_row(sum, next_sum, cells);
        if constexpr (stores) {
          *output = pick<0, warp_size>(cells);
          output += output_step;
        }
      } while (++row < until);
      if constexpr (Loop::has_stops) {
        if (stretch.first_row + row == cursor.stop) loop_.cross(cursor, cells, stretch.store && this_lane() == 0);
      }
      if (row == rows) return row;
      if (row < checkpoint.row) continue;
      if (has_met(checkpoint.number)) return row;
      checkpoint.next();
    }
  }

 private:
  /// Copies the functors to shared memory, where lanes can read different ones at once and no output can change them.
  const __device__ static Group& share(const Group& group) {
    __shared__ cub::Uninitialized<Group> shared;
    using Word = typename cub::UnitWord<Group>::ShuffleWord;
    const auto* from = reinterpret_cast<const Word*>(&group);
#pragma unroll 16
    for (unsigned i = threadIdx.x; i < sizeof(Group) / sizeof(Word); i += blockDim.x)
      reinterpret_cast<Word*>(&shared)[i] = from[i];
    __syncthreads();
    return shared.Alias();
  }

  /// `cells[column_]`, if it is among the kCount from kFirst on. A real index would move the row out of registers.
  template <int kFirst, int kCount>
  __device__ SPECWAVE_INLINE Cell pick(const State& cells) const {
    constexpr int half = kCount / 2;
    if constexpr (kCount == 1) {
      return cells[kFirst];
    } else if constexpr (kFirst + half >= width) {
      return pick<kFirst, half>(cells);
    } else {
      const Cell low = pick<kFirst, half>(cells);
      const Cell high = pick<kFirst + half, half>(cells);
      return (column_ & half) == 0 ? low : high;
    }
  }

  /// Turns `sum`, which holds the row above, into the row's cells, and returns `next_sum` with those folded in.
  __device__ SPECWAVE_INLINE Sum finish_row(Sum sum, Sum next_sum, State& cells) const {
    if constexpr (FoldsLeft<Functor, Sum, Cell>) {
      // Each cell waits for the one to its left, and a shuffle takes longer than finishing a cell. So every lane
      // fetches the sums of a few columns at once, and finishes all of those itself.
      constexpr int batch = tuning::gpu::fold_batch_columns;
      SPECWAVE_UNROLL
      for (int first = 0; first < width; first += batch) {
        const int count = std::min(int{batch}, width - first);
        Sum sums[batch];
        SPECWAVE_UNROLL
        for (int i = 0; i < count; ++i) sums[i] = value_in_lane(sum, first + i);
        SPECWAVE_UNROLL
        for (int i = 0; i < count; ++i) {
          const int j = first + i;
          cells[j] = static_cast<Cell>(all_[j].finish(sums[i], j));
          SPECWAVE_UNROLL
          for (int k = i + 1; k < count; ++k) sums[k] = all_[first + k].left(sums[k], first + k, j, cells[j]);
          next_sum = own_.above(next_sum, column_, j, cells[j]);
        }
        if (first + count <= column_) {
          SPECWAVE_UNROLL
          for (int j = first; j < first + count; ++j) sum = own_.left(sum, column_, j, cells[j]);
        }
      }
    } else {
      const auto own_cell = static_cast<Cell>(own_.finish(sum, column_));
      SPECWAVE_UNROLL
      for (int j = 0; j < width; ++j) {
        cells[j] = value_in_lane(own_cell, j);
        next_sum = own_.above(next_sum, column_, j, cells[j]);
      }
    }
    return next_sum;
  }

  const Loop& loop_;
  typename Loop::Source source_;
  Column<State> rows_;
  int column_;
  const Group& all_;
  OwnFunctor own_;
};

}  // namespace specwave::detail::gpu
