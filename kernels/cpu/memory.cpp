#include <specwave/kernels/cpu/memory.hpp>

#include <specwave/kernels/config.hpp>

#include <sys/mman.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>

namespace specwave::detail::cpu {

void FreeMemory::operator()(std::byte* memory) const { std::free(memory); }

std::size_t bytes_for(std::size_t count, std::size_t size) {
  if (size > 0 && count > PTRDIFF_MAX / size) throw std::bad_array_new_length();
  return count * size;
}

Memory allocate(std::size_t count, std::size_t size, std::size_t alignment) {
  constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
  if (bytes_for(count, size) == 0) return nullptr;

  // Faulting in small pages takes longer than computing a cheap loop's outputs.
  const bool is_large = count * size >= 2 * huge_page_bytes;
  alignment = std::max(alignment, is_large ? huge_page_bytes : cache_line_bytes);
  const std::size_t bytes = round_up(count * size, alignment);
  Memory memory(static_cast<std::byte*>(std::aligned_alloc(alignment, bytes)));
  if (!memory) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (is_large) madvise(memory.get(), bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

void copy_past_caches(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::size_t done = 0;
#ifdef __SSE2__
  done = std::min(-reinterpret_cast<std::uintptr_t>(to) % cache_line_bytes, bytes);
  std::memcpy(to, from, done);
  for (; done + sizeof(__m128i) <= bytes; done += sizeof(__m128i))
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

std::byte* Scratch::reserve(std::size_t bytes) {
  if (!memory_ || bytes > bytes_) {
    memory_.reset();
    memory_ = allocate(bytes, 1, max_value_alignment);
    bytes_ = bytes;
  }
  return memory_.get();
}

}  // namespace specwave::detail::cpu
