// Runs a narrow grid with one block in each SIMD lane. Each column has its own loop over the lanes.
#pragma once

#include <specwave/kernels/cell.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/kernel.hpp>
#include <specwave/kernels/cpu/lanes.hpp>
#include <specwave/kernels/cpu/lockstep.hpp>
#include <specwave/kernels/tuning.hpp>

#include <algorithm>
#include <new>
#include <type_traits>
#include <utility>

namespace specwave::detail::cpu {

/// One row of the grid in all lanes, while it is being computed.
template <class Cell, class Input, int kLanes>
struct RowInLanes {
  const Lanes<Cell, kLanes>* above;
  Lanes<Cell, kLanes>* row;
  const Lanes<Input, kLanes>* input;
  int width;

  /// Computes `count` columns from `first` on, with `functors[0]`, `functors[1]` and so on.
  template <bool kUnroll, class Functors>
  SPECWAVE_INLINE void compute(const Functors& functors, int first, int count) const {
    if constexpr (Fold<std::remove_cvref_t<decltype(functors[0])>, Input>) {
      constexpr int batch = tuning::cpu::fold_batch_columns;
      const int batched = count / batch * batch;
      for (int i = 0; i < batched; i += batch) fold<batch>(functors, i, first + i);
      for (int i = batched; i < count; ++i) fold<1>(functors, i, first + i);
    } else if constexpr (kUnroll) {
      // Unrolled, a cell reaches its right neighbour in a register.
      SPECWAVE_UNROLL
      for (int i = 0; i < count; ++i) compute_column(functors[i], first + i);
    } else {
      for (int i = 0; i < count; ++i) compute_column(functors[i], first + i);
    }
  }

 private:
  struct OneLane {
    const Lanes<Cell, kLanes>* cells;
    int lane;

    SPECWAVE_INLINE Cell operator[](int j) const { return cells[j].get(lane); }
  };

  template <class Functor>
  SPECWAVE_INLINE void compute_column(const Functor& shared_functor, int column) const {
    Local<Functor> functor = shared_functor;
    set_column(column, [&](int lane) SPECWAVE_INLINE_LAMBDA {
      return compute_cell<Cell>(functor, At<OneLane>({above, lane}, {row, lane}, column, width), input->get(lane));
    });
  }

  template <class CellOf>
  SPECWAVE_INLINE void set_column(int column, const CellOf& cell_of) const {
    for_each_lane<kLanes>([&](int lane) SPECWAVE_INLINE_LAMBDA { row[column].set(lane, cell_of(lane)); });
  }

  /// `compute_cell` for kCount columns from `first` on, whose functors begin at `functors[offset]`. Each sum is one
  /// chain of dependent terms, so the columns take each cell in turn.
  template <int kCount, class Functors>
  SPECWAVE_INLINE void fold(const Functors& functors, int offset, int first) const {
    using Functor = std::remove_cvref_t<decltype(functors[0])>;
    using Sum = FoldSum<Functor, Input>;
    alignas(64) Lanes<Sum, kLanes> sums[kCount];
    const auto update = [&](int i, const auto& next_sum) SPECWAVE_INLINE_LAMBDA {
      const Functor& functor = functors[offset + i];
      for_each_lane<kLanes>(
          [&](int lane) SPECWAVE_INLINE_LAMBDA { sums[i].set(lane, static_cast<Sum>(next_sum(functor, lane))); });
    };
    const auto add_left = [&](int i, int j) SPECWAVE_INLINE_LAMBDA {
      if constexpr (FoldsLeft<Functor, Sum, Cell>) {
        update(i, [&](const auto& functor, int lane) SPECWAVE_INLINE_LAMBDA {
          return functor.left(sums[i].get(lane), first + i, j, row[j].get(lane));
        });
      }
    };

    SPECWAVE_UNROLL
    for (int i = 0; i < kCount; ++i) {
      update(i, [&](const Functor& functor, int lane)
                    SPECWAVE_INLINE_LAMBDA { return start_fold(functor, first + i, input->get(lane)); });
    }
    for (int j = 0; j < width; ++j) {
      SPECWAVE_UNROLL
      for (int i = 0; i < kCount; ++i) {
        update(i, [&](const Functor& functor, int lane) SPECWAVE_INLINE_LAMBDA {
          return functor.above(sums[i].get(lane), first + i, j, above[j].get(lane));
        });
      }
    }
    for (int j = 0; j < first; ++j) {
      SPECWAVE_UNROLL
      for (int i = 0; i < kCount; ++i) add_left(i, j);
    }
    SPECWAVE_UNROLL
    for (int i = 0; i < kCount; ++i) {
      const Functor& functor = functors[offset + i];
      set_column(first + i, [&](int lane) SPECWAVE_INLINE_LAMBDA {
        return static_cast<Cell>(functor.finish(sums[i].get(lane), first + i));
      });
      SPECWAVE_UNROLL
      for (int later = i + 1; later < kCount; ++later) add_left(later, first + i);
    }
  }
};

/// The rows of a grid in all lanes; see `run_in_lockstep`. `compute_row(RowInLanes)` computes all columns.
template <class Loop, class Input, int kLanes, class ComputeRow>
class GridBody {
 public:
  using State = typename Loop::State;
  using Cell = typename State::value_type;
  static constexpr int lanes = kLanes;
  static constexpr int tile_rows = tile_rows_for(Loop::Source::widest_bytes);
  static constexpr bool is_compiled_apart = true;

  /// The rows go to `cells`, if that is a column.
  GridBody(InstructionSet set, int width, Column<Cell> cells, const Stretch& stretch, const ComputeRow& compute_row)
      : compute_row_(compute_row),
        width_(static_cast<std::size_t>(width)),
        cells_(stretch.store ? cells : Column<Cell>{}),
        state_mover_(set, width, Ahead::nothing),
        writer_(set, cells.stride, Ahead::rows),
        above_(new (stretch.workspace) Lanes<Cell, kLanes>[2 * width_]),
        row_(above_ + width) {
    writer_.aim(stretch.first_rows);
  }

  void load(const std::byte* states) { state_mover_.load(states, width_, above_); }
  void store(std::byte* states) const { state_mover_.store(states, width_, above_); }

  State get(int lane) const {
    State cells;
    if constexpr (requires { cells.resize(width_); }) cells.resize(width_);
    for (std::size_t j = 0; j < width_; ++j) cells[j] = above_[j].get(lane);
    return cells;
  }

  void set(int lane, const State& cells) {
    for (std::size_t j = 0; j < width_; ++j) above_[j].set(lane, cells[j]);
  }

  void set_all(const State& cells) {
    for (int lane = 0; lane < kLanes; ++lane) set(lane, cells);
  }

  template <class Reader>
  void run(const Reader& reader, const Piece& piece) {
    alignas(64) Lanes<Input, kLanes> spare;
    for (int i = piece.begin; i < piece.end; ++i) {
      compute_row_(RowInLanes<Cell, Input, kLanes>{above_, row_, &reader.row(i, spare), static_cast<int>(width_)});
      if (cells_) writer_.store(&cells_[piece.tile_row + i], width_, row_);
      std::swap(above_, row_);
    }
  }

  static void finish_tile(Index /*tile_row*/, int /*rows*/) {}

 private:
  const ComputeRow& compute_row_;
  std::size_t width_;
  Column<Cell> cells_;
  LaneMover<Cell, kLanes> state_mover_;
  LaneMover<Cell, kLanes> writer_;
  Lanes<Cell, kLanes>* above_;
  Lanes<Cell, kLanes>* row_;
};

template <class Cell, int kLanes>
constexpr std::size_t grid_workspace_bytes(int width) {
  return 2 * static_cast<std::size_t>(width) * sizeof(Lanes<Cell, kLanes>);
}

/// Runs a Grid, whose columns are compiled as one piece.
template <class Loop>
struct GridLanes {
  using Grid = typename Loop::Step;
  using Cell = typename Grid::Cell;
  using Input = typename Loop::Input;
  static constexpr int lanes = Grid::template has_fold<Input> || tuning::cpu::grids_need_more_lanes
                                   ? tuning::cpu::more_lanes
                                   : lanes_for<Cell, Input>;
  static constexpr int tile_rows = 1;
  static constexpr std::size_t workspace_bytes = grid_workspace_bytes<Cell, lanes>(Grid::width);

  static void run(InstructionSet set, const Loop& loop, const Stretch& stretch) {
    using Row = RowInLanes<Cell, Input, lanes>;
    const auto compute_row = [&](const Row& row) {
      run_vectorised(set, [&]() SPECWAVE_INLINE_LAMBDA {
        const Row known_width{row.above, row.row, row.input, Grid::width};
        loop.step.for_each_group([&]<class Group>(const Group& group, int first) SPECWAVE_INLINE_LAMBDA {
          known_width.template compute<Grid::is_unrolled>(group, first, Group::count);
        });
      });
    };
    const auto rows = stored_column<typename Loop::State>(loop.sink);
    const Column<Cell> cells{reinterpret_cast<Cell*>(rows.data), rows.stride * Grid::width};
    GridBody<Loop, Input, lanes, decltype(compute_row)> body(set, Grid::width, cells, stretch, compute_row);
    run_in_lockstep(set, loop, stretch, body);
  }
};

}  // namespace specwave::detail::cpu
