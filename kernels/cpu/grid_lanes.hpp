// Runs a narrow grid with one block in each SIMD lane. Each column has its own loop over the lanes.
#pragma once

#include <specwave/kernels/cell.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/kernel.hpp>
#include <specwave/kernels/cpu/lanes.hpp>
#include <specwave/kernels/cpu/step_lanes.hpp>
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

template <class Cell, class Source, int kLanes>
struct LaneGrid {
  using Input = typename Source::Value;
  using Row = RowInLanes<Cell, Input, kLanes>;

  static constexpr int input_rows = tile_rows_for(sizeof(Input));

  static constexpr std::size_t workspace_bytes(int width) {
    return 2 * static_cast<std::size_t>(width) * sizeof(Lanes<Cell, kLanes>);
  }

  /// `compute_row(Row)` computes all columns. The rows go to `cells`, unless that is null.
  template <class ComputeRow>
  static void run(InstructionSet set, int width, const Source& source, void* cells, const Stretch& stretch,
                  const ComputeRow& compute_row) {
    const auto columns = static_cast<std::size_t>(width);
    const LaneMover<Cell, kLanes> state_mover(set, lane_numbers.data(), columns, Ahead::nothing);
    const LaneReader<Source, kLanes> reader(set, source, stretch.first_rows);
    const LaneMover<Cell, kLanes> writer(set, stretch.first_rows, columns, Ahead::rows);
    auto* above = new (stretch.workspace) Lanes<Cell, kLanes>[2 * columns];
    auto* row = above + width;
    alignas(64) Lanes<Input, kLanes> inputs[input_rows];

    state_mover.load(stretch.states, columns, above);
    for (Index first = 0; first < stretch.rows; first += input_rows) {
      const int rows = static_cast<int>(std::min<Index>(input_rows, stretch.rows - first));
      reader.read(first, rows, inputs);
      for (int i = 0; i < rows; ++i) {
        compute_row(Row{above, row, &inputs[i], width});
        if (stretch.store && cells != nullptr)
          writer.store(static_cast<Cell*>(cells) + (first + i) * width, columns, row);
        std::swap(above, row);
      }
    }
    state_mover.store(stretch.states, columns, above);
  }
};

/// LaneGrid for a Grid, whose columns are compiled as one piece.
template <class Loop>
struct GridLanes {
  using Grid = typename Loop::Step;
  static constexpr bool has_fold = Grid::template has_fold<typename Loop::Input>;
  static constexpr int lanes = has_fold || tuning::cpu::grids_need_more_lanes
                                   ? tuning::cpu::more_lanes
                                   : lanes_for<typename Grid::Cell, typename Loop::Input>;
  using Runner = LaneGrid<typename Grid::Cell, typename Loop::Source, lanes>;

  static constexpr int tile_rows = 1;
  static constexpr std::size_t workspace_bytes = Runner::workspace_bytes(Grid::width);

  static void run(InstructionSet set, const Loop& loop, const Stretch& stretch) {
    void* cells = nullptr;
    if constexpr (writes_array<typename Loop::Sink>) cells = loop.sink.data;
    Runner::run(set, Grid::width, loop.source, cells, stretch, [&](const typename Runner::Row& row) {
      run_vectorised(set, [&]() SPECWAVE_INLINE_LAMBDA {
        const typename Runner::Row known_width{row.above, row.row, row.input, Grid::width};
        loop.step.for_each_group([&]<class Group>(const Group& group, int first) SPECWAVE_INLINE_LAMBDA {
          known_width.template compute<Grid::is_unrolled>(group, first, Group::count);
        });
      });
    });
  }
};

}  // namespace specwave::detail::cpu
