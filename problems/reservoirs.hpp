// A chain of reservoirs as a narrow grid: a row is a time step, a column a reservoir, a cell its level.
#pragma once

#include <specwave/engine/columns.hpp>
#include <specwave/kernels/config.hpp>

#include <algorithm>
#include <array>
#include <cstddef>

namespace specwave::problems {

/// Keeps half of its water and takes the rain. What exceeds its capacity is lost.
struct HeadReservoir {
  static constexpr bool runs_on_device = true;
  float capacity;

  SPECWAVE_FN float operator()(const auto& at, float rain) const {
    return std::min(0.5F * at.above(at.column) + rain, capacity);
  }
};

/// Keeps half of its water and takes half of its upstream neighbour's.
struct Reservoir {
  static constexpr bool runs_on_device = true;
  float capacity;

  SPECWAVE_FN float operator()(const auto& at) const {
    return std::min(0.5F * at.above(at.column) + 0.5F * at.left(at.column - 1), capacity);
  }
};

/// The grid for these capacities, upstream first. Its input is the rain.
template <std::size_t kCount>
  requires(kCount > 1)
auto reservoir_chain(const std::array<float, kCount>& capacities) {
  std::array<Reservoir, kCount - 1> downstream{};
  for (std::size_t i = 1; i < kCount; ++i) downstream[i - 1].capacity = capacities[i];
  return columns<float>(HeadReservoir{capacities[0]}, downstream);
}

}  // namespace specwave::problems
