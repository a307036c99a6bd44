// Sizes a launch. It is too short to learn within, so the same step starts from what its last launches showed.
#pragma once

#include <specwave/engine/counts.hpp>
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
  std::size_t way;  ///< see Experience
};

struct Experience {
  /// A way of launching is a sum of these.
  static constexpr std::size_t within_series = 1;
  static constexpr std::size_t on_half_the_warps = 2;

  struct Tries {
    int count = 0;
    double least_nanoseconds = 0;
  };

  Index forgetting = 0;

  // Of launches with `rows` rows.
  Index rows = 0;
  bool ran_by_series = false;
  std::array<Tries, 4> ways{};

  void learn(const LaunchPlan& plan, const Counts& counts, Index new_forgetting, double nanoseconds);
};

LaunchPlan plan_launch(const Device& device, Device::Residency residency, const RowModel& row, const LoopSize& size,
                       const Options& options, Prior prior, const Experience& experience);

}  // namespace specwave::detail::gpu
