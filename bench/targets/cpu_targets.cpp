// The speed targets of the Cpu back end, with default options.
#include "../workloads.hpp"
#include "compare.hpp"
#include "grid_target.hpp"
#include "loops.hpp"

#include <specwave/specwave.hpp>

#include <string>
#include <vector>

namespace bench {
namespace {

constexpr std::size_t year_rows = 525'600;
constexpr std::size_t long_rows = std::size_t{1} << 26;

/// The baseline is the same grid registered at compile time.
template <class Grid, class Registry>
void add_registry(const std::string& name, const Grid& grid, const Registry& registry, GridLoop loop) {
  add(name, [=](const Compare& compare) {
    const std::vector<float> input = uniform_input(year_rows);
    std::vector<GridRow> rows(year_rows);
    std::vector<float> cells(year_rows * width);
    specwave::Cpu cpu({.threads = 1});
    compare({.baseline = [&] { specwave::solve_into(cpu, grid, GridRow{}, input, rows); },
             .solve = [&] { specwave::solve_into(cpu, registry, GridRow{}, input, cells); },
             .is_right =
                 [&] {
                   loop(input, rows);
                   return same_bytes(cells, rows);
                 },
             .target = 1 / 1.5});
  });
}

template <class Step>
void add_long_loop(const std::string& name) {
  for (const bool all_cores : {false, true}) {
    add("R4/" + name + (all_cores ? "/all_cores_vs_copy" : "/one_thread"), [=](const Compare& compare) {
      const std::vector<float> input = uniform_input(long_rows);
      std::vector<float> want(long_rows);
      std::vector<float> got(long_rows);
      specwave::Cpu cpu = all_cores ? specwave::Cpu{} : specwave::Cpu({.threads = 1});
      compare({.baseline = [&] { all_cores ? parallel_copy(input, want) : plain_loop(Step{}, input, want); },
               .solve = [&] { specwave::solve_into(cpu, Step{}, 0.F, input, got); },
               .is_right =
                   [&] {
                     plain_loop(Step{}, input, want);
                     return same_bytes(got, want);
                   },
               .target = all_cores ? 0.75 : 4});
    });
  }
}

}  // namespace

void add_cpu_targets() {
  const auto one_thread = [] { return specwave::Cpu({.threads = 1}); };
  add_grid("R1/cascade", one_thread, cascade(), cascade_loop, day_rows, 3);
  add_grid("R1/cascade/vs_unrolled_loop", one_thread, cascade(), unrolled_cascade_loop, day_rows, 0);
  add_grid("R1/dense", one_thread, dense(), dense_loop, day_rows, 8);
  add_grid("R3/cascade", one_thread, cascade(), cascade_loop, year_rows, 4);
  add_grid("R3/cascade/vs_unrolled_loop", one_thread, cascade(), unrolled_cascade_loop, year_rows, 0);
  add_grid("R3/dense", one_thread, dense(), dense_loop, year_rows, 12);
  add_registry("R3/cascade/registry_vs_columns", cascade(), cascade_registry(), cascade_loop);
  add_registry("R3/dense/registry_vs_columns", dense(), dense_registry(), dense_loop);
  add_long_loop<Leaky>("leaky");
  add_long_loop<Clamped>("clamped");
  add_long_loop<Quadratic>("quadratic");
}

}  // namespace bench
