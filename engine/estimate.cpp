#include <specwave/engine/estimate.hpp>

#include <specwave/engine/tuning.hpp>
#include <specwave/kernels/pass.hpp>
#include <specwave/kernels/tuning.hpp>

#include <algorithm>

namespace specwave::detail {
namespace {

/// In serial rows: one wave of blocks, repairs as long as the loop's memory, and each series serially if that is less.
double speculation_cost(const Capacity& capacity, Index rows, Index longest, std::optional<Index> forgetting) {
  const double serially = std::max<double>(static_cast<double>(longest) * (1 + tuning::credit_share),
                                           longest < rows ? capacity.cost(capacity.lanes, rows / capacity.lanes) : 0);
  if (!forgetting) return serially;
  const Index block_rows = std::max(ceil_div(rows, capacity.lanes), tuning::typical_forgetting_rows / 2);
  const Index blocks = ceil_div(rows, block_rows);
  const double extra_rounds =
      static_cast<double>(std::min(*forgetting / block_rows, tuning::max_estimated_rounds)) * capacity.pass_cost;
  return std::min(serially, capacity.cost(blocks, block_rows) + capacity.cost(blocks, *forgetting) + extra_rounds);
}

}  // namespace

double Estimator::cpu(std::optional<Index> forgetting) const {
  const int workers = cpu::threads_worth_waking(cpu_row.group / cpu_row.lanes * static_cast<double>(rows), threads);
  const double memory_time = static_cast<double>(gpu_row.bytes) * cpu_row.lanes / tuning::core_bytes_per_nanosecond;
  const auto row_cost = static_cast<float>(std::max(cpu_row.group, memory_time) / cpu_row.serial);
  const Capacity capacity{.lanes = Index{cpu_row.lanes} * workers,
                          .row_cost = row_cost,
                          .least_row_cost = row_cost,
                          .pass_cost = static_cast<float>(cpu::pass_time(workers) / cpu_row.serial)};
  return capacity.lanes == 1 ? serial() : speculation_cost(capacity, rows, longest_series, forgetting) * cpu_row.serial;
}

double Estimator::cuda(std::optional<Index> forgetting) const {
  gpu::RowModel row = gpu_row;
  if (row.team_threads == 1) {
    row.nanoseconds = std::max(row.nanoseconds, static_cast<float>(tuning::gpu_thread_slowdown * cpu_row.serial));
  }
  const Capacity capacity =
      gpu::capacity_of(row, tuning::assumed_warps_per_multiprocessor, tuning::assumed_multiprocessors);
  return tuning::launch_nanoseconds + speculation_cost(capacity, rows, longest_series, forgetting) * row.nanoseconds;
}

double Estimator::transfers() const {
  const double bytes = static_cast<double>(gpu_row.bytes) * static_cast<double>(rows);
  const double first = std::min(bytes, tuning::bulk_transfer_bytes);
  return first / tuning::transfer_bytes_per_nanosecond + (bytes - first) / tuning::bulk_transfer_bytes_per_nanosecond;
}

}  // namespace specwave::detail
