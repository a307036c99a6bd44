// The back end that chooses between Cpu and Cuda.
#pragma once

#include <specwave/engine/cpu.hpp>
#include <specwave/engine/cuda.hpp>
#include <specwave/engine/lessons.hpp>
#include <specwave/engine/prior.hpp>
#include <specwave/kernels/cpu/kernel.hpp>
#include <specwave/kernels/cuda/model.hpp>

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>

namespace specwave {

/// Runs device ranges on the GPU. Host ranges go there only if the step declares `runs_on_device` and the gain beats
/// starting CUDA and the transfers; otherwise they run on the CPU, and the report says why. It starts CUDA only then.
class Auto {
 public:
  Auto() = default;
  explicit Auto(const CpuOptions& options) : cpu_(options) {}

  Cpu& cpu() { return cpu_; }

  /// Throws CudaError if there is no device.
  Cuda& cuda();

  /// The same, with the reason put in the report.
  Cuda& for_device_data(Report& report) {
    report.reason = "the data is in device memory";
    return cuda();
  }

  /// Returns `run(cuda())` if the GPU is worth a `gain` in nanoseconds and does not fail, and otherwise `run(cpu())`.
  /// Before each it empties the report and gives the reason. The input must lie on the host.
  template <class Run>
  auto run_where_it_pays(double gain, Report& report, const Run& run) {
    std::string why = why_stay(gain);
    return run_as_chosen({why.empty(), why.empty() ? gpu_gains : std::move(why), 0}, report, run);
  }

  struct Question {
    detail::LoopIdentity loop;
    detail::gpu::RowModel gpu_row;
    detail::Prior prior;
  };

  struct Choice {
    bool on_device;
    std::string reason;
    Index trial_rows;  ///< run in order to decide
  };

  /// Decides for a loop on host data that could run on either; `solve` calls this, and then `learn` with the time that
  /// the loop took.
  Choice choose(const detail::cpu::Kernel& kernel, const Question& question);
  void learn(double nanoseconds);

  template <class Run>
  auto run_as_chosen(const Choice& choice, Report& report, const Run& run) {
    (report = {}).reason = choice.reason;
    if (!choice.on_device) return run(cpu_);
    try {
      if (!is_resting()) return run(cuda());
    } catch (const CudaError& error) {  // such as too little memory; the input is still here
      rest_after(error);
    }
    (report = {}).reason = failure_;
    last_ = {};
    return run(cpu_);
  }

  static constexpr const char* gpu_gains = "the gain beats the launch and the transfers";

 private:
  /// What calls with one step and about one size have taken, on the CPU and on the GPU.
  struct History {
    Index rows = 0;
    bool is_close = false;  ///< by the estimates, so that both are worth a try
    double look_nanoseconds = 0;
    std::array<int, 2> calls{};
    std::array<double, 2> row_nanoseconds{};  ///< a moving average
  };

  /// Why work that the GPU would finish `gain` nanoseconds sooner has to stay on the CPU, or nothing if it need not.
  std::string why_stay(double gain);

  /// After a failure the GPU is left alone for some calls, each of which asks once.
  void rest_after(const CudaError& error);
  bool is_resting();

  Choice estimate(const detail::cpu::Kernel& kernel, const Question& question, History& history);

  Cpu cpu_;
  std::optional<Cuda> cuda_;
  std::string why_no_device_;       ///< once a look has shown that there is none
  double forgone_nanoseconds_ = 0;  ///< that the GPU would have gained while CUDA was not started

  std::string failure_;
  int calls_to_rest_ = 0;

  detail::Lessons<History> histories_;
  struct {
    detail::LoopIdentity loop;
    bool on_device = false;
    Index rows = 0;
  } last_;
};

}  // namespace specwave
