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
#include <utility>

namespace specwave::detail::cpu {

/// One row of the grid in all lanes, while it is being computed.
template <class Cell, class Input, int kLanes>
struct RowInLanes {
  const Lanes<Cell, kLanes>* above;
  Lanes<Cell, kLanes>* row;
  const Lanes<Input, kLanes>* input;
  int width;

  /// Computes one column.
  template <class Functor>
  SPECWAVE_INLINE void operator()(const Functor& shared_functor, int column) const {
    Local<Functor> functor = shared_functor;
    if constexpr (Fold<Functor, Input>) {
      fold(functor, column);
    } else {
      SPECWAVE_EACH_LANE
      for (int lane = 0; lane < kLanes; ++lane) {
        const At<OneLane> at({above, lane}, {row, lane}, column, width);
        row[column].set(lane, compute_cell<Cell>(functor, at, input->get(lane)));
      }
    }
  }

 private:
  struct OneLane {
    const Lanes<Cell, kLanes>* cells;
    int lane;

    SPECWAVE_INLINE Cell operator[](int j) const { return cells[j].get(lane); }
  };

  /// `compute_cell` with the loop over the lanes innermost.
  template <class Functor>
  SPECWAVE_INLINE void fold(const Functor& functor, int column) const {
    using Sum = FoldSum<Functor, Input>;
    alignas(64) Lanes<Sum, kLanes> sums;
    SPECWAVE_EACH_LANE
    for (int lane = 0; lane < kLanes; ++lane) sums.set(lane, start_fold(functor, column, input->get(lane)));
    for (int j = 0; j < width; ++j) {
      SPECWAVE_EACH_LANE
      for (int lane = 0; lane < kLanes; ++lane) {
        sums.set(lane, static_cast<Sum>(functor.above(sums.get(lane), column, j, above[j].get(lane))));
      }
    }
    if constexpr (FoldsLeft<Functor, Sum, Cell>) {
      for (int j = 0; j < column; ++j) {
        SPECWAVE_EACH_LANE
        for (int lane = 0; lane < kLanes; ++lane) {
          sums.set(lane, static_cast<Sum>(functor.left(sums.get(lane), column, j, row[j].get(lane))));
        }
      }
    }
    SPECWAVE_EACH_LANE
    for (int lane = 0; lane < kLanes; ++lane) {
      row[column].set(lane, static_cast<Cell>(functor.finish(sums.get(lane), column)));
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
    const LaneMover<Cell, kLanes> state_mover(set, lane_numbers.data(), columns, false);
    const LaneReader<Source, kLanes> reader(set, source, stretch.first_rows);
    const LaneMover<Cell, kLanes> writer(set, stretch.first_rows, columns, true);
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
        // Unrolled, a cell reaches its right neighbour in a register. Folds are long enough as they are.
        loop.step.template for_each_column<!has_fold>(typename Runner::Row{row.above, row.row, row.input, Grid::width});
      });
    });
  }
};

}  // namespace specwave::detail::cpu
