#include <specwave/engine/auto.hpp>

#include <specwave/engine/estimate.hpp>
#include <specwave/engine/forgetting.hpp>
#include <specwave/engine/tuning.hpp>
#include <specwave/kernels/rounding.hpp>
#include <specwave/kernels/stopwatch.hpp>

#include <algorithm>
#include <cfenv>
#include <cstdlib>
#include <string>
#include <utility>

namespace specwave {
namespace {

namespace tuning = detail::tuning;

constexpr const char* lacks_mode = "the GPU lacks the caller's floating-point mode";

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

std::string Auto::why_stay(double gain) {
  if (!why_no_device_.empty()) return why_no_device_;
  if (!has_default_floating_point_mode()) return lacks_mode;
  if (gain <= 0) return "the launch and the transfers would cost more than the GPU gains";
  if (cuda_) return {};

  // Starting CUDA pays once the calls so far would together have gained as much.
  if (forgone_nanoseconds_ + gain < tuning::cuda_start_nanoseconds) {
    forgone_nanoseconds_ += gain;
    return "starting CUDA would cost more than the GPU gains";
  }
  return why_no_device_ = detail::gpu::why_no_device();
}

void Auto::rest_after(const CudaError& error) {
  failure_ = error.what();
  calls_to_rest_ = tuning::calls_after_gpu_failure;
}

bool Auto::is_resting() { return std::exchange(calls_to_rest_, std::max(calls_to_rest_ - 1, 0)) > 0; }

Auto::Choice Auto::choose(const detail::cpu::Kernel& kernel, const Question& question) {
  last_ = {};
  const Index rows = kernel.rows();
  if (!why_no_device_.empty()) return {false, why_no_device_, 0};
  if (rows < tuning::min_speculated_rows) return {false, "too few rows for the GPU", 0};
  if (!has_default_floating_point_mode()) return {false, lacks_mode, 0};

  History& history = histories_.of(question.loop);
  const bool is_alike = tuning::rows_per_unlike_row * std::abs(rows - history.rows) <= rows;
  if (!cuda_ || !is_alike || history.calls[0] + history.calls[1] >= tuning::calls_per_history) {
    history = {.rows = rows};
  }

  // Estimates err by a factor of two, and looking costs time. So a call that repeats goes by what the last ones took.
  const auto [cpu_calls, gpu_calls] = history.calls;
  const int tries = tuning::calls_per_try;
  Choice choice{gpu_calls > 0, "it was chosen for the last such call", 0};
  const double gpu_time = history.row_nanoseconds[1] * static_cast<double>(rows);
  const bool is_look_cheap = gpu_calls > 0 && history.look_nanoseconds < tuning::cheap_look_share * gpu_time;
  if (cpu_calls + gpu_calls == 0 || (is_look_cheap && !history.is_close)) {
    const detail::Stopwatch watch;
    choice = estimate(kernel, question, history);
    history.look_nanoseconds = watch.nanoseconds();
  } else if (history.is_close && std::min(cpu_calls, gpu_calls) >= tries) {
    choice = {history.row_nanoseconds[1] < history.row_nanoseconds[0], "it was the faster in the last such calls", 0};
  } else if (history.is_close && std::max(cpu_calls, gpu_calls) >= tries) {
    choice = {gpu_calls < tries, "the estimates are close, so both are tried", 0};
  }
  last_ = {question.loop, choice.on_device, rows};
  return choice;
}

void Auto::learn(double nanoseconds) {
  if (last_.loop.type == nullptr) return;
  History& history = histories_.of(last_.loop);
  const std::size_t side = last_.on_device ? 1 : 0;
  const double row_time = nanoseconds / static_cast<double>(last_.rows);
  // The first call pays for fresh memory, so it counts only until there is a second.
  double& usual = history.row_nanoseconds[side];
  const bool surprises = history.calls[side] > 0 && row_time > tuning::history_surprise * usual;
  usual = history.calls[side]++ < 2 ? row_time : usual + tuning::history_weight * (row_time - usual);
  if (surprises) history.calls = {};  // the data may be of another kind
}

Auto::Choice Auto::estimate(const detail::cpu::Kernel& kernel, const Question& question, History& history) {
  Index trial_rows = 0;
  const auto stay = [&](std::string reason) { return Choice{false, std::move(reason), trial_rows}; };
  const Index rows = kernel.rows();

  // First by the clock alone, which rules out most calls.
  const detail::Estimator estimate{rows, cpu_.time_rows(kernel), cpu_.threads(), question.gpu_row,
                                   question.prior.series.longest};
  trial_rows = estimate.cpu_row.rows_run;
  const auto gain = [&](std::optional<Index> forgetting) {
    return estimate.cpu(forgetting) - estimate.cuda(forgetting) - estimate.transfers();
  };
  const Index assumed = std::max(question.prior.forgetting, tuning::assumed_forgetting_rows);
  const double expected_gain = gain(assumed);
  const double ratio = estimate.cpu(assumed) / (estimate.cpu(assumed) - expected_gain);
  history.is_close = cuda_ && std::max(ratio, 1 / ratio) < tuning::close_estimates;
  if (std::string why = why_stay(expected_gain); !why.empty()) return stay(std::move(why));

  // Then by the data, unless the GPU would win even serially, or seams make the loop forget.
  if (gain(std::nullopt) <= 0 && question.prior.forgetting == 0) {
    detail::Tracer tracer(kernel);
    const auto limit = static_cast<Index>(tuning::forgetting_sample_share * expected_gain / estimate.cpu_row.serial);
    const std::optional<Index> forgetting = sample_forgetting(tracer, rows, limit);
    trial_rows += tracer.rows_run();
    history.is_close = history.is_close && forgetting;
    if (gain(forgetting) <= 0) return stay("the loop forgets too slowly for the GPU");
  }
  return {true, gpu_gains, trial_rows};
}

}  // namespace specwave
