// The back end that chooses between Cpu and Cuda.
#pragma once

#include <specwave/engine/cpu.hpp>
#include <specwave/engine/cuda.hpp>
#include <specwave/kernels/cpu/kernel.hpp>

#include <cstddef>
#include <optional>
#include <string>

namespace specwave {

/// Runs device ranges on the GPU. Host ranges go there only if the step declares `runs_on_device` and the gain beats
/// starting CUDA and the transfers; otherwise they run on the CPU, and the report says why. It starts CUDA only then.
class Auto {
 public:
  Auto() = default;
  explicit Auto(const CpuOptions& options) : cpu_(options) {}

  Cpu& cpu() { return cpu_; }

  /// Throws CudaError if there is no device.
  Cuda& cuda();

  /// Decides for a loop on host data that could run on either; `solve` calls this. Sets the report's reason.
  bool prefers_device(const detail::cpu::Kernel& kernel, std::size_t transfer_bytes, Report& report);

 private:
  Cpu cpu_;
  std::optional<Cuda> cuda_;
};

}  // namespace specwave
