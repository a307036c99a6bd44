// The ranges that a solve reads and writes, and the one view of memory that all of them become.
#pragma once

#include <specwave/kernels/column.hpp>
#include <specwave/kernels/config.hpp>

#include <cstddef>
#include <iterator>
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

namespace detail {

/// Evenly spaced values that someone else owns. T is const if they are read-only.
template <class T, Place kPlace>
struct View {
  using Element = T;
  using Value = std::remove_const_t<T>;
  static constexpr bool on_device = kPlace == Place::device;

  Extent extent;
};

template <class Range>
constexpr bool is_view = false;
template <class T, Place kPlace>
constexpr bool is_view<View<T, kPlace>> = true;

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

/// Eigen's types, recognised in the same way. Its matrices have `data()` and `size()` too, but no single stride.
template <class Range>
concept EigenType = requires { Range::IsVectorAtCompileTime; };

template <class Range>
concept HasData = requires(Range& range) {
  std::size(range);
  requires std::is_pointer_v<decltype(std::data(range))>;
};

template <class Range>
concept Viewable = is_view<std::remove_const_t<Range>> || ThrustRange<Range> ||
                   (HasData<Range> && (!EigenType<Range> || Range::IsVectorAtCompileTime != 0));

template <Viewable Range>
auto view_of(Range& range) {
  if constexpr (is_view<std::remove_const_t<Range>>) {
    return range;
  } else {
    auto* const first = [&] {
      if constexpr (ThrustRange<Range>) {
        return range.data().get();
      } else {
        return std::data(range);
      }
    }();
    constexpr Place place =
        ThrustRange<Range> || is_device_span<std::remove_const_t<Range>> ? Place::device : Place::host;
    Extent extent = Extent::of(first, static_cast<Index>(std::size(range)), place);
    if constexpr (EigenType<Range>) extent.stride_bytes *= range.innerStride();
    return View<std::remove_pointer_t<decltype(first)>, place>{extent};
  }
}

template <class Range>
using ViewOf = decltype(view_of(std::declval<Range&>()));

template <class Range>
concept WritableRange = Viewable<Range> && !std::is_const_v<typename ViewOf<Range>::Element>;

/// Throws std::invalid_argument unless `stride` is positive and `first` is not negative.
Extent every_nth(const Extent& extent, Index stride, Index first);

}  // namespace detail

/// The values `first`, `first + stride`, ... of a range, as an input or an output. Like all views it owns nothing.
///
///   strided(interleaved_stereo, 2, 1)  // the right channel
template <class Range>
  requires detail::Viewable<std::remove_reference_t<Range>>
auto strided(Range&& range, Index stride, Index first = 0) {
  auto view = detail::view_of(range);
  view.extent = detail::every_nth(view.extent, stride, first);
  return view;
}

}  // namespace specwave
