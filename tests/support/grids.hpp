// Column functors, and the grid's definition as a plain loop.
#pragma once

#include "draw.hpp"

#include <specwave/kernels/config.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <tuple>

namespace test {

/// Fills each cell of a row in turn from `cell(at, input)`, with none of the library's code.
template <class Row, class CellFunction>
struct PlainGrid {
  CellFunction cell;

  struct At {
    const Row* previous;
    const Row* current;
    int column;
    int columns;

    SPECWAVE_FN auto above(int j) const { return (*previous)[static_cast<std::size_t>(j)]; }
    SPECWAVE_FN auto left(int j) const { return (*current)[static_cast<std::size_t>(j)]; }
  };

  template <class Input>
  Row operator()(Row& state, const Input& input) const {
    const Row above = state;
    const int width = static_cast<int>(state.size());
    for (int c = 0; c < width; ++c) state[static_cast<std::size_t>(c)] = cell(At{&above, &state, c, width}, input);
    return state;
  }
};

template <class Row, class CellFunction>
PlainGrid<Row, CellFunction> plain_grid(const CellFunction& cell) {
  return {cell};
}

/// Reads a near and a far cell of each row.
template <class Cell>
struct Blend {
  Cell keep;

  SPECWAVE_FN Cell operator()(const auto& at, float x) const {
    const Cell from_left = at.column == 0 ? static_cast<Cell>(x * 1000) : at.left(at.column / 2);
    return static_cast<Cell>((at.above(at.column) * keep + at.above(at.columns - 1 - at.column) + from_left) / 16);
  }
};

/// A different type for each kNumber, half of them without input.
template <int kNumber>
struct Numbered {
  SPECWAVE_FN static unsigned cell(const auto& at, unsigned x) {
    return (at.above((kNumber * 7 + 3) % 32) / 4 + (at.column > 0 ? at.left(at.column - 1) / 2 : 0) + x + kNumber) %
           1000;
  }
  SPECWAVE_FN unsigned operator()(const auto& at) const
    requires(kNumber % 2 == 1)
  {
    return cell(at, 0);
  }
  SPECWAVE_FN unsigned operator()(const auto& at, Index row) const
    requires(kNumber % 2 == 0)
  {
    return cell(at, static_cast<unsigned>(row * row % 97));
  }
};

template <class Weight>
struct Parcel {
  float mass;
  Weight age;
  auto fields() const { return std::tie(mass, age); }
};

/// A struct for a cell: with `float` its fields are alike, with `short` it has padding.
template <class Weight>
struct Carry {
  SPECWAVE_FN Parcel<Weight> operator()(const auto& at, float x) const {
    const Parcel<Weight> own = at.above(at.column);
    const float arriving = at.column == 0 ? x : at.left(at.column - 1).mass;
    return {0.25F * own.mass + 0.5F * arriving, static_cast<Weight>(arriving > own.mass ? 0 : own.age + 1)};
  }
};

/// A fold in which the order of the terms shows, and so do `column` and `j`.
template <std::size_t kWidth>
struct Neuron {
  float gain;
  std::array<float, kWidth> weights;

  static Neuron draw(Draw& draw) {
    Neuron neuron{draw.uniform(-1, 1), {}};
    for (float& weight : neuron.weights) weight = draw.uniform(-0.5F, 0.5F) / kWidth;
    return neuron;
  }

  SPECWAVE_FN float start(int column, float x) const { return gain * x + 0.01F * static_cast<float>(column); }
  SPECWAVE_FN float above(float sum, int /*column*/, int j, float cell) const {
    return sum + weights[static_cast<std::size_t>(j)] * cell;
  }
  SPECWAVE_FN float left(float sum, int column, int j, float cell) const {
    return 0.99F * sum + weights[static_cast<std::size_t>(column - j)] * cell;
  }
  SPECWAVE_FN float finish(float sum, int column) const {
    return std::min(sum, 0.5F + 0.01F * static_cast<float>(column));
  }

  float by_definition(const auto& at, float x) const {
    float sum = start(at.column, x);
    for (int j = 0; j < at.columns; ++j) sum = above(sum, at.column, j, at.above(j));
    for (int j = 0; j < at.column; ++j) sum = left(sum, at.column, j, at.left(j));
    return finish(sum, at.column);
  }
};

/// A fold with a struct for its sum, and no `left`.
struct Cheapest {
  struct Best {
    int cost;
    int from;
  };

  SPECWAVE_FN static Best start(int column, int x) { return {x * (column + 1) % 50 + 20, -1}; }
  SPECWAVE_FN static Best above(Best best, int column, int j, int cell) {
    const int cost = cell / 2 + (column * 3 + j * 5) % 23;
    return cost < best.cost ? Best{cost, j} : best;
  }
  SPECWAVE_FN static int finish(Best best, int column) { return best.cost + (best.from == column ? 30 : 12); }

  static int by_definition(const auto& at, int x) {
    Best best = start(at.column, x);
    for (int j = 0; j < at.columns; ++j) best = above(best, at.column, j, at.above(j));
    return finish(best, at.column);
  }
};

}  // namespace test
