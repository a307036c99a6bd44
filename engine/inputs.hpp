// What a solve may read beside a plain range, and how its rows are arranged. These are views: they own nothing.
#pragma once

#include <specwave/engine/layout.hpp>
#include <specwave/engine/ranges.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/sink.hpp>

#include <concepts>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

namespace specwave {

/// A batch of `series` series with `rows` rows each.
struct EqualLengths {
  Index series = 0;
  Index rows = 0;
};

namespace detail {

/// Throws std::invalid_argument, beginning with `what`, for a negative or absurd count.
Index checked_count(Index count, const char* what);

/// Throws std::invalid_argument unless the lengths make sense and add up to `rows`.
Layout equal_layout(const EqualLengths& lengths, std::optional<Index> rows);

/// The base of all that may stand in a `zip` and is no range.
struct Part {};

struct RowNumbers : Part {
  using Value = Index;
  static constexpr bool on_device = false;
  std::optional<Index> count;
};

template <class ViewType>
struct Shared : Part {
  using Value = typename ViewType::Value;
  static constexpr bool on_device = ViewType::on_device;
  ViewType view;
};

template <class ViewType>
struct PerSeries : Part {
  using Value = typename ViewType::Value;
  static constexpr bool on_device = ViewType::on_device;
  ViewType view;
};

template <class T>
constexpr bool is_per_series = false;
template <class ViewType>
constexpr bool is_per_series<PerSeries<ViewType>> = true;

template <class Inner>
struct Lagged : Part {
  using Value = typename Inner::Value;
  static constexpr bool on_device = Inner::on_device;
  Inner inner;
  Index rows;
  Value fill;
};

/// One part, or with kZipped, several that make a tuple.
template <bool kZipped, class... Parts>
struct Zip {
  std::tuple<Parts...> parts;
};

template <class T>
constexpr bool is_zip = false;
template <bool kZipped, class... Parts>
constexpr bool is_zip<Zip<kZipped, Parts...>> = true;

template <class T>
concept Zippable = Viewable<T> || std::derived_from<std::remove_const_t<T>, Part> ||
                   std::same_as<std::remove_const_t<T>, Discard> || is_zip<std::remove_const_t<T>>;

template <Zippable T>
auto as_zip(T& given) {
  if constexpr (is_zip<std::remove_const_t<T>>) {
    return given;
  } else if constexpr (Viewable<T>) {
    return Zip<false, ViewOf<T>>{{view_of(given)}};
  } else {
    return Zip<false, std::remove_const_t<T>>{{given}};
  }
}

template <class... Parts>
Zip<true, Parts...> zip_of(const std::tuple<Parts...>& parts) {
  return {parts};
}

struct NoBatch {};

/// `Lengths` is NoBatch, EqualLengths or a View of offsets.
template <class ZipType, class LengthsType>
struct Arranged {
  using Lengths = LengthsType;
  static constexpr bool is_batch = !std::is_same_v<Lengths, NoBatch>;
  ZipType zip;
  Lengths lengths;
  bool backward = false;
};

template <class T>
constexpr bool is_arranged = false;
template <class ZipType, class Lengths>
constexpr bool is_arranged<Arranged<ZipType, Lengths>> = true;

template <class T>
concept Arrangeable = Zippable<const T> || is_arranged<T>;

template <Arrangeable Input>
auto arranged(const Input& input) {
  if constexpr (is_arranged<Input>) {
    return input;
  } else {
    return Arranged<decltype(as_zip(input)), NoBatch>{as_zip(input), {}};
  }
}

template <class Input, class Lengths>
auto with_lengths(const Input& input, const Lengths& lengths) {
  const auto given = arranged(input);
  static_assert(!decltype(given)::is_batch, "specwave: the input is a batch already");
  return Arranged<decltype(given.zip), Lengths>{given.zip, lengths, given.backward};
}

}  // namespace detail

/// The row's number within its series, for a `zip` whose other inputs say how many rows there are.
inline constexpr detail::RowNumbers row_number{};

/// The same for a loop of `count` rows that has no other input.
template <std::integral Count>
detail::RowNumbers rows(Count count) {
  return {{}, detail::checked_count(static_cast<Index>(count), "rows(n) needs n")};
}

/// Several inputs of one length, which the step takes as `step(state, a, b, ...)` or as one std::tuple. Or several
/// outputs, which take the fields of the struct, pair, tuple or array that the step returns.
template <class... Parts>
auto zip(Parts&&... parts) {
  constexpr bool are_parts = sizeof...(Parts) > 0 && (detail::Zippable<std::remove_reference_t<Parts>> && ...);
  static_assert(are_parts, "specwave: zip takes ranges and views; backward, batch and with_ends go around the zip");
  if constexpr (are_parts) return detail::zip_of(std::tuple_cat(detail::as_zip(parts).parts...));
}

/// One range that every series of a batch reads from its own first row on. It is as long as the longest.
template <class Range>
  requires detail::Viewable<const Range>
auto shared(const Range& range) {
  return detail::Shared<detail::ViewOf<const Range>>{{}, detail::view_of(range)};
}

/// One value for each series of a batch: in a `zip`, its parameters; as the start, its start state.
template <class Range>
  requires detail::Viewable<const Range>
auto per_series(const Range& range) {
  return detail::PerSeries<detail::ViewOf<const Range>>{{}, detail::view_of(range)};
}

/// The value that a range gave `rows` rows earlier in the same series, or `fill` where there was no such row.
///
///   lag(std::vector{5, 6, 7})  // 0, 5, 6
template <class Range>
  requires detail::Viewable<const Range>
auto lag(const Range& range, Index rows = 1, const typename detail::ViewOf<const Range>::Value& fill = {}) {
  return detail::Lagged<detail::ViewOf<const Range>>{
      {}, detail::view_of(range), detail::checked_count(rows, "a lag needs rows"), fill};
}

template <class View>
auto lag(const detail::Shared<View>& range, Index rows = 1, const typename View::Value& fill = {}) {
  return detail::Lagged<detail::Shared<View>>{{}, range, detail::checked_count(rows, "a lag needs rows"), fill};
}

/// The fill comes after the rows.
template <class Range, std::floating_point Fill>
void lag(const Range& range, Fill fill) = delete;

/// Runs each series from its last row to its first. Outputs and row numbers stay with their rows.
template <detail::Arrangeable Input>
auto backward(const Input& input) {
  auto turned = detail::arranged(input);
  turned.backward = !turned.backward;
  return turned;
}

/// Independent series that lie one after another in the input, and in each output.
///
///   batch(input, {.series = 64'000, .rows = 14'600})
template <detail::Arrangeable Input>
auto batch(const Input& input, const EqualLengths& lengths) {
  return detail::with_lengths(input, lengths);
}

/// Series s has the rows from `offsets[s]` up to `offsets[s + 1]`. The offsets go from 0 to the number of rows, and
/// never descend.
template <detail::Arrangeable Input, class Offsets>
  requires detail::Viewable<const Offsets>
auto batch(const Input& input, const Offsets& offsets) {
  static_assert(std::is_integral_v<typename detail::ViewOf<const Offsets>::Value>, "specwave: offsets are integers");
  return detail::with_lengths(input, detail::view_of(offsets));
}

}  // namespace specwave
