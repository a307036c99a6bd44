// The library's only contact with the CUDA runtime. This header needs no CUDA toolkit.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <stdexcept>
#include <string>

struct CUstream_st;

namespace specwave {

/// A failure of the CUDA runtime or of a kernel, or the lack of a device. `what()` names it.
class CudaError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail::gpu {

constexpr int warp_size = 32;

/// Why no device can be used, or nothing if one can.
std::string why_no_device();

/// The device that was current when it was made, a stream on it, and memory that is kept from call to call.
/// Every member throws CudaError on failure.
class Device {
 public:
  /// A null stream is the legacy default stream.
  explicit Device(CUstream_st* stream);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  /// Makes the device current for its lifetime. All other members need that.
  class Scope {
   public:
    explicit Scope(const Device& device);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    int callers_ordinal_ = 0;
    bool switched_ = false;
  };

  const std::string& name() const { return name_; }
  int multiprocessors() const { return multiprocessors_; }

  enum class Area { ledger, upload, output, pinned };  ///< all but `pinned` lie in device memory

  /// At least `bytes` bytes, aligned to 256; what they held may be lost. Allocates only to grow.
  std::byte* reserve(Area area, std::size_t bytes);

  /// How often `reserve` has allocated.
  int allocations() const { return allocations_; }

  /// The address by which a kernel reaches `memory`, or null if it cannot.
  static void* device_address(const void* memory);

  struct Residency {
    int warps_per_thread_block;
    int thread_blocks;  ///< that can run at once on the whole device
  };
  Residency residency(const void* kernel, std::size_t shared_bytes_per_warp);

  /// Queues a cooperative launch, whose thread blocks all run at once and so may wait for each other.
  void launch(const void* kernel, void* argument, int thread_blocks, int warps, std::size_t shared_bytes_per_warp);

  /// Queues a copy between any two memories.
  void copy(void* to, const void* from, std::size_t bytes);

  void wait();

 private:
  struct Allocation {
    void* memory = nullptr;
    std::size_t bytes = 0;
  };
  void release(Area area) noexcept;

  CUstream_st* stream_;
  int ordinal_ = 0;
  std::string name_;
  int multiprocessors_ = 0;
  std::size_t max_shared_bytes_ = 0;
  std::array<Allocation, 4> areas_;
  int allocations_ = 0;
  std::map<const void*, Residency> residencies_;
};

}  // namespace detail::gpu
}  // namespace specwave
