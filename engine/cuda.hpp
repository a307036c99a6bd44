// The back end that runs on the GPU. This header needs no CUDA toolkit; solving does.
#pragma once

#include <specwave/engine/launch_plan.hpp>
#include <specwave/engine/lessons.hpp>
#include <specwave/kernels/cuda/device.hpp>
#include <specwave/kernels/pass.hpp>

#include <cstddef>
#include <memory>

namespace specwave {

namespace detail::gpu {
class Gpu;
}  // namespace detail::gpu

/// Speculates on the device that is current when it is made. From call to call it keeps its scratch memory, and how
/// soon each step forgot. It serves one call at a time. Solve with it from a file that nvcc compiles.
class Cuda {
 public:
  /// Works in the legacy default stream. Throws CudaError if there is no device.
  Cuda() : Cuda(nullptr) {}

  /// Works in `stream`, a `cudaStream_t` that must outlive the last call, after whatever is queued there.
  explicit Cuda(CUstream_st* stream) : device_(std::make_unique<detail::gpu::Device>(stream)) {}

  /// Whether there is a device to run on.
  static bool available() { return detail::gpu::why_no_device().empty(); }

  detail::gpu::Device& device() { return *device_; }

 private:
  friend class detail::gpu::Gpu;

  /// The device memory of a TallyBoard.
  detail::Tally* tallies();

  detail::Tally* tallies_ = nullptr;
  int tally_turn_ = 0;
  detail::Lessons<detail::gpu::Experience> experience_;
  std::unique_ptr<detail::gpu::Device> device_;
};

namespace detail::gpu {

/// Throws std::logic_error, naming the compiler flags.
[[noreturn]] void refuse_rounding();

}  // namespace detail::gpu
}  // namespace specwave
