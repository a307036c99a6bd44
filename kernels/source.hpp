// Where a row's input comes from. A source is a few leaves, each of which gives one value `at(series, row)`.
#pragma once

#include <specwave/kernels/column.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/series.hpp>

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace specwave::detail {

/// A value for each row of the loop.
template <class T>
struct ByRow {
  using Value = T;
  Column<const T> column;

  SPECWAVE_FN static Index index_of(const Series& /*series*/, Index row) { return row; }
  SPECWAVE_FN const T& at(const Series& /*series*/, Index row) const { return column[row]; }
};

/// The same rows for every series. Backward, the column's stride is negative, and it is read at negative indices.
template <class T>
struct ByRowInSeries {
  using Value = T;
  Column<const T> column;
  bool backward;

  SPECWAVE_FN Index index_of(const Series& series, Index row) const {
    return row - (backward ? series.end - 1 : series.begin);
  }
  SPECWAVE_FN const T& at(const Series& series, Index row) const { return column[index_of(series, row)]; }
};

/// A value for each series.
template <class T>
struct BySeries {
  using Value = T;
  Column<const T> column;

  SPECWAVE_FN const T& at(const Series& series, Index /*row*/) const { return column[series.index]; }
};

/// The row's number in its series.
struct RowNumber {
  using Value = Index;
  bool backward;
  Index last_number;  ///< backward: of the row that runs last in this chunk

  SPECWAVE_FN Index at(const Series& series, Index row) const {
    return backward ? last_number + series.end - 1 - row : series.done(row);
  }
};

/// What `Inner` gave `rows` rows earlier in the same series.
template <class Inner>
struct Lag {
  using Value = typename Inner::Value;
  Inner inner;
  Index rows;
  Value fill;
  Column<const Value> history;  ///< of each series, the values of its first `rows` rows; without it they get `fill`

  SPECWAVE_FN Value at(const Series& series, Index row) const {
    if (row - rows >= series.begin) return inner.at(series, row - rows);
    return history ? (&history[series.index])[row - series.begin] : fill;
  }
};

/// Whether the leaf streams through memory, a value for each row.
template <class Leaf>
constexpr bool streams = false;
template <class T>
constexpr bool streams<ByRow<T>> = true;
template <class T>
constexpr bool streams<Lag<ByRow<T>>> = true;

template <class Leaf>
constexpr bool is_by_series = false;
template <class T>
constexpr bool is_by_series<BySeries<T>> = true;

template <class Leaf>
constexpr bool is_lag = false;
template <class Inner>
constexpr bool is_lag<Lag<Inner>> = true;

/// The input made of these values: a tuple if they were zipped.
template <bool kZipped, class... Values>
using InputFrom = std::conditional_t<kZipped, std::tuple<Values...>, std::tuple_element_t<0, std::tuple<Values...>>>;

template <bool kZipped, class... Leaves>
struct Source {
  using Value = InputFrom<kZipped, typename Leaves::Value...>;
  static constexpr std::size_t streamed_bytes = ((streams<Leaves> ? sizeof(typename Leaves::Value) : 0) + ...);
  static constexpr std::size_t widest_bytes = std::max({sizeof(typename Leaves::Value)...});
  static constexpr bool reads_series = !(std::is_same_v<Leaves, ByRow<typename Leaves::Value>> && ...);

  std::tuple<Leaves...> leaves;

  SPECWAVE_FN SPECWAVE_INLINE Value at(const Series& series, Index row) const {
    return at(series, row, std::index_sequence_for<Leaves...>{});
  }

 private:
  template <std::size_t... kLeaf>
  SPECWAVE_FN SPECWAVE_INLINE Value at(const Series& series, Index row, std::index_sequence<kLeaf...> /*all*/) const {
    return Value(std::get<kLeaf>(leaves).at(series, row)...);
  }
};

}  // namespace specwave::detail
