// Shares independent items out among threads.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/memory.hpp>
#include <specwave/kernels/simd.hpp>

#include <cstddef>
#include <functional>

namespace specwave::detail::cpu {

/// Calls `run(first, end, scratch)` for runs of whole groups of `lanes` items. It returns their flags.
ItemsRun run_items(Index count, int lanes, const ItemCost& cost, int threads, Scratch& memory,
                   const std::function<unsigned(Index, Index, std::byte*)>& run);

}  // namespace specwave::detail::cpu
