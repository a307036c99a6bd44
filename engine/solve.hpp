// The two calls: `solve` and `solve_into`.
#pragma once

#include <specwave/engine/buffer.hpp>
#include <specwave/engine/dispatch.hpp>
#include <specwave/engine/guess.hpp>
#include <specwave/engine/options.hpp>
#include <specwave/engine/ranges.hpp>
#include <specwave/engine/report.hpp>
#include <specwave/engine/step.hpp>
#include <specwave/kernels/stopwatch.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace specwave {

/// What `solve_into` returns.
template <class State>
struct Run {
  State end;  ///< the state after the last row
  Report report;
};

/// What `solve` returns.
template <class Outputs, class State>
struct Result {
  Outputs outputs;  ///< a Buffer; a Table for a registry; Discard for a step that returns nothing
  State end;        ///< the state after the last row
  Report report;
};

namespace detail {

template <class Input>
using InputOf = typename decltype(source_of(std::declval<const Input&>()))::Value;

/// Fails the build with the first reason why this is no solve, and returns whether it is one.
template <class Step, class Start, class Input>
constexpr bool check_call() {
  static_assert(InputRange<const Input>,
                "specwave: the input must be a contiguous range, a device range or specwave::rows(n)");
  if constexpr (InputRange<const Input>) {
    return check_step<BareStep<Step>, Start, InputOf<Input>>();
  } else {
    return false;
  }
}

/// The same for the output of a call that `check_call` accepts.
template <class Step, class State, class Input, class Output>
constexpr bool check_output() {
  if constexpr (std::is_same_v<std::remove_cv_t<Output>, Discard>) {
    return true;
  } else if constexpr (!OutputRange<Output>) {
    static_assert(OutputRange<Output>,
                  "specwave: the output must be a writable contiguous range, a device range or specwave::discard");
    return false;
  } else if constexpr (is_registry<Step>) {
    constexpr bool takes_cells = std::is_same_v<ElementOf<Output>, typename Step::Cell>;
    static_assert(takes_cells, "specwave: a registry writes a flat range of its cell type, row after row");
    return takes_cells;
  } else {
    constexpr bool converts =
        std::is_convertible_v<CallResult<Step, State, Input>, ElementOf<Output>> && Plain<ElementOf<Output>>;
    static_assert(converts, "specwave: what the step returns does not convert to the output's element type");
    return converts;
  }
}

template <class State, class Input, class Step>
auto allocate_outputs([[maybe_unused]] const Step& step, [[maybe_unused]] std::size_t rows) {
  if constexpr (is_registry<Step>) {
    return Table<typename Step::Cell>(rows, static_cast<std::size_t>(step.size()));
  } else if constexpr (std::is_void_v<CallResult<Step, State, Input>>) {
    return Discard{};
  } else {
    return Buffer<CallResult<Step, State, Input>>(rows);
  }
}

/// What `allocate_outputs` returned, as an output range.
template <class Outputs>
decltype(auto) values_of(Outputs& outputs) {
  if constexpr (requires { outputs.cells(); }) {
    return outputs.cells();
  } else {
    return outputs;
  }
}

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
/// `output` is a host or device range with one value for each row, apart from the input, or `discard`. Bad arguments
/// throw std::invalid_argument before anything is written. On the CPU, whatever the loop would throw comes through, and
/// leaves the outputs unspecified. The call returns when the work is done.
template <class BackendType, class Step, class Start, class Input, class Output>
auto solve_into(BackendType&& backend, const Step& step, const Start& start, const Input& input, Output&& output,
                const Options& options = {}) {
  using Bare = detail::BareStep<Step>;
  using State = detail::StateOf<Bare, Start>;
  if constexpr (detail::check_call<Step, Start, Input>()) {
    if constexpr (detail::check_output<Bare, State, detail::InputOf<Input>, std::remove_reference_t<Output>>()) {
      const detail::Stopwatch watch;
      const detail::Call<Bare, State, Step, Input, std::remove_reference_t<Output>> call(step, start, input, output,
                                                                                         options);
      Report report;
      State end = detail::dispatch(backend, call, report);
      report.compute_time = watch.elapsed() - report.transfer_time;
      return Run<State>{std::move(end), std::move(report)};
    }
  }
}

/// `solve_into` new host memory.
///
///   const auto floored = [](int& sum, int x) { return sum = std::max(sum + x, 0); };
///   solve(Cpu{}, floored, 0, std::vector{2, -5, 1}).outputs;  // {2, 0, 1}
template <class BackendType, class Step, class Start, class Input>
auto solve(BackendType&& backend, const Step& step, const Start& start, const Input& input,
           const Options& options = {}) {
  using Bare = detail::BareStep<Step>;
  using State = detail::StateOf<Bare, Start>;
  if constexpr (detail::check_call<Step, Start, Input>()) {
    auto outputs = detail::allocate_outputs<State, detail::InputOf<Input>, Bare>(
        detail::bare_step(step), static_cast<std::size_t>(std::size(input)));
    auto run = solve_into(backend, step, start, input, detail::values_of(outputs), options);
    return Result<decltype(outputs), State>{std::move(outputs), std::move(run.end), std::move(run.report)};
  }
}

}  // namespace SPECWAVE_DIALECT
}  // namespace specwave
