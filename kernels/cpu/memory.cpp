#include <specwave/kernels/cpu/memory.hpp>

#include <specwave/kernels/config.hpp>

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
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

std::byte* Scratch::reserve(std::size_t bytes) {
  if (!memory_ || bytes > bytes_) {
    memory_.reset();
    memory_ = allocate(bytes, 1, max_value_alignment);
    bytes_ = bytes;
  }
  return memory_.get();
}

}  // namespace specwave::detail::cpu
