// Constants of the problems that are templates. They change speed, never results.
#pragma once

#include <specwave/kernels/config.hpp>

#include <cstddef>

namespace specwave::detail::tuning::narrow_cells {

/// Cells of half the size take about two thirds of the time. So a sample of one grid in 32 wastes 2% at most, and the
/// others gain unless one in three overflows.
constexpr Index grids_per_sample = 32;
constexpr std::size_t grids_per_overflow = 4;

/// Enough to know that share within a few points.
constexpr Index most_samples = 256;

}  // namespace specwave::detail::tuning::narrow_cells
