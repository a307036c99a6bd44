// What a job of `for_each` and its kin sees of the processor.
#pragma once

#include <specwave/kernels/config.hpp>

#include <cstddef>
#include <type_traits>

namespace specwave {

struct ItemCost {
  double nanoseconds = 1;  ///< on one core; it decides only how many threads are woken
  std::size_t scratch_bytes = 0;
  bool returns_flags = false;
};

struct ItemsRun {
  unsigned flags = 0;
  Index threads = 0;
};

template <int kLanes>
using LaneCount = std::integral_constant<int, kLanes>;

namespace detail {

template <class T, int kLanes>
struct SimdOf {
  using type __attribute__((vector_size(sizeof(T) * kLanes))) = T;
};

template <class T>
struct SimdOf<T, 1> {
  using type = T;
};

}  // namespace detail

/// A number for each lane, with the operators of one. With one lane it is that number.
template <class T, int kLanes>
using Simd = typename detail::SimdOf<T, kLanes>::type;

template <class Value>
SPECWAVE_FN SPECWAVE_INLINE auto lane_of(const Value& value, [[maybe_unused]] int lane) {
  if constexpr (std::is_arithmetic_v<Value>) {
    return value;
  } else {
    return value[lane];
  }
}

template <class Value, class T>
SPECWAVE_FN SPECWAVE_INLINE void set_lane(Value& value, [[maybe_unused]] int lane, T number) {
  if constexpr (std::is_arithmetic_v<Value>) {
    value = number;
  } else {
    value[lane] = number;
  }
}

}  // namespace specwave
