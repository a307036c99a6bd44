// Memory for what one solve hands to the next, on the back end's own processor.
#pragma once

#include <specwave/engine/auto.hpp>
#include <specwave/engine/cpu.hpp>
#include <specwave/engine/cuda.hpp>
#include <specwave/engine/ranges.hpp>
#include <specwave/kernels/cpu/memory.hpp>
#include <specwave/kernels/cuda/device.hpp>
#include <specwave/kernels/fields.hpp>

#include <cstddef>
#include <span>

namespace specwave {

/// Room for `count` uninitialised values, which lasts until the next `borrow` from the same back end. The back end
/// keeps it, so a call that repeats allocates nothing.
template <detail::Plain T>
std::span<T> borrow(detail::HostBackend& backend, std::size_t count) {
  return {reinterpret_cast<T*>(backend.lent().reserve(detail::cpu::bytes_for(count, sizeof(T)))), count};
}

template <detail::Plain T>
DeviceSpan<T> borrow(Cuda& backend, std::size_t count) {
  using detail::gpu::Device;
  const Device::Scope scope(backend.device());
  std::byte* const memory = backend.device().reserve(Device::Area::lent, 0, detail::cpu::bytes_for(count, sizeof(T)));
  return {reinterpret_cast<T*>(memory), count};
}

template <detail::Plain T>
std::span<T> borrow(Auto& backend, std::size_t count) {
  return borrow<T>(backend.cpu(), count);
}

}  // namespace specwave
