// Uninitialised host memory.
#pragma once

#include <cstddef>
#include <memory>

namespace specwave::detail::cpu {

constexpr std::size_t cache_line_bytes = 64;

struct FreeMemory {
  void operator()(std::byte* memory) const;
};
using Memory = std::unique_ptr<std::byte[], FreeMemory>;

/// `count * size`. Throws std::bad_alloc if no memory could be that large.
std::size_t bytes_for(std::size_t count, std::size_t size);

/// Room for `count` values of `size` bytes, aligned at least to a cache line. Throws std::bad_alloc.
Memory allocate(std::size_t count, std::size_t size, std::size_t alignment = cache_line_bytes);

/// A memcpy that leaves the bytes in main memory and not in a cache, if the processor can.
void copy_past_caches(std::byte* to, const std::byte* from, std::size_t bytes);

/// Memory that a back end keeps from call to call.
class Scratch {
 public:
  /// At least `bytes` bytes; what they held may be lost.
  std::byte* reserve(std::size_t bytes);

 private:
  Memory memory_;
  std::size_t bytes_ = 0;
};

}  // namespace specwave::detail::cpu
