#include <specwave/engine/launch_plan.hpp>

#include <specwave/engine/planner.hpp>
#include <specwave/engine/tuning.hpp>
#include <specwave/kernels/ledger.hpp>

#include <algorithm>

namespace specwave::detail::gpu {
namespace {

/// The fastest way so far, unless another is worth a try. `memory_nanoseconds` is 0 where the warps cannot be halved.
std::size_t choose_way(const Experience& experience, double memory_nanoseconds) {
  std::size_t best = 0;
  const auto time = [&](std::size_t way) { return experience.ways[way].least_nanoseconds; };
  if (experience.ways[0].count < tuning::calls_per_try || time(0) < tuning::least_tuned_launch_nanoseconds) return best;
  for (const std::size_t change : {Experience::within_series, Experience::on_half_the_warps}) {
    const bool applies = change == Experience::within_series
                             ? experience.ran_by_series
                             : tuning::light_step_bandwidth_share * time(best) <= memory_nanoseconds;
    const std::size_t way = best + change;
    const int tries = experience.ways[way].count;
    if (!applies || (tries > 0 && time(way) > tuning::hopeless_slowdown * time(best))) continue;
    if (tries < tuning::calls_per_try) return way;
    if (time(way) < time(best)) best = way;
  }
  return best;
}

}  // namespace

void Experience::learn(const LaunchPlan& plan, const Counts& counts, Index new_forgetting, double nanoseconds) {
  // A launch far slower than its like had data of another kind.
  const bool surprises =
      ways[plan.way].count > 0 && nanoseconds > tuning::hopeless_slowdown * ways[plan.way].least_nanoseconds;
  if (plan.rows != rows || surprises) *this = {.rows = plan.rows};
  forgetting = new_forgetting;
  if (surprises) return;
  if (plan.way == 0) ran_by_series = counts.rows_by_series > 0 && counts.windows == 0;
  Tries& tries = ways[plan.way];
  tries = {std::min(tries.count + 1, tuning::calls_per_try),
           tries.count == 0 ? nanoseconds : std::min(tries.least_nanoseconds, nanoseconds)};
}

LaunchPlan plan_launch(const Device& device, Device::Residency residency, const RowModel& row, const LoopSize& size,
                       const Options& options, Prior prior, const Experience& experience) {
  const int multiprocessors = device.multiprocessors();
  const double memory_nanoseconds = static_cast<double>(size.rows) * static_cast<double>(row.bytes) /
                                    tuning::gpu::bytes_per_nanosecond / multiprocessors;
  const int resident = residency.thread_blocks / multiprocessors;
  const std::size_t way =
      experience.rows == size.rows ? choose_way(experience, resident > 1 ? memory_nanoseconds : 0) : 0;
  if ((way & Experience::on_half_the_warps) != 0) residency.thread_blocks = resident / 2 * multiprocessors;
  prior.series.least_gain = (way & Experience::within_series) != 0 ? 1 : tuning::min_gain_over_series_on_gpu;
  prior.forgetting = std::max(prior.forgetting, experience.forgetting);

  Capacity capacity =
      capacity_of(row, residency.thread_blocks * residency.warps_per_thread_block / multiprocessors, multiprocessors);
  capacity.tile_rows = std::max(size.tile_rows, prior.row_multiple);
  if (prior.row_multiple > 1 && prior.forgetting == Memory::right_at_once) {
    capacity.lanes *= tuning::waves_between_seams;
    capacity.row_cost *= tuning::waves_between_seams;
  }
  capacity.max_blocks = capacity.lanes;
  const Index lanes = std::max(Planner(options, capacity, {prior.forgetting}, size.rows).lanes(),
                               std::min(prior.series.count, capacity.lanes));
  capacity.max_blocks = blocks_in_ledger(hand_set_blocks(options, size.rows).value_or(lanes), size.slot_bytes);

  // As many thread blocks as have work, up to those that can run at once. Whole series move much memory in few warps,
  // so there each warp gets a multiprocessor while any is left.
  const Index warps = ceil_div<Index>(capacity.max_blocks * row.team_threads, warp_size);
  Index thread_blocks = ceil_div<Index>(warps, residency.warps_per_thread_block);
  if (prior.series.count > 1) thread_blocks = std::max(thread_blocks, std::min<Index>(warps, multiprocessors));
  return {prior,
          capacity,
          static_cast<int>(std::min<Index>(thread_blocks, residency.thread_blocks)),
          residency.warps_per_thread_block,
          size.rows,
          way};
}

}  // namespace specwave::detail::gpu
