// How far apart two states are.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/fields.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <type_traits>
#include <vector>

namespace specwave::detail {

/// The kind of number that a leaf is made of: `float` for itself, for std::complex<float> and for Eigen::Vector2f.
template <class Leaf>
struct NumberIn : std::type_identity<Leaf> {};
template <class Leaf>
  requires requires(const Leaf& leaf) { leaf.imag(); }
struct NumberIn<Leaf> : NumberIn<typename Leaf::value_type> {};

/// Compares states number by number. Two floats are within the tolerance if they are equal, both NaN, or finite and at
/// most `absolute + relative * |truth|` apart. All else must have the same bits.
struct Gap {
  double absolute;
  double relative;
  double largest = 0;
  bool is_within = true;

  template <class State>
  SPECWAVE_FN SPECWAVE_INLINE void measure(State truth, State other) {
    const auto* const other_bytes = reinterpret_cast<const std::byte*>(&other);
    for_each_leaf(truth, [&]<class Leaf>(Leaf& leaf, std::size_t offset) {
      using Number = typename NumberIn<Leaf>::type;
      static_assert(
          std::is_scalar_v<Number>,
          "specwave: a tolerance must see the state's numbers: use numbers, arrays, pairs, tuples, std::complex, Eigen "
          "types, and structs of up to 16 of those with no constructor or base class");
      constexpr std::size_t size = std::is_floating_point_v<Number> ? sizeof(Number) : 1;
      SPECWAVE_UNROLL
      for (std::size_t at = 0; at < sizeof(Leaf); at += size) {
        const std::byte* const own = reinterpret_cast<const std::byte*>(&leaf) + at;
        if constexpr (std::is_floating_point_v<Number>) {
          compare(load_value<Number>(own), load_value<Number>(other_bytes + offset + at));
        } else {
          is_within = is_within && *own == other_bytes[offset + at];
        }
      }
    });
  }

  template <class Cell>
  void measure(const std::vector<Cell>& truth, const std::vector<Cell>& other) {
    for (std::size_t j = 0; j < truth.size(); ++j) measure<Cell>(truth[j], other[j]);
  }

 private:
  template <class Number>
  SPECWAVE_FN SPECWAVE_INLINE void compare(Number truth, Number other) {
    if (truth == other || (std::isnan(truth) && std::isnan(other))) return;
    using Wide = std::common_type_t<Number, double>;
    const auto gap = static_cast<double>(std::abs(Wide{truth} - Wide{other}));
    is_within = is_within && std::isfinite(gap) && gap <= absolute + relative * std::abs(static_cast<double>(truth));
    largest = std::max(largest, gap);
  }
};

}  // namespace specwave::detail
