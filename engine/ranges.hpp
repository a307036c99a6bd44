// The ranges that a solve reads and writes, and how each becomes a source or a sink.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/loop.hpp>

#include <concepts>
#include <cstddef>
#include <ranges>
#include <type_traits>
#include <utility>

namespace specwave {

/// Device memory that someone else owns.
template <class T>
class DeviceSpan {
 public:
  DeviceSpan() = default;
  DeviceSpan(T* data, std::size_t size) : data_(data), size_(size) {}

  T* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

/// The input that `rows` makes.
class RowNumbers {
 public:
  /// Throws std::invalid_argument if `count` is negative.
  explicit RowNumbers(Index count);

  Index size() const { return count_; }

 private:
  Index count_;
};

/// The numbers 0 to `count` - 1, for a loop that has no other input.
template <std::integral Count>
RowNumbers rows(Count count) {
  return RowNumbers(static_cast<Index>(count));
}

/// As the output of `solve_into`: keep only the end state.
inline constexpr Discard discard{};

namespace detail {

/// Where a source's or a sink's values lie.
enum class Place { nowhere, host, device };

template <class Range>
constexpr bool is_device_span = false;
template <class T>
constexpr bool is_device_span<DeviceSpan<T>> = true;

/// thrust::device_vector and its kin, recognised by their fancy pointer so that Thrust need not be included.
template <class Range>
concept ThrustRange = requires(Range& range) {
  range.size();
  requires std::is_pointer_v<decltype(range.data().get())>;
};

template <class Range>
concept DeviceRange = is_device_span<std::remove_cv_t<Range>> || ThrustRange<Range>;

/// Eigen's matrices and strided views have `data()` and `size()` too.
template <class Range>
concept MayHaveGaps = requires { Range::InnerStrideAtCompileTime; } &&
                      (Range::InnerStrideAtCompileTime != 1 || Range::IsVectorAtCompileTime == 0);

template <class Range>
concept HostRange = !DeviceRange<Range> && !MayHaveGaps<Range> && requires(Range& range) {
  std::size(range);
  requires std::is_pointer_v<decltype(std::data(range))>;
};

template <class Range>
constexpr Place place_of = DeviceRange<Range> ? Place::device : (HostRange<Range> ? Place::host : Place::nowhere);

template <class Range>
concept InputRange = place_of<Range> != Place::nowhere || std::same_as<std::remove_cv_t<Range>, RowNumbers>;

template <class Range>
auto* first_of(Range& range) {
  if constexpr (ThrustRange<Range>) {
    return range.data().get();
  } else {
    return std::data(range);
  }
}

template <class Range>
using ElementOf = std::remove_pointer_t<decltype(first_of(std::declval<Range&>()))>;

template <class Range>
concept OutputRange = std::same_as<std::remove_cv_t<Range>, Discard> ||
                      (place_of<Range> != Place::nowhere && !std::is_const_v<ElementOf<Range>>);

template <class Range>
auto source_of(const Range& range) {
  if constexpr (place_of<const Range> == Place::nowhere) {
    return CountingSource{};
  } else {
    return ArraySource<std::remove_cv_t<ElementOf<const Range>>>{first_of(range)};
  }
}

template <class Range>
auto sink_of(Range& range) {
  if constexpr (place_of<Range> == Place::nowhere) {
    return DiscardSink{};
  } else {
    return ArraySink<ElementOf<Range>>{first_of(range)};
  }
}

/// A range, whatever its type.
struct Extent {
  const void* first = nullptr;
  std::size_t count = 0;
  std::size_t element_bytes = 0;
  Place place = Place::nowhere;

  std::size_t bytes() const { return count * element_bytes; }
};

template <class Range>
Extent extent_of(Range& range) {
  if constexpr (place_of<Range> == Place::nowhere) {
    return {};
  } else {
    return {first_of(range), static_cast<std::size_t>(std::size(range)), sizeof(ElementOf<Range>), place_of<Range>};
  }
}

/// Throws std::invalid_argument unless `output` has `per_row` values for each row and lies apart from `input`.
void check_ranges(const Extent& input, const Extent& output, Index rows, std::size_t per_row);

}  // namespace detail
}  // namespace specwave
