// Turns a call's arguments into a loop, and hands it to a back end.
#pragma once

#include <specwave/engine/auto.hpp>
#include <specwave/engine/cpu.hpp>
#include <specwave/engine/cuda.hpp>
#include <specwave/engine/guess.hpp>
#include <specwave/engine/options.hpp>
#include <specwave/engine/ranges.hpp>
#include <specwave/engine/report.hpp>
#include <specwave/engine/step.hpp>
#include <specwave/kernels/loop.hpp>

#include <type_traits>

// Templates that differ between .cu and .cpp files get a namespace for each, so that a program may hold both.
#ifdef __CUDACC__
#include <specwave/engine/cuda_solve.cuh>
#define SPECWAVE_DIALECT with_cuda
#else
#define SPECWAVE_DIALECT host_only
#endif

namespace specwave::detail {

/// The arguments of a solve, checked.
template <class StepType, class StateType, class GuessedStep, class Input, class Output>
class Call {
 public:
  using Step = StepType;
  using State = StateType;
  static constexpr bool has_device_range = place_of<const Input> == Place::device || place_of<Output> == Place::device;

  template <class Start>
  Call(const GuessedStep& step, const Start& start, const Input& input_range, Output& output_range,
       const Options& given)
      : input(extent_of(input_range)),
        output(extent_of(output_range)),
        options(checked_options(given, static_cast<Index>(std::size(input_range)))),
        loop{bare_step(step),
             boundary_rule<State, typename Source::Value>(step),
             to_state<State, Step>(bare_step(step), start, "the start row"),
             source_of(input_range),
             sink_of(output_range),
             static_cast<Index>(std::size(input_range))} {
    std::size_t values_per_row = 1;
    if constexpr (is_registry<Step>) values_per_row = loop.start.size();
    check_ranges(input, output, loop.rows, values_per_row);
    if (is_registry<Step> && loop.rows > 0) check_guess_width();
  }

 private:
  /// Later, a row of the wrong width would pass for a bad guess.
  void check_guess_width() const {
    try {
      loop.default_boundary(0);
    } catch (const WrongWidth&) {
      throw;
    } catch (...) {  // NOLINT(bugprone-empty-catch): any other exception is only a bad guess
    }
  }

  using Source = decltype(source_of(std::declval<const Input&>()));
  using Sink = decltype(sink_of(std::declval<Output&>()));
  using Rule = decltype(boundary_rule<State, typename Source::Value>(std::declval<const GuessedStep&>()));

 public:
  Extent input;
  Extent output;
  Options options;
  Loop<std::conditional_t<std::is_class_v<Step>, const Step&, Step>, State, Rule, Source, Sink> loop;

  /// The loop with a copy of the step.
  Loop<Step, State, Rule, Source, Sink> detached_loop() const {
    return {loop.step, loop.guess, loop.start, loop.source, loop.sink, loop.rows};
  }
};

inline namespace SPECWAVE_DIALECT {

#ifdef __CUDACC__
constexpr bool compiles_kernels = true;
#else
constexpr bool compiles_kernels = false;
#endif

// Each `dispatch` returns the end state.

template <class HostBackend, class Call>
typename Call::State dispatch(HostBackend& backend, const Call& call, Report& report) {
  static_assert(std::is_same_v<HostBackend, Cpu> || std::is_same_v<HostBackend, Serial>,
                "specwave: the first argument is the back end, not const: Serial, Cpu, Cuda or Auto");
  static_assert(!Call::has_device_range, "specwave: Cpu and Serial cannot reach device memory; use Cuda or Auto");
  return run_on_host(backend, call.loop, call.options, report);
}

template <class Call>
typename Call::State dispatch([[maybe_unused]] Cuda& backend, const Call& call, [[maybe_unused]] Report& report) {
  static_assert(compiles_kernels || sizeof(Call) == 0, "specwave: to solve on the GPU, compile this file with nvcc");
  static_assert(!is_registry<typename Call::Step>,
                "specwave: a ColumnRegistry runs on the CPU; use columns() for Cuda");
#ifdef __CUDACC__
  if constexpr (!is_registry<typename Call::Step>) {
    return gpu::run_on_device(backend, call.detached_loop(), call.input, call.output, call.options, report);
  }
#endif
  return call.loop.start;
}

template <class Call>
typename Call::State dispatch(Auto& backend, const Call& call, Report& report) {
  if constexpr (Call::has_device_range) {
    report.reason = "the data is in device memory";
    return dispatch(backend.cuda(), call, report);
  } else {
    if constexpr (!RunsOnDevice<typename Call::Step>) {
      report.reason = "the step does not declare runs_on_device";
    } else if constexpr (!rule_runs_on_device<decltype(call.loop.guess)>) {
      report.reason = "the guess does not declare runs_on_device";
    } else if constexpr (!compiles_kernels) {
      report.reason = "the call was not compiled by nvcc";
    } else {
      static_assert(Call::Step::runs_on_device);  // a concept's use does not stop nvcc from calling the member unused
      const CpuKernel<decltype(call.loop)> kernel(call.loop, backend.cpu().instruction_set());
      const Auto::Choice choice = backend.choose(kernel, gpu::row_model(call.loop));
      report.reason = choice.reason;
      auto end = [&] {
        try {
          if (choice.on_device) return dispatch(backend.cuda(), call, report);
        } catch (const CudaError& error) {  // such as too little memory; the input is still here
          report.reason = error.what();
        }
        return dispatch(backend.cpu(), call, report);
      }();
      report.add_trial(choice.trial_rows);
      return end;
    }
    return dispatch(backend.cpu(), call, report);
  }
}

}  // namespace SPECWAVE_DIALECT
}  // namespace specwave::detail
