#include <specwave/engine/cuda.hpp>

#include <specwave/kernels/cuda/model.hpp>

#include <array>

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

detail::gpu::Experience& Cuda::experience(const void* kernel, std::size_t step_hash, bool is_kept) {
  detail::gpu::Experience& experience = experience_[is_kept ? kernel : nullptr];
  if (!is_kept || experience.step_hash != step_hash) experience = {.step_hash = step_hash};
  return experience;
}

}  // namespace specwave
