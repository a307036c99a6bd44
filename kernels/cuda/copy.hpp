// Copies that return when they are done. Those that overlap with a solve are in transfer.hpp.
#pragma once

#include <specwave/kernels/column.hpp>
#include <specwave/kernels/cuda/device.hpp>

#include <cstddef>
#include <span>

namespace specwave::detail::gpu {

/// Who reads a copy next. The bus reads main memory much faster than what cores have just written to their caches.
enum class Reader { host, bus };

/// Between two host ranges of the same values, by several cores, since one is slower than the bus.
void copy_on_host(const Extent& to, const Extent& from, Reader reader);

/// After the work that is queued. Long ranges pass through two pieces of pinned memory, which take turns.
void copy_to_device(Device& device, std::span<const std::byte> from, std::byte* to);
void copy_to_host(Device& device, const std::byte* from, std::span<std::byte> to);

}  // namespace specwave::detail::gpu
