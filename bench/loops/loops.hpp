// The rows of the table, by subject.
#pragma once

#include "series.hpp"
#include "steps.hpp"
#include "table.hpp"

#include <string>
#include <tuple>

namespace loops {

void add_stocks(Table& table, const Series& series);
void add_signals(Table& table, const Series& series);
void add_sweeps(Table& table, const Series& series);

/// These call `exp` or its kin, and come last.
void add_models(Table& table, const Series& series);

/// One array in, and one out.
template <class Output = float, class Step, class State, class Input>
void add_plain(Table& table, const std::string& name, const Step& step, const State& start,
               const std::vector<Input>& input) {
  table.add(
      name, std::ssize(input), std::tuple{input, std::vector<Output>(input.size())},
      [=](const auto& x, auto& y) {
        State state = start;
        for (std::size_t i = 0; i < x.size(); ++i) y[i] = step(state, x[i]);
      },
      [=](auto& backend, const auto& options, const auto& x, auto& y) {
        specwave::solve_into(backend, step, start, x, y, options);
      });
}

/// Two arrays in.
template <class Step>
void add_zipped(Table& table, const std::string& name, const Step& step, const Floats& a, const Floats& b, Index each) {
  const Index rows = std::ssize(a);
  table.add(
      name, rows, std::tuple{a, b, Floats(a.size())},
      [=](const auto& x, const auto& y, auto& z) {
        for (std::size_t first = 0; first < x.size(); first += static_cast<std::size_t>(each)) {
          float state = 0;
          for (std::size_t i = first; i < first + static_cast<std::size_t>(each); ++i) z[i] = step(state, x[i], y[i]);
        }
      },
      [=](auto& backend, const auto& options, const auto& x, const auto& y, auto& z) {
        specwave::solve_into(backend, step, 0.F, specwave::batch(specwave::zip(x, y), {rows / each, each}), z, options);
      });
}

}  // namespace loops
