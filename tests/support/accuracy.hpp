// How near a scan comes to a loop in long doubles.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

namespace test {

template <class Outputs>
auto as_vector(const Outputs& outputs) {
  return std::vector(outputs.begin(), outputs.end());
}

/// The scan's largest error against `exact`, over that of the plain loop.
template <class T, class Scanned>
double error_ratio(const Scanned& scanned, const std::vector<T>& plain, const std::vector<long double>& exact) {
  long double scan_error = 0;
  long double plain_error = 0;
  for (std::size_t row = 0; row < exact.size(); ++row) {
    if (std::isnan(scanned[row])) return std::numeric_limits<double>::infinity();
    scan_error = std::max(scan_error, std::abs(scanned[row] - exact[row]));
    plain_error = std::max(plain_error, std::abs(plain[row] - exact[row]));
  }
  return static_cast<double>(scan_error / plain_error);
}

}  // namespace test
