// A comparison of bits that owes nothing to the library's.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ranges>
#include <tuple>
#include <type_traits>

namespace test {

/// Bit for bit, but any two NaNs are the same. A struct with padding lists what counts as `fields()`.
template <class T>
bool same(const T& a, const T& b) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
  } else if constexpr (std::ranges::range<T>) {
    return std::ranges::equal(a, b, [](const auto& x, const auto& y) { return same(x, y); });
  } else if constexpr (requires { a.fields(); }) {
    const auto same_as = [&](const auto&... x) {
      return std::apply([&](const auto&... y) { return (same(x, y) && ...); }, b.fields());
    };
    return std::apply(same_as, a.fields());
  } else {
    return std::memcmp(&a, &b, sizeof(T)) == 0;  // NOLINT(bugprone-suspicious-memory-comparison)
  }
}

}  // namespace test
