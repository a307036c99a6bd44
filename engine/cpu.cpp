#include <specwave/engine/cpu.hpp>

#include <specwave/engine/forgetting.hpp>
#include <specwave/engine/scheduler.hpp>
#include <specwave/engine/tuning.hpp>
#include <specwave/kernels/cpu/lane_group.hpp>
#include <specwave/kernels/cpu/workers.hpp>

#include <stdexcept>
#include <string>

namespace specwave {
namespace {

const std::byte* run_plain_loop(const detail::cpu::Kernel& kernel, detail::cpu::Scratch& memory, Report& report) {
  using detail::cpu::LaneGroup;
  const Index rows = kernel.shape().rows;
  LaneGroup group(kernel, memory.reserve(LaneGroup::memory_bytes(kernel.shape())), 1);
  group.run_from_start(1, rows);
  report.rows = report.rows_executed = report.rows_serial = rows;
  report.hardware = "scalar code";
  return group.state(0);
}

/// The budget trusts only rows that are already behind it, which cuts a short loop into windows too small for their
/// overhead. Samples from all of the input justify staking one window on it.
detail::Prior look_ahead(const detail::cpu::Kernel& kernel, const detail::Capacity& capacity, Index& rows_run) {
  namespace tuning = detail::tuning;
  const Index rows = kernel.shape().rows;
  const auto loop_cost = static_cast<float>(rows);
  const float round_cost = capacity.cost(capacity.lanes, rows / capacity.lanes);
  const bool is_short =
      rows >= tuning::least_sampled_input_rows && loop_cost < tuning::passes_in_short_loop * capacity.pass_cost;
  const bool exceeds_credit = (1 + tuning::repair_reserve) * round_cost > tuning::credit_share * loop_cost;
  if (!is_short || !exceeds_credit || tuning::least_trusted_speed_up * round_cost > loop_cost) return {};

  detail::Tracer tracer(kernel);
  const std::optional<Index> forgetting = sample_forgetting(tracer, rows, rows / tuning::rows_per_sampled_row);
  rows_run = tracer.rows_run();
  return forgetting ? detail::Prior{*forgetting, 2 * round_cost} : detail::Prior{};
}

}  // namespace

const std::byte* Serial::run(const detail::cpu::Kernel& kernel, const Options& /*options*/, Report& report) {
  report.backend = Backend::serial;
  return run_plain_loop(kernel, memory_, report);
}

Cpu::Cpu(const CpuOptions& options)
    : threads_(options.threads), instruction_set_(options.instruction_set.value_or(best_instruction_set())) {
  if (threads_ && *threads_ < 1) {
    throw std::invalid_argument("specwave: threads must be positive, got " + std::to_string(*threads_));
  }
  if (!is_supported(instruction_set_)) {
    throw std::invalid_argument("specwave: this processor lacks " + std::string(to_string(instruction_set_)));
  }
}

const std::byte* Cpu::run(const detail::cpu::Kernel& kernel, const Options& options, Report& report) {
  report.backend = Backend::cpu;
  const Index rows = kernel.shape().rows;
  const bool is_hand_set = options.block_rows || options.always_speculate;
  if (rows < (is_hand_set ? 2 : detail::tuning::min_speculated_rows)) {
    return run_plain_loop(kernel, resources_.lanes, report);
  }

  detail::cpu::Executor executor(kernel, resources_,
                                 {threads_, detail::hand_set_blocks(options, rows), !options.always_speculate});
  Index sampled_rows = 0;
  const detail::Prior prior = is_hand_set ? detail::Prior{} : look_ahead(kernel, executor.capacity(), sampled_rows);
  detail::Scheduler scheduler(rows, options, executor.capacity(), prior);
  run_schedule(scheduler, executor);

  const detail::cpu::RowTimes& times = executor.row_times();
  static_cast<Counts&>(report) = scheduler.counts();
  report.add_trial(times.rows_run + sampled_rows);
  report.threads = executor.threads_used();
  report.hardware = "scalar code";
  if (times.lanes > 1 && report.windows > 0) {
    report.hardware = std::to_string(times.lanes).append(" lanes, ").append(to_string(instruction_set_));
  }
  return executor.proven(scheduler.pass());
}

detail::cpu::RowTimes Cpu::time_rows(const detail::cpu::Kernel& kernel) {
  return detail::cpu::time_rows(kernel, resources_.lanes);
}

int Cpu::threads() const { return detail::cpu::available_threads(threads_); }

void detail::refuse_contraction() {
  throw std::logic_error(
      "specwave: this file fuses multiplications and additions, which changes results; compile it with "
      "-ffp-contract=off, as linking specwave::specwave does");
}

}  // namespace specwave
