// Makes a forgotten SPECWAVE_FN a compile error.
//
// Where a __host__ __device__ template calls a host-only functor, nvcc at most warns, and drops the call from the
// kernel. Only a call made directly from device code is an error, so this file makes each of the user's calls once.
#pragma once

#include <specwave/kernels/cell.hpp>
#include <specwave/kernels/grid.hpp>
#include <specwave/kernels/loop.hpp>

#include <type_traits>

namespace specwave::detail::gpu {

template <class Functor, class Input, class... Arguments>
__device__ void must_be_marked_SPECWAVE_FN(const Functor& functor, const Input& input, Arguments&... arguments) {
  static_assert(std::is_class_v<Functor>, "specwave: Cuda needs a functor; a function pointer is a host address");
  if constexpr (takes_apart<Functor, Input, Arguments&...>) {
    std::apply([&](const auto&... values) { static_cast<void>(functor(arguments..., values...)); }, input);
  } else if constexpr (std::is_invocable_v<const Functor&, Arguments&..., const Input&>) {
    static_cast<void>(functor(arguments..., input));
  } else {
    static_cast<void>(functor(arguments...));
  }
}

template <class Functor, class Cell, class Input>
__device__ void column_must_be_marked_SPECWAVE_FN(const Functor& functor, const Cell& cell, const Input& input) {
  if constexpr (Fold<Functor, Input>) {
    FoldSum<Functor, Input> sum{};
    const auto start = [&](const auto&... values) -> decltype(functor.start(0, values...)) {
      return functor.start(0, values...);
    };
    must_be_marked_SPECWAVE_FN(start, input);
    sum = functor.above(sum, 0, 0, cell);
    if constexpr (FoldsLeft<Functor, FoldSum<Functor, Input>, Cell>) sum = functor.left(sum, 0, 0, cell);
    static_cast<void>(functor.finish(sum, 0));
  } else {
    const At<const Cell*> at(&cell, &cell, 0, 1);
    must_be_marked_SPECWAVE_FN(functor, input, at);
  }
}

template <class Step, class State, class Input>
__device__ void check_step_is_marked(const Step& step, State& state, const Input& input) {
  must_be_marked_SPECWAVE_FN(step, input, state);
}

template <class Cell, class... Groups, class State, class Input>
__device__ void check_step_is_marked(const Grid<Cell, Groups...>& grid, State& row, const Input& input) {
  (column_must_be_marked_SPECWAVE_FN(static_cast<const Groups&>(grid).group[0], row[0], input), ...);
}

template <class Leaf>
__device__ void check_sink_is_marked(const Leaf& /*leaf*/) {}

template <class T, class Operation, bool kRunning>
__device__ void check_sink_is_marked(const Accumulate<T, Operation, kRunning>& leaf) {
  must_be_marked_SPECWAVE_FN(leaf.operation, leaf.identity, leaf.identity);
}

}  // namespace specwave::detail::gpu
