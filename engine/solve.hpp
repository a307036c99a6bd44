// The two calls: `solve` and `solve_into`.
#pragma once

#include <specwave/engine/buffer.hpp>
#include <specwave/engine/call.hpp>
#include <specwave/engine/dispatch.hpp>
#include <specwave/engine/options.hpp>
#include <specwave/engine/report.hpp>
#include <specwave/engine/signature.hpp>
#include <specwave/kernels/stopwatch.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace specwave {

/// What `solve_into` returns.
template <class End>
struct Run {
  End end;  ///< the state after the last row; Discard for a batch, whose ends go where `with_ends` says
  Report report;
};

/// What `solve` returns.
template <class Outputs, class End>
struct Result {
  Outputs outputs;  ///< a Buffer; a Table for a registry; Discard for a step that returns nothing
  End end;          ///< the state after the last row; for a batch, a Buffer or Table with each series'
  Report report;
};

namespace detail {

/// Room for `count` outputs or states.
template <class Value, class Step>
auto allocate_values([[maybe_unused]] const Step& step, [[maybe_unused]] Index count) {
  if constexpr (is_registry<Step>) {
    return Table<typename Step::Cell>(static_cast<std::size_t>(count), static_cast<std::size_t>(step.size()));
  } else if constexpr (std::is_void_v<Value>) {
    return Discard{};
  } else {
    return Buffer<Value>(static_cast<std::size_t>(count));
  }
}

/// What `allocate_values` returned, as an output range.
template <class Values>
decltype(auto) range_of(Values& values) {
  if constexpr (requires { values.cells(); }) {
    return values.cells();
  } else {
    return values;
  }
}

template <class Step, class Start, class Input, class Output>
auto make_call(const Step& step, const Start& start, const Input& input, Output& output, const Options& options,
               Progress* stream) {
  return Call<Step, Start, decltype(arranged(input)), decltype(as_output(output))>(step, start, arranged(input),
                                                                                   as_output(output), options, stream);
}

inline namespace SPECWAVE_DIALECT {

/// `solve_into` and `solve`, as the next chunk of `stream` unless that is null.
template <class Backend, class Step, class Start, class Input, class Output>
auto run_into(Backend& backend, const Step& step, const Start& start, const Input& input, Output&& output,
              const Options& options, Progress* stream) {
  if constexpr (check_call<Step, Start, Input>()) {
    if constexpr (check_outputs<Step, Start, Input, std::remove_reference_t<Output>>()) {
      const Stopwatch watch;
      Report report;
      auto end = dispatch(backend, make_call(step, start, input, output, options, stream), report);
      report.compute_time = watch.elapsed() - report.transfer_time;
      return Run<decltype(end)>{std::move(end), std::move(report)};
    }
  }
}

template <class Backend, class Step, class Start, class Input>
auto run_into_new(Backend& backend, const Step& step, const Start& start, const Input& input, const Options& options,
                  Progress* stream) {
  if constexpr (check_call<Step, Start, Input>()) {
    const Layout layout = layout_of(arranged(input));
    auto outputs = allocate_values<OutputOf<Step, Start, Input>, BareStep<Step>>(bare_step(step), layout.rows);
    if constexpr (decltype(arranged(input))::is_batch) {
      auto ends = allocate_values<StateOf<BareStep<Step>, Start>, BareStep<Step>>(bare_step(step), layout.series);
      auto run = run_into(backend, step, start, input, with_ends(range_of(outputs), range_of(ends)), options, stream);
      return Result<decltype(outputs), decltype(ends)>{std::move(outputs), std::move(ends), std::move(run.report)};
    } else {
      auto run = run_into(backend, step, start, input, range_of(outputs), options, stream);
      return Result<decltype(outputs), decltype(run.end)>{std::move(outputs), std::move(run.end),
                                                          std::move(run.report)};
    }
  }
}

}  // namespace SPECWAVE_DIALECT
}  // namespace detail

inline namespace SPECWAVE_DIALECT {

/// Writes to `output`, and returns as `end`, the very bits of
///
///   State state = start;
///   for (row = 0; row < input.size(); ++row) output[row] = step(state, input[row]);
///
/// The step must be a pure function of its state and input. It may be called more than once for a row, from several
/// threads, and on states that the loop itself never reaches.
///
/// `input` is a host or device range, or one of the views in inputs.hpp. `output` is a range with one value for each
/// row, apart from the input, or one of the views in outputs.hpp. Bad arguments throw std::invalid_argument before
/// anything is written. On the CPU, whatever the loop would throw comes through, and leaves the outputs unspecified.
/// The call returns when the work is done.
template <class BackendType, class Step, class Start, class Input, class Output>
auto solve_into(BackendType&& backend, const Step& step, const Start& start, const Input& input, Output&& output,
                const Options& options = {}) {
  return detail::run_into(backend, step, start, input, output, options, nullptr);
}

/// `solve_into` new host memory.
///
///   const auto floored = [](int& sum, int x) { return sum = std::max(sum + x, 0); };
///   solve(Cpu{}, floored, 0, std::vector{2, -5, 1}).outputs;  // {2, 0, 1}
template <class BackendType, class Step, class Start, class Input>
auto solve(BackendType&& backend, const Step& step, const Start& start, const Input& input,
           const Options& options = {}) {
  return detail::run_into_new(backend, step, start, input, options, nullptr);
}

}  // namespace SPECWAVE_DIALECT
}  // namespace specwave
