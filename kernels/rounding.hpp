// Finds out at run time whether code was compiled with flags that change its rounding but define no macro.
#pragma once

#include <specwave/kernels/config.hpp>

namespace specwave::detail {

/// The values must reach the tests unknown to the compiler: through volatile memory, or as a kernel's arguments.
struct RoundingProbe {
  float near_one = 1 + 0x1p-13F;
  float its_square = 1 + 0x1p-12F;  ///< without the exact square's last term, 2^-26
  float least_normal = 0x1p-126F;

  /// True if a product and a sum are fused. Otherwise the difference is 0 or 2^-23, by the rounding mode.
  SPECWAVE_FN SPECWAVE_INLINE static bool contracts(float near_one, float its_square) {
    return near_one * near_one - its_square == 0x1p-26F;
  }

  /// True under --use_fast_math or --ftz=true.
  SPECWAVE_FN SPECWAVE_INLINE static bool flushes(float least_normal) { return least_normal * 0.5F == 0; }

  SPECWAVE_FN SPECWAVE_INLINE bool is_exact() const {
    return !contracts(near_one, its_square) && !flushes(least_normal);
  }
};

}  // namespace specwave::detail
