#include <specwave/kernels/cuda/copy.hpp>

#include <specwave/kernels/cpu/memory.hpp>
#include <specwave/kernels/cpu/sharing.hpp>
#include <specwave/kernels/tuning.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

namespace specwave::detail::gpu {
namespace {

using Area = Device::Area;
using Queue = Device::Queue;

constexpr std::size_t piece_bytes = tuning::gpu::copied_piece_bytes;

bool crosses_whole(std::span<const std::byte> host) {
  return host.size() <= tuning::gpu::max_pageable_copy_bytes || Device::is_pinned(host.data(), host.size());
}

/// The bytes of `host` from `first` on, and the pinned memory that they pass through.
std::pair<Extent, Extent> piece_of(Device& device, std::span<const std::byte> host, std::size_t first) {
  const auto bytes = static_cast<Index>(std::min(piece_bytes, host.size() - first));
  return {
      Extent::of(&host[first], bytes),
      Extent::of(device.reserve(Area::pinned_bulk, first / piece_bytes % 2, static_cast<std::size_t>(bytes)), bytes)};
}

}  // namespace

void copy_on_host(const Extent& to, const Extent& from, Reader reader) {
  const bool are_dense = to.is_dense() && from.is_dense();
  const bool skips_caches = reader == Reader::bus && are_dense && from.bytes() >= tuning::gpu::least_uncached_bytes;
  const Index per_thread = ceil_div(tuning::gpu::least_bytes_per_copying_thread, from.value_bytes);
  cpu::run_in_parts(from.count, per_thread, std::nullopt, [&](Index first, Index end) {
    const Index at_once = are_dense ? end - first : 1;
    const auto bytes = static_cast<std::size_t>(at_once * from.value_bytes);
    if (skips_caches) return cpu::copy_past_caches(to.slice(first, 1).first, from.slice(first, 1).first, bytes);
    for (Index i = first; i < end; i += at_once) std::memcpy(to.slice(i, 1).first, from.slice(i, 1).first, bytes);
  });
}

void copy_to_device(Device& device, std::span<const std::byte> from, std::byte* to) {
  if (from.empty()) return;
  const Device::Scope scope(device);
  if (crosses_whole(from)) {
    device.copy(Queue::work, to, from.data(), from.size());
  } else {
    for (std::size_t first = 0; first < from.size(); first += piece_bytes) {
      const auto [piece, pinned] = piece_of(device, from, first);
      copy_on_host(pinned, piece, Reader::bus);
      device.wait(Queue::work);
      device.copy(Queue::work, to + first, pinned.first, static_cast<std::size_t>(piece.bytes()));
    }
  }
  device.wait(Queue::work);
}

void copy_to_host(Device& device, const std::byte* from, std::span<std::byte> to) {
  if (to.empty()) return;
  const Device::Scope scope(device);
  if (crosses_whole(to)) {
    device.copy(Queue::work, to.data(), from, to.size());
    return device.wait(Queue::work);
  }
  device.copy(Queue::work, piece_of(device, to, 0).second.first, from, std::min(piece_bytes, to.size()));
  for (std::size_t first = 0, next = piece_bytes; first < to.size(); first = next, next += piece_bytes) {
    device.wait(Queue::work);
    if (next < to.size()) {
      const Extent pinned = piece_of(device, to, next).second;
      device.copy(Queue::work, pinned.first, from + next, static_cast<std::size_t>(pinned.bytes()));
    }
    const auto [piece, pinned] = piece_of(device, to, first);
    copy_on_host(piece, pinned, Reader::host);
  }
}

}  // namespace specwave::detail::gpu
