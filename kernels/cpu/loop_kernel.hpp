// The CPU kernel of a loop whose types are all known at compile time.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/grid_lanes.hpp>
#include <specwave/kernels/cpu/instruction_set.hpp>
#include <specwave/kernels/cpu/kernel.hpp>
#include <specwave/kernels/cpu/step_lanes.hpp>
#include <specwave/kernels/fields.hpp>
#include <specwave/kernels/grid.hpp>
#include <specwave/kernels/loop.hpp>

#include <type_traits>

namespace specwave::detail::cpu {

template <class Loop>
class LoopKernel final : public Kernel {
 public:
  using State = typename Loop::State;

  LoopKernel(const Loop& loop, InstructionSet set)
      : Kernel({loop.rows, sizeof(State), InLanes::workspace_bytes, InLanes::lanes, InLanes::tile_rows}, set),
        loop_(loop) {}

  State read_state(const std::byte* state) const { return load_value<State>(state); }

  void start_state(std::byte* state) const override { store_canonical(loop_.start, state); }

  void default_boundary(Index row, std::byte* state) const override {
    store_canonical(loop_.default_boundary(row), state);
  }

  void run_block(const Stretch& stretch) const override {
    run_scalar(instruction_set(), [&]() SPECWAVE_INLINE_LAMBDA {
      Local<typename Loop::Step> step = loop_.step;
      const auto source = loop_.source;
      [[maybe_unused]] const auto sink = loop_.sink;
      [[maybe_unused]] const bool store = stretch.store;
      State state = load_value<State>(stretch.states);
      for (Index row = *stretch.first_rows, end = row + stretch.rows; row < end; ++row) {
        [[maybe_unused]] const auto output = advance<typename Loop::Output>(step, state, source[row]);
        if constexpr (writes_array<typename Loop::Sink>) {
          if (store) sink.data[row] = output;
        }
      }
      store_canonical(state, stretch.states);
    });
  }

  void run_lanes([[maybe_unused]] const Stretch& stretch) const override {
    if constexpr (InLanes::lanes > 1) InLanes::run(instruction_set(), loop_, stretch);
  }

 private:
  using InLanes =
      std::conditional_t<is_grid<typename Loop::Step> && writes_states<Loop>, GridLanes<Loop>, StepLanes<Loop>>;

  const Loop& loop_;
};

}  // namespace specwave::detail::cpu
