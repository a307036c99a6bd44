// What a solve would take on each back end, from the timed step and the loop's forgetting length.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/timing.hpp>
#include <specwave/kernels/cuda/model.hpp>

#include <optional>

namespace specwave::detail {

/// All times are in nanoseconds. A forgetting length of nothing means that the loop does not forget.
struct Estimator {
  Index rows;
  cpu::RowTimes cpu_row;
  int threads;
  gpu::RowModel gpu_row;
  Index longest_series;

  double serial() const { return cpu_row.serial * static_cast<double>(rows); }
  double cpu(std::optional<Index> forgetting) const;

  /// With the data in device memory. The device is taken to be an H100, since asking would mean starting CUDA.
  double cuda(std::optional<Index> forgetting) const;

  /// Moving the input from host memory and the outputs back.
  double transfers() const;
};

}  // namespace specwave::detail
