// Runs a grid of folds with one warp for each block and one lane for each column, which makes a row ten times quicker.
#pragma once

#include <specwave/kernels/cell.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cuda/team.cuh>
#include <specwave/kernels/cuda/warp.cuh>
#include <specwave/kernels/grid.hpp>
#include <specwave/kernels/loop.hpp>
#include <specwave/kernels/pass.hpp>
#include <specwave/kernels/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace specwave::detail::gpu {

template <class Step>
struct OnlyGroup {};
template <class Cell, class GroupType>
struct OnlyGroup<Grid<Cell, Placed<0, GroupType>>> {
  using Group = GroupType;
};

/// Lanes run the same code, so all columns must be folds of one type.
template <class Loop, class Group = typename OnlyGroup<typename Loop::Step>::Group>
using FoldGroup = std::enable_if_t<Fold<typename Group::Functor, typename Loop::Input> && Group::count <= warp_size, Group>;

template <class Loop>
concept RunsByWarp = requires { typename FoldGroup<Loop>; } &&
                     (std::is_same_v<typename Loop::Output, typename Loop::State> || !writes_array<typename Loop::Sink>);

template <RunsByWarp LoopType>
class WarpTeam {
 public:
  using Loop = LoopType;

 private:
  using State = typename Loop::State;
  using Cell = typename Loop::Step::Cell;
  using Group = FoldGroup<Loop>;
  using Functor = typename Group::Functor;
  using Sum = FoldSum<Functor, typename Loop::Input>;
  static constexpr int width = Group::count;

  /// A copy costs only the registers for the fields that are read.
  template <class T, bool kCopy>
  using Held = std::conditional_t<kCopy && sizeof(T) <= tuning::gpu::max_copied_fold_bytes, const T, const T&>;

 public:
  static constexpr int threads = warp_size;
  static constexpr bool reads_loop_by_lane = true;
  static constexpr std::size_t shared_bytes_per_warp = 0;
  static constexpr Index tile_rows = tuning::gpu::warp_checkpoint_rows;
  static constexpr float row_nanoseconds = tuning::gpu::fold_column_nanoseconds * width;

  /// Lanes beyond the last column repeat it.
  __device__ WarpTeam(const Loop& loop, std::byte* /*shared*/)
      : source_(loop.source),
        sink_(loop.sink),
        column_(std::min(this_lane(), width - 1)),
        own_(loop.step.group[column_]),
        all_(loop.step.group) {}

  /// Every lane holds the whole row.
  template <class HasMet>
  __device__ SPECWAVE_INLINE Index run(State& cells, const Stretch& stretch, const HasMet& has_met) const {
    if (stretch.rows == 0) return 0;
    const auto input = [&](Index row) { return source_[stretch.first_row + std::min(row, stretch.rows - 1)]; };
    Sum sum = start_fold(own_, column_, input(0));
    SPECWAVE_UNROLL
    for (int j = 0; j < width; ++j) sum = own_.above(sum, column_, j, cells[j]);

    Checkpoint checkpoint(stretch.checkpoint_rows);
    auto next_input = input(1);
#pragma unroll 1
    for (Index row = 0;;) {
      Sum next_sum = start_fold(own_, column_, next_input);
      next_input = input(row + 2);
      [[maybe_unused]] const Cell own_cell = finish_row(sum, cells);
      // The compiler starts on these as the cells arrive, while it waits for shuffles.
      SPECWAVE_UNROLL
      for (int j = 0; j < width; ++j) next_sum = own_.above(next_sum, column_, j, cells[j]);
      sum = next_sum;
      if constexpr (writes_array<typename Loop::Sink>) {
        if (stretch.store && this_lane() < width) sink_.data[stretch.first_row + row][column_] = own_cell;
      }
      if (++row == stretch.rows) return row;
      if (row == checkpoint.row) {
        if (has_met(checkpoint.number)) return row;
        checkpoint.next();
      }
    }
  }

 private:
  /// Turns sums that hold the row above into the row's cells, and returns this lane's.
  __device__ SPECWAVE_INLINE Cell finish_row(Sum sum, State& cells) const {
    Cell own_cell{};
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
          if (j < column_) sum = own_.left(sum, column_, j, cells[j]);
        }
      }
      own_cell = static_cast<Cell>(own_.finish(sum, column_));
    } else {
      own_cell = static_cast<Cell>(own_.finish(sum, column_));
      SPECWAVE_UNROLL
      for (int j = 0; j < width; ++j) cells[j] = value_in_lane(own_cell, j);
    }
    return own_cell;
  }

  typename Loop::Source source_;
  typename Loop::Sink sink_;
  int column_;
  Held<Functor, !Group::shared> own_;  // a shared functor is indexed by lane, which registers cannot be
  Held<Group, true> all_;
};

}  // namespace specwave::detail::gpu
