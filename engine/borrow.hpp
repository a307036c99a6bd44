// Memory for what one solve hands to the next, on the back end's own processor.
#pragma once

#include <specwave/engine/auto.hpp>
#include <specwave/engine/cpu.hpp>
#include <specwave/engine/cuda.hpp>
#include <specwave/engine/ranges.hpp>
#include <specwave/kernels/cpu/memory.hpp>
#include <specwave/kernels/cuda/copy.hpp>
#include <specwave/kernels/cuda/device.hpp>
#include <specwave/kernels/fields.hpp>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <span>
#include <type_traits>

namespace specwave {

namespace detail {

/// The built-in problems borrow this number and those above.
constexpr std::size_t first_borrowed_by_problems = 64;

/// If an exception ends its life, frees what a Cuda has lent under the numbers [first, end). A call that failed for
/// lack of memory may hold most of the device.
template <class Backend>
class LoanGuard {
 public:
  LoanGuard(Backend& backend, std::size_t first, std::size_t end) : backend_(backend), first_(first), end_(end) {}
  LoanGuard(const LoanGuard&) = delete;
  LoanGuard& operator=(const LoanGuard&) = delete;

  ~LoanGuard() {
    if constexpr (std::is_same_v<Backend, Cuda>) {
      if (std::uncaught_exceptions() == exceptions_) return;
      backend_.device().release_buffers(gpu::Device::Area::lent, first_, end_);
      backend_.device().release_scratch();
    }
  }

 private:
  Backend& backend_;
  std::size_t first_;
  std::size_t end_;
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace detail

/// Room for `count` uninitialised values, which lasts until the next `borrow` of that number from the back end. The
/// back end keeps it, so a call that repeats allocates nothing.
template <detail::Plain T>
std::span<T> borrow(detail::HostBackend& backend, std::size_t count, std::size_t number = 0) {
  return {reinterpret_cast<T*>(backend.lent(number).reserve(detail::cpu::bytes_for(count, sizeof(T)))), count};
}

template <detail::Plain T>
DeviceSpan<T> borrow(Cuda& backend, std::size_t count, std::size_t number = 0) {
  using detail::gpu::Device;
  const Device::Scope scope(backend.device());
  std::byte* const memory =
      backend.device().reserve(Device::Area::lent, number, detail::cpu::bytes_for(count, sizeof(T)));
  return {reinterpret_cast<T*>(memory), count};
}

template <detail::Plain T>
std::span<T> borrow(Auto& backend, std::size_t count, std::size_t number = 0) {
  return borrow<T>(backend.cpu(), count, number);
}

/// Copy values to and from a back end's processor, after all the work that it has been given. They return when done.
template <detail::Plain T>
void send(detail::HostBackend& /*backend*/, std::span<const T> values, T* to) {
  std::ranges::copy(values, to);
}

template <detail::Plain T>
void fetch(detail::HostBackend& /*backend*/, const T* from, std::span<T> values) {
  std::copy_n(from, values.size(), values.data());
}

template <detail::Plain T>
void send(Cuda& backend, std::span<const T> values, T* to) {
  detail::gpu::copy_to_device(backend.device(), std::as_bytes(values), reinterpret_cast<std::byte*>(to));
}

template <detail::Plain T>
void fetch(Cuda& backend, const T* from, std::span<T> values) {
  detail::gpu::copy_to_host(backend.device(), reinterpret_cast<const std::byte*>(from), std::as_writable_bytes(values));
}

}  // namespace specwave
