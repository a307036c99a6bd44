// Runs a plain step with one block in each SIMD lane.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/kernel.hpp>
#include <specwave/kernels/cpu/lanes.hpp>
#include <specwave/kernels/loop.hpp>
#include <specwave/kernels/tuning.hpp>

#include <algorithm>
#include <array>
#include <type_traits>

namespace specwave::detail::cpu {

/// 0, 1, 2, ...: where each lane's state lies in a Stretch.
inline constexpr auto lane_numbers = [] {
  std::array<Index, max_lanes> numbers{};
  for (std::size_t lane = 0; lane < numbers.size(); ++lane) numbers[lane] = static_cast<Index>(lane);
  return numbers;
}();

/// The rows of a tile whose widest value has `bytes` bytes.
constexpr int tile_rows_for(std::size_t bytes) {
  return static_cast<int>(std::clamp<std::size_t>(tuning::cpu::tile_bytes / bytes, 1, 64));
}

/// g++ gives all values in a loop vectors of one size, so the narrowest decides how wide they can be.
template <class... Values>
constexpr int lanes_for =
    ((sizeof(Values) < 4 && !std::is_empty_v<Values>) || ...) ? tuning::cpu::more_lanes : tuning::cpu::lanes;

/// A small functor is copied, so that the compiler knows that no store changes it and keeps its fields in registers.
template <class Functor>
using Local = std::conditional_t<sizeof(Functor) <= 64 && std::is_trivially_copy_constructible_v<Functor>,
                                 const Functor, const Functor&>;

template <class Loop>
struct StepLanes {
  using State = typename Loop::State;
  using Input = typename Loop::Input;
  using Output = typename Loop::Output;

  static constexpr int lanes =
      std::max({sizeof(State), sizeof(Input), sizeof(Output)}) <= tuning::cpu::max_lane_value_bytes
          ? lanes_for<State, Input, Output>
          : 1;
  static constexpr int tile_rows = tile_rows_for(std::max(sizeof(Input), sizeof(Output)));
  static constexpr std::size_t workspace_bytes = 0;

  static void run(InstructionSet set, const Loop& loop, const Stretch& stretch) {
    const LaneMover<State, lanes> state_mover(set, lane_numbers.data(), 1, Ahead::nothing);
    const LaneReader<typename Loop::Source, lanes> reader(set, loop.source, stretch.first_rows);
    const LaneMover<Output, lanes> writer(set, stretch.first_rows, 1, Ahead::tiles);
    alignas(64) Lanes<State, lanes> states;
    alignas(64) Lanes<Input, lanes> inputs[tile_rows];
    alignas(64) Lanes<Output, lanes> outputs[tile_rows];

    state_mover.load(stretch.states, 1, &states);
    for (Index row = 0; row < stretch.rows; row += tile_rows) {
      const int rows = static_cast<int>(std::min<Index>(tile_rows, stretch.rows - row));
      reader.read(row, rows, inputs);
      run_vectorised(set, [&]() SPECWAVE_INLINE_LAMBDA { run_tile(loop.step, states, inputs, outputs, rows); });
      if constexpr (writes_array<typename Loop::Sink>) {
        if (stretch.store) writer.store(loop.sink.data + row, static_cast<std::size_t>(rows), outputs);
      }
    }
    state_mover.store(stretch.states, 1, &states);
  }

 private:
  SPECWAVE_INLINE static void run_tile(const typename Loop::Step& shared_step, Lanes<State, lanes>& kept_states,
                                       const Lanes<Input, lanes>* __restrict inputs,
                                       Lanes<Output, lanes>* __restrict outputs, int rows) {
    Local<typename Loop::Step> step = shared_step;
    alignas(64) Lanes<State, lanes> states = kept_states;
    for (int row = 0; row < rows; ++row) {
      for_each_lane<lanes>([&](int lane) SPECWAVE_INLINE_LAMBDA {
        State state = states.get(lane);
        outputs[row].set(lane, advance<Output>(step, state, inputs[row].get(lane)));
        states.set(lane, state);
      });
    }
    kept_states = states;
  }
};

}  // namespace specwave::detail::cpu
