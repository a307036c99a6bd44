#include <specwave/engine/cuda.hpp>

#include <specwave/engine/planner.hpp>
#include <specwave/kernels/ledger.hpp>

#include <algorithm>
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

namespace detail::gpu {

LaunchPlan plan_launch(const Device& device, const Device::Residency& residency, const RowModel& row, const LoopSize& size,
                       const Options& options, const Prior& prior) {
  const int resident_warps = residency.thread_blocks * residency.warps_per_thread_block;
  Capacity capacity = capacity_of(row, resident_warps / device.multiprocessors(), device.multiprocessors());
  capacity.tile_rows = std::max(size.tile_rows, prior.row_multiple);
  capacity.max_blocks = capacity.lanes;
  const Planner planner(options, capacity, {prior.forgetting}, size.rows);
  const Index wanted = hand_set_blocks(options, size.rows).value_or(std::max(planner.lanes(), std::min(prior.series.count, capacity.lanes)));
  capacity.max_blocks = blocks_in_ledger(wanted, size.slot_bytes);

  // As many thread blocks as have work, up to those that can run at once. Whole series move much memory in few warps,
  // so there each warp gets a multiprocessor while any is left.
  const Index warps = ceil_div<Index>(capacity.max_blocks * row.team_threads, warp_size);
  Index thread_blocks = ceil_div<Index>(warps, residency.warps_per_thread_block);
  if (prior.series.count > 1) thread_blocks = std::max(thread_blocks, std::min<Index>(warps, device.multiprocessors()));
  return {capacity, static_cast<int>(std::min<Index>(thread_blocks, residency.thread_blocks)), residency.warps_per_thread_block};
}

}  // namespace detail::gpu
}  // namespace specwave
