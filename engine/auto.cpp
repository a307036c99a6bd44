#include <specwave/engine/auto.hpp>

namespace specwave {

Cuda& Auto::cuda() {
  if (!cuda_) cuda_.emplace();
  return *cuda_;
}

bool Auto::prefers_device(const detail::cpu::Kernel&, std::size_t, Report&) { return false; }

}  // namespace specwave
