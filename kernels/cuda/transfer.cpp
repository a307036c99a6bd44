#include <specwave/kernels/cuda/transfer.hpp>

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/stopwatch.hpp>
#include <specwave/kernels/tuning.hpp>

#include <cstring>

namespace specwave::detail::gpu {
namespace {

std::size_t padded(std::size_t bytes) { return round_up<std::size_t>(bytes, 256); }

bool is_staged(std::size_t bytes) { return bytes <= tuning::gpu::max_staged_bytes; }

}  // namespace

Transfer::Transfer(Device& device, const Sizes& sizes, std::span<const std::byte> input, std::span<std::byte> output)
    : device_(device), output_(output), loop_bytes_(padded(sizes.loop)) {
  using Area = Device::Area;
  staged_upload_bytes_ = loop_bytes_ + (is_staged(input.size()) ? padded(input.size()) : 0);
  staged_output_bytes_ = is_staged(output.size()) ? padded(output.size()) : 0;
  pinned_ = device.reserve(Area::pinned, padded(sizes.outcome) + staged_upload_bytes_ + staged_output_bytes_);
  staged_upload_ = pinned_ + padded(sizes.outcome);
  staged_output_ = staged_upload_ + staged_upload_bytes_;
  upload_ = device.reserve(Area::upload, loop_bytes_ + padded(input.size()));
  device_output_ = device.reserve(Area::output, padded(output.size()));

  // Earlier work in the stream may still be filling a pinned input.
  const bool staged = is_staged(input.size());
  if (staged && !input.empty() && Device::device_address(input.data()) != nullptr) device.wait();
  copy((staged ? staged_upload_ : upload_) + loop_bytes_, input.data(), input.size(), staged);
}

void Transfer::finish() {
  const bool staged = is_staged(output_.size());
  copy(output_.data(), staged ? staged_output_ : device_output_, output_.size(), staged);
}

void Transfer::copy(void* to, const void* from, std::size_t bytes, bool staged) {
  if (bytes == 0) return;
  const Stopwatch watch;
  if (staged) {
    std::memcpy(to, from, bytes);
  } else {
    device_.copy(to, from, bytes);
    device_.wait();
  }
  time_ += watch.elapsed();
}

}  // namespace specwave::detail::gpu
