// Narrow grids whose column functors are registered at run time.
#pragma once

#include <specwave/kernels/cell.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/column_list.hpp>
#include <specwave/kernels/fields.hpp>

#include <cstddef>
#include <stdexcept>
#include <utility>
#include <vector>

namespace specwave {

/// A grid of any width, for the CPU. Its state is a std::vector of cells, and it takes the same functors as `columns`.
/// `InputType` is what they are given; the default suits `rows(n)`.
template <class CellType, class InputType = Index>
class ColumnRegistry {
 public:
  using Cell = CellType;
  using Input = InputType;
  using State = std::vector<Cell>;
  static_assert(detail::Plain<Cell> && detail::Plain<Input>,
                "specwave: cells and inputs must be plain values that own no memory");

  /// Appends a column.
  template <class Functor>
  ColumnRegistry& add(Functor functor) {
    if constexpr (detail::check_column<Functor, Cell, Input>()) list_.append(std::move(functor));
    return *this;
  }

  /// The number of columns.
  int size() const { return list_.width(); }

  const detail::cpu::ColumnList<Cell, Input>& list() const { return list_; }

 private:
  detail::cpu::ColumnList<Cell, Input> list_;
};

namespace detail {

template <class Step>
constexpr bool is_registry = false;
template <class Cell, class Input>
constexpr bool is_registry<ColumnRegistry<Cell, Input>> = true;

struct WrongWidth : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

/// Throws WrongWidth, calling it `row`, unless a row of `width` cells fits a grid that has columns.
void check_row_width(std::size_t width, int columns, const char* row);

}  // namespace detail
}  // namespace specwave
