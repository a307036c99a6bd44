#include <specwave/engine/cpu.hpp>

#include <specwave/engine/forgetting.hpp>
#include <specwave/engine/host.hpp>
#include <specwave/engine/scheduler.hpp>
#include <specwave/engine/tuning.hpp>
#include <specwave/kernels/cpu/lane_group.hpp>
#include <specwave/kernels/cpu/workers.hpp>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

namespace specwave {
namespace {

const std::byte* run_plain_loop(const detail::cpu::Kernel& kernel, detail::cpu::Scratch& memory, Report& report) {
  using detail::cpu::LaneGroup;
  const Index rows = kernel.rows();
  LaneGroup group(kernel, memory.reserve(LaneGroup::memory_bytes(kernel.shape())), 1);
  group.run_from_start(1, rows);
  report += Counts{.rows = rows, .rows_executed = rows, .rows_serial = rows};
  return group.state(0);
}

/// The budget trusts only rows that are already behind it, which cuts a short loop into windows too small for their
/// overhead. Samples from all of the input justify staking one window on it.
void look_ahead(const detail::cpu::Kernel& kernel, const detail::Capacity& capacity, detail::Prior& prior,
                Report& report) {
  namespace tuning = detail::tuning;
  const Index rows = kernel.rows();
  const auto loop_cost = static_cast<float>(rows);
  const float round_cost = capacity.cost(capacity.lanes, rows / capacity.lanes);
  const bool is_short =
      rows >= tuning::least_sampled_input_rows && loop_cost < tuning::passes_in_short_loop * capacity.pass_cost;
  const bool exceeds_credit = (1 + tuning::repair_reserve) * round_cost > tuning::credit_share * loop_cost;
  if (!is_short || !exceeds_credit || tuning::least_trusted_speed_up * round_cost > loop_cost) return;

  detail::Tracer tracer(kernel);
  const std::optional<Index> forgetting = sample_forgetting(tracer, rows, rows / tuning::rows_per_sampled_row);
  report.add_trial(tracer.rows_run());
  if (!forgetting) return;
  prior.forgetting = *forgetting;
  prior.stake = 2 * round_cost;
}

}  // namespace

const std::byte* Serial::run(const detail::cpu::Kernel& kernel, const Options& /*options*/,
                             const detail::Prior& /*prior*/, Report& report) {
  return run_plain_loop(kernel, memory_, report);
}

Cpu::Cpu(const CpuOptions& options)
    : HostBackend(options.threads, options.instruction_set.value_or(best_instruction_set())) {
  if (options.threads && *options.threads < 1)
    detail::refuse("threads must be positive, got " + std::to_string(*options.threads));
  if (!is_supported(instruction_set()))
    detail::refuse("this processor lacks " + std::string(to_string(instruction_set())));
}

const std::byte* Cpu::run(const detail::cpu::Kernel& kernel, const Options& options, detail::Prior prior,
                          Report& report) {
  const Index rows = kernel.rows();
  if (rows < (detail::is_hand_set(options) ? 2 : detail::tuning::min_speculated_rows)) {
    return run_plain_loop(kernel, resources_.lanes, report);
  }

  // Blocks that all begin at seams would share a few cache sets. Where seams are sure to work, long blocks need not.
  if (prior.stake > 0 && !detail::is_hand_set(options) &&
      rows / prior.row_multiple / threads() >= detail::tuning::least_seams_for_unaligned_blocks) {
    prior.forgetting = std::exchange(prior.row_multiple, 1);
  }
  detail::cpu::Executor executor(
      kernel, resources_,
      {most_threads(), detail::hand_set_blocks(options, rows), !options.always_speculate, prior.row_multiple});
  if (!detail::is_hand_set(options) && prior.forgetting == 0 && prior.series.count == 1)
    look_ahead(kernel, executor.capacity(), prior, report);
  Index unknown = 0;
  Index& remembered = detail::is_hand_set(options) || prior.loop.type == nullptr ? unknown : forgetting_.of(prior.loop);
  prior.forgetting = std::max(prior.forgetting, remembered);
  detail::Scheduler scheduler(rows, options, executor.capacity(), prior);
  run_schedule(scheduler, executor);
  remembered = scheduler.forgetting();

  const detail::cpu::RowTimes& times = executor.row_times();
  report += scheduler.counts();
  report.add_trial(times.rows_run);
  report.threads = std::max<Index>(report.threads, executor.threads_used());
  if (times.lanes > 1 && scheduler.counts().rows_serial < rows) {
    report.hardware = std::to_string(times.lanes).append(" lanes, ").append(to_string(instruction_set()));
  }
  return executor.proven(scheduler.pass());
}

bool Cpu::gains_by_running_first(const detail::cpu::Kernel& first, const detail::cpu::Kernel& kernel) {
  const auto rows = static_cast<double>(kernel.rows());
  const auto in_parallel = [&](const detail::cpu::RowTimes& times) {
    const double one_thread = times.group / times.lanes * rows;
    return one_thread / detail::cpu::threads_worth_waking(one_thread, threads());
  };
  if (kernel.rows() < detail::tuning::min_speculated_rows) return false;
  const detail::cpu::RowTimes own = time_rows(kernel);
  const double without = own.serial * static_cast<double>(kernel.shape().batch.longest);
  return detail::tuning::min_speed_up * (in_parallel(time_rows(first)) + in_parallel(own)) < without;
}

detail::cpu::RowTimes Cpu::time_rows(const detail::cpu::Kernel& kernel) {
  return detail::cpu::time_rows(kernel, resources_.lanes);
}

int Cpu::threads() const { return detail::cpu::available_threads(most_threads()); }

void detail::refuse_contraction() {
  throw std::logic_error(
      "specwave: this file fuses multiplications and additions, which changes results; compile it with "
      "-ffp-contract=off, as linking specwave::specwave does");
}

}  // namespace specwave
