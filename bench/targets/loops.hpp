// The baselines on the CPU: plain serial loops, compiled for the very machine that runs them.
#pragma once

#include "../workloads.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace bench {

template <class Step>
void plain_loop(const Step& step, std::span<const float> input, std::span<float> output, float state = 0);

/// The grids are written out by hand, so that they owe nothing to the library.
using GridLoop = void (*)(std::span<const float>, std::span<GridRow>);
void cascade_loop(std::span<const float> rain, std::span<GridRow> grid);
void dense_loop(std::span<const float> drive, std::span<GridRow> grid);

/// The library's own step in a plain loop. Its columns are unrolled, so that the processor overlaps successive rows.
void unrolled_cascade_loop(std::span<const float> rain, std::span<GridRow> grid);

/// memcpy, in one equal part for each thread.
void parallel_copy(std::span<const float> input, std::span<float> output);

/// x = b + factor x by tbb::parallel_scan, in floats, with fused operations.
void parallel_affine_scan(float factor, std::span<const float> input, std::span<float> output);

/// Probabilities, row after row, and a sequence.
struct MarkovData {
  static constexpr int states = 32;  ///< and as many symbols
  std::vector<double> initial;
  std::vector<double> transitions;
  std::vector<double> emissions;
  std::vector<std::uint8_t> symbols;
};

/// In floats with the maximum subtracted, vectorised over the states.
void viterbi_loop(const MarkovData& data, std::uint8_t* predecessors, std::uint8_t* path);

}  // namespace bench
