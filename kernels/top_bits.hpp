// From a test on each byte of a Simd value to a bit for each.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/instruction_set.hpp>
#include <specwave/kernels/simd.hpp>

#if defined(__x86_64__) && !defined(__CUDACC__)
#include <immintrin.h>
#endif

#include <cstdint>

namespace specwave {

/// The top bit of each byte, the first byte's lowest.
SPECWAVE_FN SPECWAVE_INLINE std::uint64_t top_bits(std::uint64_t bytes) {
  return (bytes & 0x8080808080808080) * 0x0002040810204081 >> 56;
}

#if defined(__x86_64__) && !defined(__CUDACC__)
inline std::uint64_t top_bits(const Simd<std::uint64_t, 2>& bytes) {
  return static_cast<std::uint32_t>(_mm_movemask_epi8(reinterpret_cast<__m128i>(bytes)));
}
__attribute__((SPECWAVE_AVX2)) inline std::uint64_t top_bits(const Simd<std::uint64_t, 4>& bytes) {
  return static_cast<std::uint32_t>(_mm256_movemask_epi8(reinterpret_cast<__m256i>(bytes)));
}
__attribute__((SPECWAVE_AVX512)) inline std::uint64_t top_bits(const Simd<std::uint64_t, 8>& bytes) {
  return _mm512_movepi8_mask(reinterpret_cast<__m512i>(bytes));
}
#else
template <class Value>
std::uint64_t top_bits(const Value& bytes) {
  std::uint64_t bits = 0;
  for (int lane = 0; lane < int{sizeof(Value) / 8}; ++lane) bits |= top_bits(std::uint64_t{bytes[lane]}) << 8 * lane;
  return bits;
}
#endif

}  // namespace specwave
