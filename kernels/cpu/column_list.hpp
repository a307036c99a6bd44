// A narrow grid whose column functors are known only at run time, and its CPU kernel.
#pragma once

#include <specwave/kernels/cell.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/grid_lanes.hpp>
#include <specwave/kernels/cpu/instruction_set.hpp>
#include <specwave/kernels/cpu/kernel.hpp>
#include <specwave/kernels/fields.hpp>
#include <specwave/kernels/tuning.hpp>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace specwave::detail::cpu {

/// Neighbouring columns whose functors have one type, so that one indirect call computes them all.
template <class Cell, class Input>
class ColumnRun {
 public:
  using InLanes = RowInLanes<Cell, Input, tuning::cpu::more_lanes>;

  ColumnRun() = default;
  ColumnRun(const ColumnRun&) = delete;
  ColumnRun& operator=(const ColumnRun&) = delete;
  virtual ~ColumnRun() = default;

  virtual std::unique_ptr<ColumnRun> clone() const = 0;
  virtual void compute(InstructionSet set, const Cell* above, Cell* row, int width, const Input& input) const = 0;
  virtual void compute(InstructionSet set, const InLanes& row) const = 0;
};

template <class Cell, class Input, class Functor>
class ColumnRunOf final : public ColumnRun<Cell, Input> {
 public:
  using Base = ColumnRun<Cell, Input>;

  ColumnRunOf(int first, std::vector<Functor> functors) : first_(first), functors_(std::move(functors)) {}

  void append(Functor functor) { functors_.push_back(std::move(functor)); }

  std::unique_ptr<Base> clone() const override { return std::make_unique<ColumnRunOf>(first_, functors_); }

  void compute(InstructionSet set, const Cell* above, Cell* row, int width, const Input& input) const override {
    run_scalar(set, [&]() SPECWAVE_INLINE_LAMBDA {
      int column = first_;
      for (const Functor& functor : functors_) {
        row[column] = compute_cell<Cell>(functor, At<const Cell*>(above, row, column, width), input);
        ++column;
      }
    });
  }

  void compute(InstructionSet set, const typename Base::InLanes& shared_row) const override {
    run_vectorised(set, [&]() SPECWAVE_INLINE_LAMBDA {
      const typename Base::InLanes row = shared_row;
      row.template compute<false>(functors_.data(), first_, static_cast<int>(functors_.size()));
    });
  }

 private:
  int first_;
  std::vector<Functor> functors_;
};

template <class CellType, class InputType>
class ColumnList {
 public:
  using Cell = CellType;
  using Input = InputType;

  ColumnList() = default;
  ColumnList(const ColumnList& other) : width_(other.width_) {
    for (const auto& run : other.runs_) runs_.push_back(run->clone());
  }
  ColumnList(ColumnList&& other) noexcept { swap(other); }
  ColumnList& operator=(ColumnList other) noexcept {
    swap(other);
    return *this;
  }
  ~ColumnList() = default;

  int width() const { return width_; }

  template <class Functor>
  void append(Functor functor) {
    using Run = ColumnRunOf<Cell, Input, Functor>;
    if (auto* last = runs_.empty() ? nullptr : dynamic_cast<Run*>(runs_.back().get())) {
      last->append(std::move(functor));
    } else {
      runs_.push_back(std::make_unique<Run>(width_, std::vector<Functor>{std::move(functor)}));
    }
    ++width_;
  }

  /// Computes one row, from the arguments of either ColumnRun::compute.
  template <class... Arguments>
  void compute(InstructionSet set, const Arguments&... arguments) const {
    for (const auto& run : runs_) run->compute(set, arguments...);
  }

 private:
  void swap(ColumnList& other) noexcept {
    std::swap(runs_, other.runs_);
    std::swap(width_, other.width_);
  }

  std::vector<std::unique_ptr<ColumnRun<Cell, Input>>> runs_;
  int width_ = 0;
};

/// The loop's step has a ColumnList as `list()`, its state is a vector of cells, and its sink takes cells.
template <class Loop>
class ColumnListKernel final : public Kernel {
 public:
  using State = typename Loop::State;
  using Cell = typename State::value_type;

  ColumnListKernel(const Loop& loop, InstructionSet set)
      : Kernel({loop.segments.batch, static_cast<std::size_t>(loop.step.size()) * sizeof(Cell),
                grid_workspace_bytes<Cell, lanes>(loop.step.size()), lanes, 1},
               set),
        loop_(loop),
        width_(static_cast<std::size_t>(loop.step.size())) {}

  State read_state(const std::byte* state) const {
    State row(width_);
    for (std::size_t j = 0; j < width_; ++j) row[j] = load_value<Cell>(state + j * sizeof(Cell));
    return row;
  }

  void start_state(std::byte* state) const override { write_state(loop_.start(), state); }

  void default_boundary(Index row, std::byte* state) const override { write_state(loop_.default_boundary(row), state); }

  void run_block(const Stretch& stretch) const override {
    Cell* above = new (stretch.workspace) Cell[2 * width_];
    Cell* row = above + width_;
    for (std::size_t j = 0; j < width_; ++j) above[j] = load_value<Cell>(stretch.states + j * sizeof(Cell));
    const Column<Cell> cells = stored_column<Cell>(loop_.sink);
    Cursor cursor = loop_.cursor_at(*stretch.first_rows);
    for (Index number = *stretch.first_rows, end = number + stretch.rows; number < end; ++number) {
      const auto input = static_cast<Input>(loop_.source.at(cursor.series, number));
      loop_.step.list().compute(instruction_set(), above, row, static_cast<int>(width_), input);
      if (stretch.store && cells) std::copy_n(row, width_, &cells[number]);
      std::swap(above, row);
      if constexpr (Loop::has_stops) {
        if (number + 1 != cursor.stop) continue;
        State state(above, above + width_);
        loop_.cross(cursor, state, stretch.store);
        std::ranges::copy(state, above);
      }
    }
    write_state(above, stretch.states);
  }

  void run_lanes(const Stretch& stretch) const override {
    const auto compute_row = [this](const auto& row) { loop_.step.list().compute(instruction_set(), row); };
    GridBody<Loop, Input, lanes, decltype(compute_row)> body(instruction_set(), loop_.step.size(),
                                                             stored_column<Cell>(loop_.sink), stretch, compute_row);
    run_in_lockstep(instruction_set(), loop_, stretch, body);
  }

 private:
  /// The functors were compiled for one input type, to which the loop's own converts.
  using Input = typename Loop::Step::Input;
  static constexpr int lanes = tuning::cpu::more_lanes;

  template <class Cells>
  void write_state(const Cells& row, std::byte* state) const {
    for (std::size_t j = 0; j < width_; ++j) store_canonical<Cell>(row[j], state + j * sizeof(Cell));
  }

  const Loop& loop_;
  std::size_t width_;
};

}  // namespace specwave::detail::cpu
