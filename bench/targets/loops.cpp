#include "loops.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_scan.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace bench {

template <class Step>
void plain_loop(const Step& shared_step, std::span<const float> input, std::span<float> output, float state) {
  const Step step = shared_step;
  for (std::size_t row = 0; row < input.size(); ++row) output[row] = step(state, input[row]);
}

template void plain_loop(const Leaky&, std::span<const float>, std::span<float>, float);
template void plain_loop(const Clamped&, std::span<const float>, std::span<float>, float);
template void plain_loop(const Quadratic&, std::span<const float>, std::span<float>, float);
template void plain_loop(const Queue&, std::span<const float>, std::span<float>, float);
template void plain_loop(const Volatility&, std::span<const float>, std::span<float>, float);

void cascade_loop(std::span<const float> rain, std::span<GridRow> grid) {
  for (std::size_t r = 0; r < rain.size(); ++r) {
    const GridRow above = r == 0 ? GridRow{} : grid[r - 1];
    GridRow& row = grid[r];
    const float inflow = rain[r];
    for (int c = 0; c < width; ++c) {
      row[c] = std::min(0.5F * above[c] + (c == 0 ? inflow : 0.5F * row[c - 1]), capacity_of(c));
    }
  }
}

void dense_loop(std::span<const float> drive, std::span<GridRow> grid) {
  static const DenseColumns columns = dense_columns();
  GridRow above{};
  for (std::size_t r = 0; r < drive.size(); ++r) {
    GridRow row;
    for (int c = 0; c < width; ++c) {
      float sum = columns[c].input_weight * drive[r];
      for (int j = 0; j < width; ++j) sum = std::fma(columns[c].above_weights[j], above[j], sum);
      for (int j = 0; j < c; ++j) sum = std::fma(columns[c].left_weights[j], row[j], sum);
      row[c] = std::min(std::max(sum, -1.F), 1.F);
    }
    grid[r] = above = row;
  }
}

void unrolled_cascade_loop(std::span<const float> rain, std::span<GridRow> grid) {
  const auto step = cascade();
  GridRow row{};
  for (std::size_t r = 0; r < rain.size(); ++r) grid[r] = step(row, rain[r]);
}

void parallel_copy(std::span<const float> input, std::span<float> output) {
  tbb::parallel_for(
      tbb::blocked_range<std::size_t>(0, input.size()),
      [&](const auto& part) { std::memcpy(&output[part.begin()], &input[part.begin()], part.size() * sizeof(float)); },
      tbb::static_partitioner{});
}

void parallel_affine_scan(float factor, std::span<const float> input, std::span<float> output) {
  using Map = std::pair<float, float>;
  const auto scan = [&](const tbb::blocked_range<std::size_t>& part, Map map, bool is_final) {
    float x = map.second;
    if (is_final) {
      for (std::size_t row = part.begin(); row < part.end(); ++row) output[row] = x = std::fma(factor, x, input[row]);
    } else {
      for (std::size_t row = part.begin(); row < part.end(); ++row) x = std::fma(factor, x, input[row]);
    }
    return Map{map.first * std::pow(factor, static_cast<float>(part.size())), x};
  };
  const auto compose = [](Map earlier, Map later) {
    return Map{later.first * earlier.first, later.first * earlier.second + later.second};
  };
  tbb::parallel_scan(tbb::blocked_range<std::size_t>(0, input.size(), 1 << 14), Map{1, 0}, scan, compose);
}

void viterbi_loop(const MarkovData& data, std::uint8_t* __restrict predecessors, std::uint8_t* path) {
  constexpr std::size_t states = MarkovData::states;
  alignas(64) float entered[states][states];
  alignas(64) float emitted[states][states];
  alignas(64) float scores[states];
  for (std::size_t i = 0; i < states * states; ++i) {
    entered[i / states][i % states] = static_cast<float>(std::log(data.transitions[i]));
    emitted[i % states][i / states] = static_cast<float>(std::log(data.emissions[i]));
  }
  for (std::size_t j = 0; j < states; ++j)
    scores[j] = static_cast<float>(std::log(data.initial[j])) + emitted[data.symbols[0]][j];

  for (std::size_t t = 1; t < data.symbols.size(); ++t) {
    alignas(64) float best[states];
    alignas(64) int from[states] = {};
    float peak = scores[0];
    for (std::size_t j = 0; j < states; ++j) best[j] = scores[0] + entered[0][j];
    for (int i = 1; i < MarkovData::states; ++i) {
      const float score = scores[i];
      peak = std::max(peak, score);
#pragma omp simd
      for (std::size_t j = 0; j < states; ++j) {
        const float candidate = score + entered[i][j];
        from[j] = std::max(from[j], i & -static_cast<int>(candidate > best[j]));  // without a masked store's branch
        best[j] = std::max(best[j], candidate);
      }
    }
    const float* const emission = emitted[data.symbols[t]];
    for (std::size_t j = 0; j < states; ++j) scores[j] = best[j] - peak + emission[j];
    for (std::size_t j = 0; j < states; ++j) predecessors[t * states + j] = static_cast<std::uint8_t>(from[j]);
  }
  auto state = static_cast<std::uint8_t>(std::ranges::max_element(scores) - scores);
  for (std::size_t t = data.symbols.size(); t-- > 0; state = predecessors[t * states + state]) path[t] = state;
}

}  // namespace bench
