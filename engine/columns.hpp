// Narrow grids whose column functors are registered at compile time.
#pragma once

#include <specwave/kernels/fields.hpp>
#include <specwave/kernels/grid.hpp>

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace specwave {
namespace detail {

template <class Functor>
ColumnGroup<Functor, 1, true> as_group(const Functor& functor) {
  return {{functor}};
}

template <class Functor, std::size_t kCount>
ColumnGroup<Functor, static_cast<int>(kCount), false> as_group(const std::array<Functor, kCount>& functors) {
  return {functors};
}

template <class Functor, int kCount, bool kShared>
ColumnGroup<Functor, kCount, kShared> as_group(const ColumnGroup<Functor, kCount, kShared>& group) {
  return group;
}

template <class... Groups>
constexpr int first_column(std::size_t group) {
  constexpr std::array counts{Groups::count...};
  int first = 0;
  for (std::size_t i = 0; i < group; ++i) first += counts[i];
  return first;
}

template <class Cell, std::size_t... kNumber, class... Groups>
auto make_grid(std::index_sequence<kNumber...> /*numbers*/, const Groups&... groups) {
  static_assert(((Groups::count > 0) && ...), "specwave: a group of columns cannot be empty");
  return Grid<Cell, Placed<first_column<Groups...>(kNumber), Groups>...>{{groups}...};
}

}  // namespace detail

/// `kCount` neighbouring columns that share one functor.
template <int kCount, class Functor>
auto repeat(Functor functor) {
  static_assert(kCount > 0, "specwave: repeat<N> needs at least one column");
  return detail::ColumnGroup<Functor, kCount, true>{{std::move(functor)}};
}

/// A grid with these columns from left to right: each a functor, a `repeat`, or a std::array of functors. The grid is a
/// step whose state and output are a `Row<Cell, width>`, and it runs on every back end.
///
/// A functor is called as `f(at, input)` or `f(at)` and returns its cell; `at.above(j)` is any cell of the row above,
/// and `at.left(j)`, for j < `at.column`, a cell of this row. One that reads many cells is faster as a fold:
///
///   sum = f.start(column, input)
///   sum = f.above(sum, column, j, cell)   for each cell j of the row above
///   sum = f.left(sum, column, j, cell)    for each cell j to the left, if there is such a member
///   cell = f.finish(sum, column)
template <class Cell, class... Columns>
auto columns(Columns... functors) {
  static_assert(sizeof...(Columns) > 0, "specwave: a grid needs at least one column");
  static_assert(detail::Plain<Cell>, "specwave: a cell must be a plain value that owns no memory");
  return detail::make_grid<Cell>(std::index_sequence_for<Columns...>{}, detail::as_group(functors)...);
}

}  // namespace specwave
