// Columns registered at run time give the bits of the loop over rows and columns.
#include "support/grids.hpp"
#include "support/on_cpu.hpp"
#include "support/suite.hpp"

#include <specwave/specwave.hpp>

#include <functional>
#include <vector>

namespace test {
namespace {

class Registry : public Suite<OnCpu> {
 protected:
  template <class Step, class Cell, class CellFunction, class Input>
  static void expect_rows(Draw& draw, const Step& step, const CellFunction& cell, const std::vector<Cell>& start,
                          const std::vector<Input>& input) {
    const auto expected = plain_loop(plain_grid<std::vector<Cell>>(cell), start, input);
    const specwave::Options options = draw.options(std::ssize(input));
    const auto check = [&](auto&& backend) {
      std::vector<Cell> cells(input.size() * start.size());
      const auto run = specwave::solve_into(backend, step, start, input, cells, options);
      std::vector<std::vector<Cell>> rows;
      for (auto row = cells.begin(); row != cells.end(); row += std::ssize(start))
        rows.emplace_back(row, row + std::ssize(start));
      EXPECT_TRUE(matches(rows, run.end, expected)) << describe(options) << '\n' << run.report;
      EXPECT_TRUE(
          same(specwave::solve_into(backend, step, start, input, specwave::discard, options).end, expected.end));
    };
    check(specwave::Serial{});
    check(specwave::Auto{});
    for_each_cpu(check);
  }
};

TEST_F(Registry, RandomMixturesOfFunctors) {
  const auto fold = [](const auto& at, float x) { return Cheapest::by_definition(at, static_cast<int>(x * 100)); };
  for_seeds(60, [&](Draw& draw) {
    using At = PlainGrid<std::vector<int>, int>::At;
    specwave::ColumnRegistry<int, float> registry;
    std::vector<std::function<int(const At&, float)>> definitions;
    const auto add = [&](auto functor) {
      registry.add(functor);
      definitions.emplace_back(functor);
    };
    for (Index width = 1 + draw.length(100); width > 0; --width) {
      if (draw.one_in(4)) {
        add(fold);
      } else {
        add(Blend<int>{draw.below(13)});
      }
    }
    const auto cell = [&](const auto& at, float x) {
      return definitions[static_cast<std::size_t>(at.column)]({at.previous, at.current, at.column, at.columns}, x);
    };
    expect_rows(draw, registry, cell, std::vector<int>(definitions.size(), 3), draw.floats(draw.rows(1500)));
  });
}

TEST_F(Registry, FoldsAndConvertedInput) {
  for_seeds(20, [&](Draw& draw) {
    specwave::ColumnRegistry<int, int> registry;
    for (int c = 0; c < 19; ++c) registry.add(Cheapest{});
    const auto cell = [](const auto& at, int x) { return Cheapest::by_definition(at, x); };
    const auto input = draw.values(draw.rows(2000), [&] { return static_cast<short>(draw.below(999)); });
    const auto guess = [](short x) { return std::vector<int>(19, x); };
    expect_rows(draw, specwave::with_guess(registry, guess), cell, std::vector<int>(19), input);
  });
}

TEST_F(Registry, PaddedCells) {
  for_seeds(20, [&](Draw& draw) {
    specwave::ColumnRegistry<Parcel<short>, float> registry;
    for (int c = 0; c < 5; ++c) registry.add(Carry<short>{});
    expect_rows(draw, registry, Carry<short>{}, std::vector<Parcel<short>>(5, {1, 2}), draw.floats(draw.rows(2000)));
  });
}

TEST_F(Registry, BoolCells) {
  specwave::ColumnRegistry<bool> registry;
  registry.add([](const auto& at) { return !at.above(0); });
  EXPECT_EQ(specwave::solve(specwave::Cpu{}, registry, std::vector{false}, specwave::rows(3)).end, std::vector{true});
}

TEST_F(Registry, CopiesAreIndependentAndSolveReturnsATable) {
  const auto count = [](const auto& at, Index row) { return at.above(at.column) + row + at.column; };
  specwave::ColumnRegistry<Index> narrow;
  narrow.add(count);
  specwave::ColumnRegistry<Index> wide = narrow;
  wide.add(count);
  EXPECT_EQ(narrow.size(), 1);

  const auto table = specwave::solve(specwave::Cpu{}, wide, std::vector<Index>{10, 20}, specwave::rows(3)).outputs;
  ASSERT_EQ(table.size(), 3);
  EXPECT_EQ(table[2][0], 13);
  EXPECT_EQ(table[2][1], 26);
}

}  // namespace
}  // namespace test
