// Sees the state of an affine step as a vector: a number, a std::array or a fixed-size Eigen vector.
#pragma once

#include <specwave/engine/twice.hpp>
#include <specwave/kernels/config.hpp>

#include <array>
#include <cstddef>
#include <type_traits>

namespace specwave::detail {

template <class State>
struct Coordinates {
  using Number = State;
  template <class Other>
  using With = Other;  ///< the same shape, of other numbers
  static constexpr int count = 1;
  static constexpr bool is_vector = false;
};

template <class T, std::size_t kCount>
struct Coordinates<std::array<T, kCount>> {
  using Number = T;
  template <class Other>
  using With = std::array<Other, kCount>;
  static constexpr int count = kCount;
  static constexpr bool is_vector = true;
};

template <class Vector>
  requires(Vector::IsVectorAtCompileTime != 0 && Vector::SizeAtCompileTime > 0)
struct Coordinates<Vector> : Coordinates<std::array<typename Vector::Scalar, Vector::SizeAtCompileTime>> {};

template <class Vector>
SPECWAVE_FN SPECWAVE_INLINE decltype(auto) coordinate(Vector& vector, [[maybe_unused]] int i) {
  if constexpr (!Coordinates<std::remove_const_t<Vector>>::is_vector) {
    return vector;
  } else {
    return vector.data()[i];
  }
}

/// `sum + a * b`, which a float or a double rounds twice. Integers wrap.
template <class Number>
SPECWAVE_FN SPECWAVE_INLINE Number add_product(Number sum, Number a, Number b) {
  if constexpr (std::is_integral_v<Number>) {
    using Unsigned = std::make_unsigned_t<decltype(a * b)>;
    return static_cast<Number>(static_cast<Unsigned>(sum) + static_cast<Unsigned>(a) * static_cast<Unsigned>(b));
  } else if constexpr (requires { fused(a, b, sum); }) {
    return fused(a, b, sum);
  } else {
    return sum + a * b;
  }
}

}  // namespace specwave::detail
