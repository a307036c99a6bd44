// Which kernel runs a loop on the GPU, and how long its rows take. This header needs no CUDA toolkit.
#pragma once

#include <specwave/kernels/cell.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cuda/device.hpp>
#include <specwave/kernels/grid.hpp>
#include <specwave/kernels/loop.hpp>
#include <specwave/kernels/pass.hpp>
#include <specwave/kernels/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace specwave::detail::gpu {

/// The totals of a TallyBoard.
constexpr int tally_totals = 3;

template <class Step>
struct OnlyGroup {};
template <class Cell, class GroupType>
struct OnlyGroup<Grid<Cell, Placed<0, GroupType>>> {
  using Group = GroupType;
};

template <class Loop>
using GroupOf = typename OnlyGroup<typename Loop::Step>::Group;

/// The lanes of a warp run the same code, so they can share a row only if all its columns are folds of one type.
template <class Loop>
concept FitsWarp = Fold<typename GroupOf<Loop>::Functor, typename Loop::Input> && writes_states<Loop> &&
                   GroupOf<Loop>::count <= warp_size && sizeof(GroupOf<Loop>) <= tuning::gpu::max_fold_group_bytes &&
                   sizeof(typename Loop::Step::Cell) <= tuning::gpu::max_fold_cell_bytes;

/// How a loop runs: a team of threads, one or a whole warp, takes each block.
struct RowModel {
  int team_threads;
  float nanoseconds;  ///< for one row of a team that runs alone; a step with much arithmetic takes longer
  std::size_t bytes;  ///< that one row reads and writes
  bool mostly_writes;
};

template <class Loop>
RowModel row_model(const Loop& loop) {
  namespace tuned = tuning::gpu;
  const std::size_t bytes = Loop::Source::streamed_bytes + Loop::Sink::streamed_bytes;
  const bool mostly_writes = Loop::Sink::streamed_bytes > 4 * Loop::Source::streamed_bytes;
  if constexpr (FitsWarp<Loop>) {
    // A warp counts its rows in an int.
    const Index most_rows =
        sizeof(GroupOf<Loop>) > tuned::constant_cache_bytes ? Index{1} << 30 : tuned::max_rows_by_warp;
    if (loop.rows() <= most_rows)
      return {warp_size, tuned::fold_column_nanoseconds * Loop::Step::width, bytes, mostly_writes};
  }
  return {1, tuned::row_nanoseconds + tuned::state_byte_nanoseconds * sizeof(typename Loop::State), bytes,
          mostly_writes};
}

/// What a device can do with so many warps at once. The caller sets `max_blocks` and `tile_rows`.
inline Capacity capacity_of(const RowModel& row, int warps_per_multiprocessor, int multiprocessors) {
  namespace tuned = tuning::gpu;
  const int teams = warps_per_multiprocessor * (warp_size / row.team_threads);
  const float memory_time = static_cast<float>(row.bytes) * static_cast<float>(teams) / tuned::bytes_per_nanosecond;
  const float issue_cost = static_cast<float>(warps_per_multiprocessor) / tuned::warps_without_contention;
  return {.lanes = Index{teams} * multiprocessors,
          .row_cost = std::max({tuned::least_row_cost, issue_cost, memory_time / row.nanoseconds}),
          .least_row_cost = tuned::least_row_cost,
          .pass_cost = tuned::pass_nanoseconds / row.nanoseconds,
          .series_row_cost = row.team_threads == 1 ? tuned::series_row_cost : 1,
          .has_cheap_warm_up = row.team_threads == 1 && row.mostly_writes,
          .aligned_rows = row.team_threads == 1 && row.bytes < tuned::wide_value_bytes ? tuned::aligned_rows : 1};
}

}  // namespace specwave::detail::gpu
