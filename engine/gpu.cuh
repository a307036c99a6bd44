// The GPU as a processor: sizes each launch, and reads its outcome.
#pragma once

#include <specwave/engine/cuda.hpp>
#include <specwave/engine/host.hpp>
#include <specwave/engine/launch.cuh>
#include <specwave/engine/layout.hpp>
#include <specwave/engine/options.hpp>
#include <specwave/engine/planner.hpp>
#include <specwave/engine/prior.hpp>
#include <specwave/engine/report.hpp>
#include <specwave/kernels/cuda/for_each.cuh>
#include <specwave/kernels/cuda/thread_team.cuh>
#include <specwave/kernels/cuda/transfer.hpp>
#include <specwave/kernels/cuda/warp_team.cuh>
#include <specwave/kernels/stopwatch.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>

namespace specwave::detail::gpu {

/// See Host for the members.
class Gpu final : public Transfer {
 public:
  static constexpr bool moves_host_data = true;
  static constexpr bool has_lanes = false;
  static constexpr int threads_per_group = tuning::gpu::threads_per_group;

  explicit Gpu(Cuda& backend) : Transfer(backend.device()), backend_(backend), device_(backend.device()) {}

  /// A kernel that met a host address would take the whole CUDA context down with it.
  static void check_reachable(std::span<const Use> uses) {
    for (const Use& use : uses) {
      if (use.extent.place != Place::device || use.extent.count == 0 ||
          Device::device_address(use.extent.first) != nullptr)
        continue;
      refuse(name_of(uses, use) + " is a device range, but the device cannot reach its memory");
    }
  }

  /// Earlier work in the caller's stream may still be filling pinned memory.
  HostWorkspace& host() {
    device_.wait(Device::Queue::work);
    return host_;
  }

  template <class Loop>
  auto run(const Loop& loop, const Options& options, Report& report, bool is_last_kernel) {
    return run_and_queue(loop, options, report, is_last_kernel, [] {});
  }

  /// The next kernels are queued while the loop runs, so the device does not wait for the host between them.
  template <class Loop, class Next>
  void run_before(const Loop& loop, const Options& options, Report& report, const Next& next) {
    run_and_queue(loop, options, report, false, next);
  }

  template <class First, class Loop>
  static bool gains_by_running_first(const First& /*first*/, const Loop& loop) {
    const Batch& batch = loop.segments.batch;
    return batch.longest >= std::max(tuning::least_rows_for_gpu_candidates, batch.rows / tuning::series_that_fill_gpu);
  }

  template <class Visit>
  void for_each(Index count, Index /*values_each*/, const Visit& visit) {
    queue(take_upload());
    launch_for_each(device_, count, visit);
  }

  template <class Measure>
  auto max_of(Index count, const Measure& measure) {
    decltype(measure(0)) most = 0;
    auto* const result = reinterpret_cast<decltype(most)*>(scratch(sizeof(most)));
    clear(result, 1);
    launch_job(device_, MaxOf<decltype(most), Measure>{count, measure, result});
    fetch(&most, result, sizeof(most));
    return most;
  }

  template <class Number>
  void clear(Number* values, Index count) {
    device_.clear(values, static_cast<std::size_t>(count) * sizeof(Number));
  }

 private:
  /// By the first column that is written, or else by the first that is read.
  template <class Loop>
  static Index rows_until_aligned(const Loop& loop) {
    const auto& sink = std::get<0>(loop.sink.leaves);
    const auto& source = std::get<0>(loop.source.leaves);
    const auto rows_of = [&]<class T>(const Column<T>& column) {
      if (loop.rows() < tuning::least_rows_to_align || std::abs(column.stride) != 1 ||
          sizeof(T) >= tuning::gpu::wide_value_bytes)
        return Index{0};
      const auto place = static_cast<Index>(reinterpret_cast<std::uintptr_t>(column.data) / sizeof(T));
      const Index rows = (column.stride == 1 ? -place : place + 1) & (tuning::gpu::aligned_rows - 1);
      // Equal series that begin at whole sectors are better left evenly spaced.
      return loop.segments.batch.count > 1 && rows * sizeof(T) % 32 == 0 ? 0 : rows;
    };
    if constexpr (stores_every_row<std::remove_cvref_t<decltype(sink)>>) {
      return rows_of(sink.column);
    } else if constexpr (requires {
                           requires streams<std::remove_cvref_t<decltype(source)>>;
                           source.column;
                         }) {
      return rows_of(source.column);
    } else {
      return 0;
    }
  }

  template <class Loop>
  auto run_and_queue(const Loop& loop, const Options& options, Report& report, bool is_last_kernel, const auto& next) {
    static_assert(std::is_trivially_destructible_v<Loop>,
                  "specwave: Cuda copies the step and its guess byte for byte, so they must own no memory");
    if constexpr (FitsWarp<Loop>) {
      if (row_model(loop).team_threads == warp_size)
        return run_teams<WarpTeam<Loop>>(loop, options, report, is_last_kernel, next);
    }
    return run_teams<ThreadTeam<Loop>>(loop, options, report, is_last_kernel, next);
  }

  template <class Team>
  auto run_teams(const typename Team::Loop& loop, const Options& options, Report& report, bool is_last_kernel,
                 const auto& next) {
    using Loop = typename Team::Loop;
    using Carried = typename Loop::Carried;
    const auto* kernel = reinterpret_cast<const void*>(solve_kernel<Team>);

    Prior prior = prior_of(loop);
    if (!options.block_rows && !Loop::has_seams) prior.lead_rows = rows_until_aligned(loop);
    Experience none;
    Experience& experience = options.block_rows || Loop::has_seams ? none : backend_.experience_.of(identity_of(loop));
    const LaunchPlan plan =
        plan_launch(device_, device_.residency(kernel, Team::shared_bytes_per_warp), row_model(loop),
                    {loop.rows(), Team::tile_rows, sizeof(Slot<Carried>)}, options, prior, experience);
    auto* const outcome =
        reinterpret_cast<Outcome<Carried>*>(device_.reserve(Device::Area::pinned_outcome, 0, sizeof(Outcome<Carried>)));
    outcome->rounds_exactly = true;
    outcome->is_complete = 0;
    const auto pass_loop = [&] {
      if constexpr (Launch<Team>::holds_loop) {
        return loop;
      } else {
        return reinterpret_cast<const Loop*>(read(Extent::of(&loop, 1), Contents::other).first);
      }
    };
    Launch<Team> launch{.loop = pass_loop(),
                        .scheduler = {loop.rows(), options, plan.capacity, plan.prior},
                        .capacity = plan.capacity,
                        .rounding = {},
                        .upload = take_upload(),
                        .download = is_last_kernel ? take_download() : KernelCopy{},
                        .board = {backend_.tallies(), backend_.tally_turn_},
                        .slots = reinterpret_cast<Slot<Carried>*>(device_.reserve(
                            Device::Area::ledger, 0, ledger_bytes(plan.capacity.max_blocks, sizeof(Slot<Carried>)))),
                        .outcome = outcome};
    const Stopwatch watch;
    device_.launch(kernel, &launch,
                   {plan.thread_blocks, plan.warps, Team::shared_bytes_per_warp, plan.thread_blocks > 1});
    next();
    launch.download.bytes > 0 ? device_.wait(Device::Queue::work) : device_.wait_for(outcome->is_complete);
    if (!outcome->rounds_exactly) refuse_rounding();
    backend_.tally_turn_ = outcome->tally_turn;
    experience.learn(plan, outcome->counts, outcome->forgetting, watch.nanoseconds());

    report += outcome->counts;
    report.threads = std::max(report.threads, Index{plan.thread_blocks} * plan.warps * warp_size);
    report.transfer_time += std::chrono::nanoseconds(outcome->transfer_nanoseconds);
    if constexpr (!Loop::has_stops) return load_value<Carried>(reinterpret_cast<const std::byte*>(&outcome->end));
  }

  Cuda& backend_;
  Device& device_;
  Cpu cpu_;
  HostWorkspace host_{cpu_};
};

}  // namespace specwave::detail::gpu
