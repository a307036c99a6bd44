// Prefix sums whose floats are accurate, and repeat bit for bit.
#pragma once

#include <specwave/specwave.hpp>

namespace specwave::problems {
inline namespace SPECWAVE_DIALECT {

/// Each output is `start` plus the inputs up to and including its own, in the type of `start`. Integers wrap.
///
///   prefix_sum(Cpu{}, 0, std::vector{3, 1, 4}).outputs;  // {3, 4, 8}
template <class Backend, class Start, class Input>
auto prefix_sum(Backend&& backend, const Start& start, const Input& input, const Options& options = {}) {
  return affine_scan(backend, 1, start, input, options);
}

template <class Backend, class Start, class Input, class Output>
auto prefix_sum_into(Backend&& backend, const Start& start, const Input& input, Output&& output,
                     const Options& options = {}) {
  return affine_scan_into(backend, 1, start, input, output, options);
}

}  // namespace SPECWAVE_DIALECT
}  // namespace specwave::problems
