// Steps that between them have every kind of state, input, output and memory.
#pragma once

#include "draw.hpp"

#include <specwave/kernels/config.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <tuple>

namespace test {

/// Each letter permutes the states, but for a few entries. Runs then merge rarely and at random, and a wrong run has
/// few states to choose from, so it often crosses an out-of-date one: the surest way to expose a stale record.
struct Automaton {
  static constexpr int letters = 4;
  static constexpr int max_states = 16;
  std::uint8_t next[letters][max_states];

  static Automaton draw(Draw& draw) {
    Automaton automaton{};
    const int states = 2 + draw.below(max_states - 1);
    for (auto& row : automaton.next) {
      std::iota(row, row + states, std::uint8_t{0});
      for (int i = states; i > 1; --i) std::swap(row[i - 1], row[draw.below(i)]);
    }
    for (int merges = draw.below(4); merges > 0; --merges) {
      automaton.next[0][draw.below(states)] = static_cast<std::uint8_t>(draw.below(states));
    }
    return automaton;
  }

  /// Only letter 0 merges runs, so its rarity sets how long the automaton remembers.
  static std::vector<std::uint8_t> draw_text(Draw& draw, Index rows) {
    const int rarity = 1 + static_cast<int>(draw.length(200));
    return draw.values(
        rows, [&] { return static_cast<std::uint8_t>(draw.one_in(rarity) ? 0 : 1 + draw.below(letters - 1)); });
  }

  SPECWAVE_FN std::uint8_t operator()(std::uint8_t& state, std::uint8_t letter) const {
    return state = next[letter][state];
  }
};

template <class Number>
struct Leaky {
  static constexpr bool runs_on_device = true;
  Number keep;

  SPECWAVE_FN Number operator()(Number& level, Number inflow) const { return level = inflow + keep * level; }
};

/// Counts rows, and starts again at a zero.
struct Counter {
  SPECWAVE_FN std::int64_t operator()(std::int64_t& count, std::int16_t go_on) const {
    return count = go_on == 0 ? 0 : count + 1;
  }
};

struct Logistic {
  SPECWAVE_FN double operator()(double& x, Index /*row*/) const { return x = 4 * x * (1 - x); }
};

/// The state is always a zero, so == would take any two for the same. The output shows which it is.
struct SignedZero {
  SPECWAVE_FN float operator()(float& zero, float factor) const {
    zero = factor == 0 ? 0.F : zero * factor;
    return 1 / zero;
  }
};

/// Finite from its true start, but NaN for good from the guess.
struct PoisonedByGuess {
  SPECWAVE_FN float operator()(float& variance, float x) const {
    return variance = 0.5F * variance + 0.25F + 0.1F * std::min(x * variance / variance, 1.F);
  }
  SPECWAVE_FN static float guess() { return 0; }
};

/// Has padding in its state, its input and its output, and an array and a struct among its fields.
struct Padded {
  struct Reading {
    char channel;
    double value;
    auto fields() const { return std::tie(channel, value); }
  };
  struct State {
    bool high;
    Reading smoothed;
    std::int16_t recent[3];
    auto fields() const { return std::tie(high, smoothed, recent); }
  };

  SPECWAVE_FN Reading operator()(State& state, const Reading& reading) const {
    state.smoothed = {reading.channel, 0.5 * state.smoothed.value + reading.value};
    state.high = state.smoothed.value > 1.4 || (state.high && state.smoothed.value > 0.6);
    state.recent[2] = state.recent[1];
    state.recent[1] = state.recent[0];
    state.recent[0] = static_cast<std::int16_t>(state.high ? reading.channel : -reading.channel);
    return {static_cast<char>(state.recent[2]), state.smoothed.value};
  }
};

/// A shift register of kCount values that also outputs them: sizes that fit no vector, or no tile.
template <class Number, std::size_t kCount>
struct Delay {
  using Values = std::array<Number, kCount>;

  SPECWAVE_FN Values operator()(Values& held, const Values& input) const {
    for (std::size_t i = kCount; i-- > 1;) held[i] = static_cast<Number>(held[i - 1] / 2 + input[i]);
    held[0] = input[0];
    return held;
  }
};

struct Hysteresis {
  SPECWAVE_FN bool operator()(bool& on, float x) const { return on = x > 0.98F || (on && x > 0.02F); }
};

/// Neighbouring products are subtracted from and added to in turn, which tempts a vectoriser to fuse them.
template <class Number, std::size_t kCount>
struct Resonators {
  struct Point {
    Number x;
    Number y;
    auto fields() const { return std::tie(x, y); }
  };
  using Bank = std::array<Point, kCount>;

  SPECWAVE_FN Bank operator()(Bank& bank, const Point& drive) const {
    for (Point& point : bank) point = {Number(0.7) * point.x - drive.x, Number(0.6) * point.y + drive.y};
    return bank;
  }
};

/// Its state is indexed at run time, so it lives in memory that lanes must not share.
struct Ring {
  struct State {
    std::array<float, 6> slots;
    auto fields() const { return std::tie(slots); }
  };

  SPECWAVE_FN float operator()(State& ring, float x) const {
    const auto slot = static_cast<std::size_t>(x * 6);
    ring.slots[slot] = x + ring.slots[5 - slot] / 4;
    return ring.slots[(slot + 1) % 6];
  }
};

/// The operations on which the CPU and the GPU agree.
struct Arithmetic {
  SPECWAVE_FN float operator()(float& x, float a) const {
    return x = std::fma(0.3F, std::sqrt(x * x + a), a / (3 + x));
  }
};

}  // namespace test
