// The back end that chooses between Cpu and Cuda.
#pragma once

#include <specwave/engine/cpu.hpp>
#include <specwave/engine/cuda.hpp>
#include <specwave/kernels/cpu/kernel.hpp>
#include <specwave/kernels/cuda/model.hpp>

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

  struct Choice {
    bool on_device;
    std::string reason;
    Index trial_rows;  ///< run in order to decide
  };

  /// Decides for a loop on host data that could run on either; `solve` calls this.
  Choice choose(const detail::cpu::Kernel& kernel, const detail::gpu::RowModel& gpu_row);

 private:
  Cpu cpu_;
  std::optional<Cuda> cuda_;
  std::string why_no_device_;       ///< once a look has shown that there is none
  double forgone_nanoseconds_ = 0;  ///< that the GPU would have gained while CUDA was not started
};

}  // namespace specwave
