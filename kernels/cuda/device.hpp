// The library's only contact with the CUDA runtime. This header needs no CUDA toolkit.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>

struct CUevent_st;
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

[[noreturn]] inline void refuse_without_device() { throw CudaError("specwave: " + why_no_device()); }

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

  /// The last three are pinned host memory, and the others lie on the device.
  enum class Area { tallies, ledger, scratch, lent, stage, bulk, pinned_outcome, pinned_stage, pinned_bulk };

  /// Buffer `number` of an area: at least `bytes` bytes, aligned to 256. What they held is lost if it has to grow.
  std::byte* reserve(Area area, std::size_t number, std::size_t bytes);

  /// Frees the buffers that hold nothing from call to call.
  void release_scratch() noexcept;

  /// Frees the buffers of an area whose numbers lie in [first, end).
  void release_buffers(Area area, std::size_t first, std::size_t end) noexcept;

  /// Of device memory.
  std::size_t held_bytes() const {
    std::size_t bytes = 0;
    for (const auto& [name, allocation] : buffers_) bytes += is_on_host(name.first) ? 0 : allocation.bytes;
    return bytes;
  }

  /// How often `reserve` has allocated.
  int allocations() const { return allocations_; }

  /// The address by which a kernel reaches `memory`, or null if it cannot.
  static void* device_address(const void* memory);

  /// Whether the host memory is pinned at both ends.
  static bool is_pinned(const std::byte* memory, std::size_t bytes);

  struct Residency {
    int warps_per_thread_block;
    int thread_blocks;  ///< that can run at once on the whole device
  };
  Residency residency(const void* kernel, std::size_t shared_bytes_per_warp);

  struct LaunchShape {
    int thread_blocks;
    int warps;
    std::size_t shared_bytes_per_warp;
    bool is_cooperative;  ///< all thread blocks run at once, and so may wait for each other
  };

  /// Kernels go to `work`, the caller's stream. The other two overlap with it.
  enum class Queue { work, upload, download };

  void launch(const void* kernel, void* argument, const LaunchShape& shape);

  /// Queues a copy between any two memories.
  void copy(Queue queue, void* to, const void* from, std::size_t bytes);

  /// Queues a copy in `work` from pageable memory, which is free again on return.
  void send(void* to, const void* from, std::size_t bytes);

  /// Queues the filling of device memory with zeros.
  void clear(void* memory, std::size_t bytes);

  /// What `queue` is given from now on waits for what `leader` holds now.
  void follow(Queue queue, Queue leader);

  void wait(Queue queue);

  /// Waits until the last kernel in `work` has set `is_done`, in pinned memory, or has ended.
  void wait_for(int& is_done);

  /// Waits for `work`, unless it has been given nothing since the last wait.
  void finish_work();

  /// Waits for all queues, and ignores their errors.
  void drain() noexcept;

 private:
  struct Allocation {
    void* memory = nullptr;
    std::size_t bytes = 0;
  };
  static bool is_on_host(Area area) { return area >= Area::pinned_outcome; }
  static void release(Area area, Allocation& allocation) noexcept;
  CUstream_st* stream_of(Queue queue);

  std::array<CUstream_st*, 3> streams_{};
  CUevent_st* event_ = nullptr;
  bool has_work_ = true;  ///< that this Device queued and has not waited for
  int ordinal_ = 0;
  std::string name_;
  int multiprocessors_ = 0;
  std::size_t max_shared_bytes_ = 0;
  bool shares_managed_memory_ = false;  ///< if not, the host may touch none until the runtime has waited
  bool reads_pageable_memory_ = false;
  std::map<std::pair<Area, std::size_t>, Allocation> buffers_;
  int allocations_ = 0;
  std::map<const void*, Residency> residencies_;
};

}  // namespace detail::gpu
}  // namespace specwave
