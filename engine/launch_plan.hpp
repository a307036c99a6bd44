// Sizes a launch. It is too short to learn within, so the same step starts from what its last launches showed.
#pragma once

#include <specwave/engine/options.hpp>
#include <specwave/engine/prior.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cuda/device.hpp>
#include <specwave/kernels/cuda/model.hpp>
#include <specwave/kernels/pass.hpp>

#include <array>
#include <cstddef>

namespace specwave::detail::gpu {

struct LoopSize {
  Index rows;
  Index tile_rows;
  std::size_t slot_bytes;
};

struct LaunchPlan {
  Prior prior;
  Capacity capacity;
  int thread_blocks;
  int warps;  ///< in each
  Index rows;
  bool is_halved;  ///< it uses half the warps that could run
};

struct Experience {
  std::size_t step_hash = 0;
  Index forgetting = 0;

  // Of launches with `rows` rows, on all warps and on half.
  Index rows = 0;
  std::array<int, 2> launches{};
  std::array<double, 2> least_nanoseconds{};

  void learn(const LaunchPlan& plan, Index new_forgetting, double nanoseconds);
};

LaunchPlan plan_launch(const Device& device, Device::Residency residency, const RowModel& row, const LoopSize& size,
                       const Options& options, Prior prior, const Experience& experience);

}  // namespace specwave::detail::gpu
