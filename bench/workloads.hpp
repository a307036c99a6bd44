// The steps and inputs of the benchmarks.
#pragma once

#include <specwave/engine/columns.hpp>
#include <specwave/engine/registry.hpp>
#include <specwave/problems/reservoirs.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

namespace bench {

constexpr int width = 32;
using GridRow = specwave::Row<float, width>;

/// Uniform in [0, 1).
inline std::vector<float> uniform_input(std::size_t rows, unsigned seed = 2) {
  std::mt19937 random(seed);
  std::vector<float> input(rows);
  for (float& value : input) value = static_cast<float>(random() >> 8) * 0x1p-24F;
  return input;
}

/// A short grid's time hangs on its one slowest boundary, so each call takes the next of several inputs.
class RotatingInput {
 public:
  explicit RotatingInput(std::size_t rows) {
    for (unsigned seed = 1; seed <= (rows < 100'000 ? 15U : 1U); ++seed) inputs_.push_back(uniform_input(rows, seed));
  }

  const std::vector<float>& next() { return inputs_[++calls_ % inputs_.size()]; }
  const std::vector<float>& last() const { return inputs_[calls_ % inputs_.size()]; }

 private:
  std::vector<std::vector<float>> inputs_;
  std::size_t calls_ = 0;
};

/// x = a + 0.9 x.
struct Leaky {
  static constexpr bool runs_on_device = true;
  float keep = 0.9F;

  SPECWAVE_FN float operator()(float& x, float a) const { return x = a + keep * x; }
};

/// A running sum held in [0, 1].
struct Clamped {
  SPECWAVE_FN float operator()(float& x, float a) const {
    return x = std::min(std::max(x + 0.2F * (a - 0.5F), 0.F), 1.F);
  }
};

/// B = B^2 + B + B A + A^3, with A in (-0.6, -0.1).
struct Quadratic {
  SPECWAVE_FN float operator()(float& x, float u) const {
    const float a = -0.1F - 0.5F * u;
    return x = x * x + x + x * a + a * a * a;
  }
};

/// The wait of each customer in a queue that is busy for the share `load` of its time.
struct Queue {
  float load;

  SPECWAVE_FN float operator()(float& wait, float u) const { return wait = std::max(wait + load * u - 0.5F, 0.F); }
};

/// Counts rows, and starts again with probability `p` in each.
struct ResettingCounter {
  float p;

  SPECWAVE_FN std::uint32_t operator()(std::uint32_t& count, float u) const { return count = u < p ? 0 : count + 1; }
};

/// The same for a sum of the input.
struct ResettingSum {
  float p;

  SPECWAVE_FN float operator()(float& sum, float u) const { return sum = u < p ? 0 : sum + u; }
};

struct Logistic {
  SPECWAVE_FN double operator()(double& x, float /*unused*/) const { return x = 4 * x * (1 - x); }
};

/// Divides by its state, so its guess of 0 turns to NaN for good.
struct Volatility {
  SPECWAVE_FN float operator()(float& v, float r) const { return v = 0.1F + 0.5F * v + 0.1F * r * v / v; }
  SPECWAVE_FN static float guess() { return 0; }
};

/// Much arithmetic for each byte, all of it the same on both processors.
struct Roots {
  static constexpr bool runs_on_device = true;
  float keep;

  SPECWAVE_FN float operator()(float& x, float a) const {
    for (int i = 0; i < 16; ++i) a = std::sqrt(a + 1) * 0.75F + a / 2;
    return x = a + keep * x;
  }
};

inline std::vector<char32_t> random_letters(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<char32_t> letters(count);
  for (char32_t& letter : letters) letter = U"ACGT"[random() % 4];
  return letters;
}

constexpr float capacity_of(int column) { return 1.F + 0.02F * static_cast<float>(column); }

/// 32 reservoirs in a chain.
inline auto cascade() {
  std::array<float, width> capacities{};
  for (int c = 0; c < width; ++c) capacities[c] = capacity_of(c);
  return specwave::problems::reservoir_chain(capacities);
}

inline auto cascade_registry() {
  specwave::ColumnRegistry<float, float> registry;
  registry.add(specwave::problems::HeadReservoir{capacity_of(0)});
  for (int c = 1; c < width; ++c) registry.add(specwave::problems::Reservoir{capacity_of(c)});
  return registry;
}

/// A cell that reads the whole row above and all cells to its left.
struct DenseColumn {
  static constexpr bool runs_on_device = true;
  float input_weight;
  float above_weights[width];
  float left_weights[width];

  SPECWAVE_FN float start(int /*column*/, float drive) const { return input_weight * drive; }
  SPECWAVE_FN float above(float sum, int /*column*/, int j, float cell) const {
    return fmaf(above_weights[j], cell, sum);
  }
  SPECWAVE_FN float left(float sum, int /*column*/, int j, float cell) const {
    return fmaf(left_weights[j], cell, sum);
  }
  SPECWAVE_FN static float finish(float sum, int /*column*/) { return std::min(std::max(sum, -1.F), 1.F); }
};

using DenseColumns = std::array<DenseColumn, width>;

inline DenseColumns dense_columns() {
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  DenseColumns columns{};
  for (DenseColumn& column : columns) {
    column.input_weight = normal(random);
    for (int j = 0; j < width; ++j) {
      column.above_weights[j] = 0.035F * normal(random);
      column.left_weights[j] = 0.035F * normal(random);
    }
  }
  return columns;
}

inline auto dense() { return specwave::columns<float>(dense_columns()); }

inline auto dense_registry() {
  specwave::ColumnRegistry<float, float> registry;
  for (const DenseColumn& column : dense_columns()) registry.add(column);
  return registry;
}

}  // namespace bench
