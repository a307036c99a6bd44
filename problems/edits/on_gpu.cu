#include <specwave/problems/edits/kernels_on.hpp>

#include <array>

namespace specwave::detail::edits {

std::unique_ptr<Kernels> kernels_on(Cuda& backend, std::span<const Extent> letters, Report& report) {
  const gpu::Device::Scope scope(backend.device());
  gpu::Gpu::check_reachable(
      std::array{Use{letters[0], Use::Per::anything, "query"}, Use{letters[1], Use::Per::anything, "target"}});
  report.backend = Backend::cuda;
  report.hardware = backend.device().name();
  return std::make_unique<KernelsOn<Cuda>>(
      backend, 1, tuning::edits::lanes_per_multiprocessor * backend.device().multiprocessors(), report);
}

}  // namespace specwave::detail::edits
