#include <specwave/engine/cuda.hpp>

#include <specwave/kernels/cuda/model.hpp>

#include <array>
#include <stdexcept>

namespace specwave {

detail::Tally* Cuda::tallies() {
  using detail::gpu::Device;
  if (tallies_ == nullptr) {
    const std::array<detail::Tally, detail::gpu::tally_totals> clear{};
    std::byte* const memory = device_->reserve(Device::Area::tallies, 0, sizeof(clear));
    device_->copy(Device::Queue::work, memory, clear.data(), sizeof(clear));
    device_->wait(Device::Queue::work);
    tallies_ = reinterpret_cast<detail::Tally*>(memory);
  }
  return tallies_;
}

void detail::gpu::refuse_rounding() {
  throw std::logic_error(
      "specwave: this file's device code fuses operations or flushes denormals, which changes results; compile it "
      "with --fmad=false, as linking specwave::specwave does, and without --use_fast_math or --ftz=true");
}

}  // namespace specwave
