#include <specwave/engine/auto.hpp>

#include <specwave/engine/estimate.hpp>
#include <specwave/engine/forgetting.hpp>
#include <specwave/engine/tuning.hpp>
#include <specwave/kernels/rounding.hpp>

#include <cfenv>
#include <string>

namespace specwave {
namespace {

namespace tuning = detail::tuning;

/// The GPU rounds to nearest and keeps denormals.
bool has_default_floating_point_mode() {
  const volatile detail::RoundingProbe probe;
  return std::fegetround() == FE_TONEAREST && !detail::RoundingProbe::flushes(probe.least_normal);
}

}  // namespace

Cuda& Auto::cuda() {
  if (!cuda_) cuda_.emplace();
  return *cuda_;
}

Auto::Choice Auto::choose(const detail::cpu::Kernel& kernel, const detail::gpu::RowModel& gpu_row) {
  Index trial_rows = 0;
  const auto stay = [&](std::string reason) { return Choice{false, std::move(reason), trial_rows}; };
  const Index rows = kernel.shape().rows;
  if (!why_no_device_.empty()) return stay(why_no_device_);
  if (rows < tuning::min_speculated_rows) return stay("too few rows for the GPU");
  if (!has_default_floating_point_mode()) return stay("the GPU lacks the caller's floating-point mode");

  // First by the clock alone, which rules out most calls.
  const detail::Estimator estimate{rows, cpu_.time_rows(kernel), cpu_.threads(), gpu_row};
  trial_rows = estimate.cpu_row.rows_run;
  const auto gain = [&](std::optional<Index> forgetting) {
    return estimate.cpu(forgetting) - estimate.cuda(forgetting) - estimate.transfers();
  };
  const double expected_gain = gain(tuning::assumed_forgetting_rows);
  if (expected_gain <= 0) return stay("the launch and the transfers would cost more than the GPU gains");

  // Starting CUDA pays once the calls so far would together have gained as much.
  if (!cuda_ && forgone_nanoseconds_ + expected_gain < tuning::cuda_start_nanoseconds) {
    forgone_nanoseconds_ += expected_gain;
    return stay("starting CUDA would cost more than the GPU gains");
  }

  // Then by the data, unless the GPU would win even serially.
  if (gain(std::nullopt) <= 0) {
    detail::Tracer tracer(kernel);
    const auto limit = static_cast<Index>(tuning::forgetting_sample_share * expected_gain / estimate.cpu_row.serial);
    const std::optional<Index> forgetting = sample_forgetting(tracer, rows, limit);
    trial_rows += tracer.rows_run();
    if (gain(forgetting) <= 0) return stay("the loop forgets too slowly for the GPU");
  }

  if (!cuda_) why_no_device_ = detail::gpu::why_no_device();
  if (!why_no_device_.empty()) return stay(why_no_device_);
  return {true, "the gain beats the launch and the transfers", trial_rows};
}

}  // namespace specwave
