// Counting and reversing bits, on either processor.
#pragma once

#include <specwave/kernels/config.hpp>

#include <bit>
#include <cstdint>

namespace specwave {

SPECWAVE_FN SPECWAVE_INLINE int count_ones(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return std::popcount(bits);
#endif
}

/// `bits` must not be 0.
SPECWAVE_FN SPECWAVE_INLINE int lowest_one(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __ffsll(static_cast<long long>(bits)) - 1;
#else
  return __builtin_ctzll(bits);
#endif
}

SPECWAVE_FN SPECWAVE_INLINE std::uint32_t reversed_bits(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __brev(bits);
#else
  bits = (bits >> 1 & 0x55555555U) | (bits & 0x55555555U) << 1;
  bits = (bits >> 2 & 0x33333333U) | (bits & 0x33333333U) << 2;
  return __builtin_bswap32((bits >> 4 & 0x0F0F0F0FU) | (bits & 0x0F0F0F0FU) << 4);
#endif
}

}  // namespace specwave
