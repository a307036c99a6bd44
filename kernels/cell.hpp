// How one cell of a narrow grid is computed from its column's functor.
#pragma once

#include <specwave/kernels/call.hpp>
#include <specwave/kernels/config.hpp>

#include <cassert>
#include <type_traits>

namespace specwave::detail {

/// What a column functor sees of the grid. `Cells` is anything that gives a row's cells by number.
template <class Cells>
class At {
 public:
  SPECWAVE_FN At(Cells above, Cells row, int this_column, int width)
      : column(this_column), columns(width), above_(above), row_(row) {}

  int column;   ///< the cell being computed
  int columns;  ///< the grid's width

  /// Any cell of the row above.
  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN SPECWAVE_INLINE auto above(int j) const {
    assert(0 <= j && j < columns && "at.above(j) needs 0 <= j < at.columns");
    return above_[j];
  }

  /// A cell of this row that is already computed.
  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN SPECWAVE_INLINE auto left(int j) const {
    assert(0 <= j && j < column && "at.left(j) needs 0 <= j < at.column");
    return row_[j];
  }

 private:
  Cells above_;
  Cells row_;
};

/// A fold's `start` member as a functor.
template <class Functor>
struct StartOf {
  const Functor& fold;

  SPECWAVE_CALLS_USER_CODE
  template <class... Inputs>
    requires requires(const Functor& functor, const Inputs&... inputs) { functor.start(0, inputs...); }
  SPECWAVE_FN SPECWAVE_INLINE auto operator()(int column, const Inputs&... inputs) const {
    return fold.start(column, inputs...);
  }
};

/// A functor with a `start` member is taken for a fold, and then has to be a whole one.
template <class Functor, class Input>
concept Fold = CallableWithInput<StartOf<Functor>, Input, int&>;

template <class Functor, class Input>
SPECWAVE_FN SPECWAVE_INLINE auto start_fold(const Functor& fold, int column, const Input& input) {
  return call_with_input(StartOf<Functor>{fold}, input, column);
}

template <class Functor, class Input>
using FoldSum = decltype(start_fold(*static_cast<const Functor*>(nullptr), 0, *static_cast<const Input*>(nullptr)));

template <class Functor, class Sum, class Cell>
concept FoldsLeft = requires(const Functor& fold, const Sum& sum, const Cell& cell) { fold.left(sum, 0, 0, cell); };

// A class derived from both has an ambiguous `left` exactly when the functor has one, whatever its signature.
struct HasLeft {
  int left;
};
template <class Functor>
struct WithSecondLeft : Functor, HasLeft {};
template <class Functor>
concept NamesLeft =
    requires { &Functor::left; } || (!std::is_final_v<Functor> && !requires { &WithSecondLeft<Functor>::left; });

template <class Functor, class Cell, class Input>
concept WholeFold = requires(const Functor& fold, FoldSum<Functor, Input>& sum, const Cell& cell) {
  sum = fold.above(sum, 0, 0, cell);
  static_cast<Cell>(fold.finish(sum, 0));
} && (FoldsLeft<Functor, FoldSum<Functor, Input>, Cell> || !NamesLeft<Functor>);

template <class Functor, class Cell, class Input>
concept CellFunction = CallableWithInput<Functor, Input, const At<const Cell*>&> &&
                       requires(const Functor& functor, const Input& input, const At<const Cell*>& at) {
                         static_cast<Cell>(call_with_input(functor, input, at));
                       };

/// Fails the build, with the reason, unless `Functor` can compute a column.
template <class Functor, class Cell, class Input>
constexpr bool check_column() {
  if constexpr (Fold<Functor, Input>) {
    static_assert(WholeFold<Functor, Cell, Input>,
                  "specwave: a fold needs the const members start(column, input), above(sum, column, j, cell) and "
                  "finish(sum, column); left(sum, column, j, cell) is optional");
    return WholeFold<Functor, Cell, Input>;
  } else {
    static_assert(CellFunction<Functor, Cell, Input>,
                  "specwave: a column functor is called as f(const auto& at, input) or f(const auto& at), is const, "
                  "and returns the cell");
    return CellFunction<Functor, Cell, Input>;
  }
}

/// The definition of a cell. The lane and warp kernels reorder the work, but never the operations on one sum.
SPECWAVE_CALLS_USER_CODE
template <class Cell, class Functor, class Cells, class Input>
SPECWAVE_FN SPECWAVE_INLINE Cell compute_cell(const Functor& functor, const At<Cells>& at, const Input& input) {
  if constexpr (Fold<Functor, Input>) {
    auto sum = start_fold(functor, at.column, input);
    for (int j = 0; j < at.columns; ++j) sum = functor.above(sum, at.column, j, at.above(j));
    if constexpr (FoldsLeft<Functor, decltype(sum), Cell>) {
      for (int j = 0; j < at.column; ++j) sum = functor.left(sum, at.column, j, at.left(j));
    }
    return static_cast<Cell>(functor.finish(sum, at.column));
  } else {
    return static_cast<Cell>(call_with_input(functor, input, at));
  }
}

}  // namespace specwave::detail
