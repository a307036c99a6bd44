// Steps that fill SIMD registers by themselves.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/instruction_set.hpp>

#include <cstddef>

/// Goes before a loop around `for_each_column` that indexes the state. A GPU keeps that in registers only if the loop
/// is unrolled, and a CPU's compiler keeps the columns there only if it is not.
#ifdef __CUDA_ARCH__
#define SPECWAVE_UNROLL_ON_GPU SPECWAVE_UNROLL
#else
#define SPECWAVE_UNROLL_ON_GPU
#endif

namespace specwave {

/// Calls `body(column)` for the columns below kCount, which must not touch each other's memory. The CPU runs them in
/// SIMD lanes, and a GPU thread one after another.
///
/// A step that is made of such loops declares `static constexpr bool is_wide = true`. It is then compiled for the
/// widest vectors, and a thread runs one block of it at a time.
template <std::size_t kCount, class Body>
SPECWAVE_FN SPECWAVE_INLINE void for_each_column(const Body& body) {
#ifdef __CUDA_ARCH__
  SPECWAVE_UNROLL
  for (std::size_t column = 0; column < kCount; ++column) body(column);
#else
  detail::cpu::for_each_lane<kCount>([&](int lane) SPECWAVE_INLINE_LAMBDA { body(static_cast<std::size_t>(lane)); });
#endif
}

namespace detail {

template <class Step>
concept WideStep = Step::is_wide;

}  // namespace detail
}  // namespace specwave
