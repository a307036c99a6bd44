// Brings a solve's host data to the device and its outputs back.
#pragma once

#include <specwave/kernels/cuda/device.hpp>

#include <chrono>
#include <cstddef>
#include <span>

namespace specwave::detail::gpu {

/// A copy that the kernel makes itself. Both ends are aligned to 16 bytes, and so is the size.
struct KernelCopy {
  void* to = nullptr;
  const void* from = nullptr;
  std::size_t bytes = 0;
};

/// The memory traffic of one launch. Small arrays go through pinned memory, which the kernel reads and writes itself,
/// since starting a copy takes longer than making it. Any of the parts may be empty.
class Transfer {
 public:
  struct Sizes {
    std::size_t outcome;  ///< what the kernel reports
    std::size_t loop;     ///< a loop that is not passed as an argument
  };

  /// Reserves all memory, and starts to move `input`.
  Transfer(Device& device, const Sizes& sizes, std::span<const std::byte> input, std::span<std::byte> output);

  void* outcome() const { return pinned_; }
  /// Where the host puts the loop, and where the kernel finds it once it has made the `upload`.
  void* staged_loop() const { return staged_upload_; }
  const void* loop() const { return upload_; }
  const void* input() const { return upload_ + loop_bytes_; }
  void* output() const { return device_output_; }

  KernelCopy upload() const { return {upload_, staged_upload_, staged_upload_bytes_}; }
  KernelCopy download() const { return {staged_output_, device_output_, staged_output_bytes_}; }

  /// After the kernel has ended: completes the caller's output.
  void finish();

  /// Spent on the host, copying or waiting for copies.
  std::chrono::duration<double> time() const { return time_; }

 private:
  void copy(void* to, const void* from, std::size_t bytes, bool staged);

  Device& device_;
  std::span<std::byte> output_;
  std::size_t loop_bytes_;
  std::size_t staged_upload_bytes_ = 0;
  std::size_t staged_output_bytes_ = 0;
  std::byte* pinned_ = nullptr;
  std::byte* staged_upload_ = nullptr;
  std::byte* staged_output_ = nullptr;
  std::byte* upload_ = nullptr;
  std::byte* device_output_ = nullptr;
  std::chrono::duration<double> time_{};
};

}  // namespace specwave::detail::gpu
