// A 32-column grid against its plain loop, from a std::vector to a std::vector.
#pragma once

#include "../workloads.hpp"
#include "compare.hpp"
#include "loops.hpp"

#include <specwave/specwave.hpp>

#include <string>
#include <vector>

namespace bench {

constexpr std::size_t day_rows = 1440;

template <class MakeBackend, class Grid>
void add_grid(const std::string& name, const MakeBackend& make_backend, const Grid& grid, GridLoop loop,
              std::size_t rows, double target) {
  add(name, [=](const Compare& compare) {
    RotatingInput input(rows);
    std::vector<GridRow> want(rows);
    std::vector<GridRow> got(rows);
    auto backend = make_backend();
    compare({.baseline = [&] { loop(input.next(), want); },
             .solve = [&] { specwave::solve_into(backend, grid, GridRow{}, input.next(), got); },
             .is_right =
                 [&] {
                   loop(input.last(), want);
                   return same_bytes(got, want);
                 },
             .target = target});
  });
}

}  // namespace bench
