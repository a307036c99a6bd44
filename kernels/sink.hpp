// Where a row's output goes. A sink is a few leaves, each of which takes one field of it.
//
// A leaf may keep a sum over the current group of rows. Sums travel with the state and are validated with it, but are
// written out and emptied at the end of each group, so they never stop a loop from forgetting.
#pragma once

#include <specwave/kernels/call.hpp>
#include <specwave/kernels/column.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/fields.hpp>
#include <specwave/kernels/series.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>

namespace specwave {

/// The type of `specwave::discard`, and the output of a step that returns nothing.
struct Discard {};

namespace detail {

/// Groups of 64 rows, one for each bit of a mask. This is no tuning constant: it decides how float totals round.
constexpr int sum_group_shift = 6;

// Each leaf's `take(sum, field)` returns what the row stores in `column`, or Discard.

struct Drop {
  using Sum = Discard;
  using Stored = Discard;

  template <class Field>
  SPECWAVE_FN static Discard take(Sum& /*sum*/, const Field& /*field*/) {
    return {};
  }
};

template <class T>
struct Store {
  using Sum = Discard;
  using Stored = T;
  Column<T> column;

  SPECWAVE_CALLS_USER_CODE
  template <class Field>
  SPECWAVE_FN SPECWAVE_INLINE static T take(Sum& /*sum*/, const Field& field) {
    return static_cast<T>(field);
  }
};

/// Folds each group. With kRunning, every row stores its group's fold so far.
template <class T, class Operation, bool kRunning>
struct Accumulate {
  using Sum = T;
  using Stored = std::conditional_t<kRunning, T, Discard>;
  Column<T> column;
  T* group_sums;
  Column<const T> resumed;  ///< each series' sum over the group that its last chunk left open
  Operation operation;
  T identity;

  SPECWAVE_FN T empty() const { return identity; }
  SPECWAVE_FN T first(const Series& series) const { return resumed ? resumed[series.index] : identity; }

  SPECWAVE_CALLS_USER_CODE
  template <class Field>
  SPECWAVE_FN SPECWAVE_INLINE Stored take(T& sum, const Field& field) const {
    sum = static_cast<T>(operation(sum, static_cast<T>(field)));
    if constexpr (kRunning) {
      return sum;
    } else {
      return {};
    }
  }
};

/// Stores only the values that are present, each at its own row. The sum has a bit for each row, the latest lowest.
template <class T>
struct Mark {
  using Sum = std::uint64_t;
  using Stored = T;
  Column<T> column;
  Sum* group_sums;

  SPECWAVE_FN static Sum empty() { return 0; }
  SPECWAVE_FN static Sum first(const Series& /*series*/) { return 0; }

  SPECWAVE_CALLS_USER_CODE
  template <class Field>
  SPECWAVE_FN SPECWAVE_INLINE static T take(Sum& marks, const Field& field) {
    marks = 2 * marks + (field.has_value() ? 1 : 0);
    if constexpr (requires { field.value_or(*field); }) {
      return field.has_value() ? static_cast<T>(*field) : T{};
    } else {
      return static_cast<T>(field.value);
    }
  }
};

template <class Leaf>
constexpr bool keeps_sum = !std::is_same_v<typename Leaf::Sum, Discard>;

template <class Leaf>
constexpr bool stores_some_rows = false;
template <class T>
constexpr bool stores_some_rows<Mark<T>> = true;

template <class Leaf>
constexpr bool stores_every_row = !std::is_same_v<typename Leaf::Stored, Discard> && !stores_some_rows<Leaf>;

/// Writes what `take` returned straight to memory.
template <class Leaf>
SPECWAVE_FN SPECWAVE_INLINE void store_row(const Leaf& leaf, Index row, const typename Leaf::Stored& value,
                                           const typename Leaf::Sum& sum) {
  if constexpr (stores_every_row<Leaf>) {
    leaf.column[row] = value;
  } else if constexpr (stores_some_rows<Leaf>) {
    if ((sum & 1) != 0) leaf.column[row] = value;
  }
}

template <std::size_t kNumber>
struct PickField {
  template <class... Fields>
  SPECWAVE_FN SPECWAVE_INLINE auto operator()(Fields&... fields) const {
    return std::get<kNumber>(std::tie(fields...));
  }
};

/// A field of a struct, pair, tuple or array.
template <std::size_t kNumber, class Output>
SPECWAVE_FN SPECWAVE_INLINE auto field_of(Output& output) {
  if constexpr (Array<Output>) {
    return output[kNumber];
  } else {
    return with_fields(output, PickField<kNumber>{});
  }
}

template <bool kZipped, class... Leaves>
struct Sink {
  using Sums = std::tuple<typename Leaves::Sum...>;
  template <std::size_t kNumber>
  using Leaf = std::tuple_element_t<kNumber, std::tuple<Leaves...>>;
  static constexpr std::size_t count = sizeof...(Leaves);
  static constexpr bool has_sums = (keeps_sum<Leaves> || ...);
  static constexpr std::size_t streamed_bytes =
      ((stores_every_row<Leaves> ? sizeof(typename Leaves::Stored) : 0) + ...);
  static constexpr std::size_t widest_bytes = std::max({sizeof(typename Leaves::Stored)...});

  std::tuple<Leaves...> leaves;

  /// Hands out one row's output, and calls `put(leaf's number, stored, sum)` for each leaf.
  template <class Output, class Put>
  SPECWAVE_FN SPECWAVE_INLINE void take(Sums& sums, Output& output, const Put& put) const {
    for_each_number<count>([&](auto number) SPECWAVE_INLINE_LAMBDA {
      constexpr std::size_t i = decltype(number)::value;
      auto& sum = std::get<i>(sums);
      if constexpr (kZipped) {
        put(number, std::get<i>(leaves).take(sum, field_of<i>(output)), sum);
      } else {
        put(number, std::get<i>(leaves).take(sum, output), sum);
      }
    });
  }

  /// Calls `visit(leaf, sum)` for each leaf that keeps one.
  template <class Visit>
  SPECWAVE_FN SPECWAVE_INLINE void for_each_sum(Sums& sums, const Visit& visit) const {
    for_each_number<count>([&](auto number) SPECWAVE_INLINE_LAMBDA {
      constexpr std::size_t i = decltype(number)::value;
      if constexpr (keeps_sum<Leaf<i>>) visit(std::get<i>(leaves), std::get<i>(sums));
    });
  }
};

using NoSink = Sink<false, Drop>;

}  // namespace detail
}  // namespace specwave
