#include <specwave/engine/launch_plan.hpp>

#include <specwave/engine/planner.hpp>
#include <specwave/engine/tuning.hpp>
#include <specwave/kernels/ledger.hpp>

#include <algorithm>

namespace specwave::detail::gpu {
namespace {

bool wants_half(const Experience& experience, Index rows, double memory_nanoseconds) {
  const auto [on_all, on_half] = experience.least_nanoseconds;
  const bool is_light = experience.rows == rows && experience.launches[0] >= tuning::calls_per_try &&
                        on_all >= tuning::least_tuned_launch_nanoseconds &&
                        on_all * tuning::light_step_bandwidth_share <= memory_nanoseconds;
  return is_light && (experience.launches[1] == 0 || on_half < on_all);
}

}  // namespace

void Experience::learn(const LaunchPlan& plan, Index new_forgetting, double nanoseconds) {
  if (plan.rows != rows) *this = {.step_hash = step_hash, .rows = plan.rows};
  forgetting = new_forgetting;
  const std::size_t side = plan.is_halved ? 1 : 0;
  least_nanoseconds[side] = launches[side] == 0 ? nanoseconds : std::min(least_nanoseconds[side], nanoseconds);
  launches[side] = std::min(launches[side] + 1, tuning::calls_per_try);
}

LaunchPlan plan_launch(const Device& device, Device::Residency residency, const RowModel& row, const LoopSize& size,
                       const Options& options, Prior prior, const Experience& experience) {
  const int multiprocessors = device.multiprocessors();
  const double memory_nanoseconds =
      static_cast<double>(size.rows) * static_cast<double>(row.bytes) / tuning::gpu::bytes_per_nanosecond / multiprocessors;
  const bool is_halved = residency.thread_blocks >= 2 * multiprocessors && wants_half(experience, size.rows, memory_nanoseconds);
  if (is_halved) residency.thread_blocks = residency.thread_blocks / multiprocessors / 2 * multiprocessors;
  prior.forgetting = std::max(prior.forgetting, experience.forgetting);

  Capacity capacity = capacity_of(row, residency.thread_blocks * residency.warps_per_thread_block / multiprocessors, multiprocessors);
  capacity.tile_rows = std::max(size.tile_rows, prior.row_multiple);
  capacity.max_blocks = capacity.lanes;
  const Index lanes = std::max(Planner(options, capacity, {prior.forgetting}, size.rows).lanes(), std::min(prior.series.count, capacity.lanes));
  capacity.max_blocks = blocks_in_ledger(hand_set_blocks(options, size.rows).value_or(lanes), size.slot_bytes);

  // As many thread blocks as have work, up to those that can run at once. Whole series move much memory in few warps,
  // so there each warp gets a multiprocessor while any is left.
  const Index warps = ceil_div<Index>(capacity.max_blocks * row.team_threads, warp_size);
  Index thread_blocks = ceil_div<Index>(warps, residency.warps_per_thread_block);
  if (prior.series.count > 1) thread_blocks = std::max(thread_blocks, std::min<Index>(warps, multiprocessors));
  return {prior, capacity, static_cast<int>(std::min<Index>(thread_blocks, residency.thread_blocks)), residency.warps_per_thread_block,
          size.rows, is_halved};
}

}  // namespace specwave::detail::gpu
