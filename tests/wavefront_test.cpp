#include "support/on_cpu.hpp"
#include "support/refusal.hpp"
#include "wavefront_suite.hpp"

#include <specwave/problems/blosum62.hpp>

#include <gmock/gmock.h>

namespace test {
INSTANTIATE_TYPED_TEST_SUITE_P(Cpu, Wavefront, OnCpu, );

namespace {

using specwave::against;
using specwave::batch;

/// Counts rows, and throws on a column input that has the row's number.
struct Trap {
  int operator()(int above, int /*left*/, int /*diagonal*/, int /*a*/, int b) const {
    if (above + 1 == b) throw std::out_of_range(std::to_string(b));
    return above + 1;
  }
  static int border(int row, int /*column*/) { return row; }
};

TEST(WavefrontExceptions, AreThoseOfThePlainLoops) {
  const std::vector<int> rows(1500);
  std::vector<int> columns(3000, -1);
  for_each_cpu([&](specwave::Cpu& cpu) {
    const auto run = [&] { return specwave::wavefront(cpu, Trap{}, against(rows, columns), specwave::last_cell); };
    columns[5] = 1501;  // only an idle lane gets there
    columns[2900] = -1;
    const auto [found, report] = run();
    EXPECT_EQ(found.value, 1500);
    EXPECT_EQ(report.rounds_that_threw, 1) << report;
    columns[5] = 700;  // which the wavefront meets first
    columns[2900] = 600;
    EXPECT_THAT(run, testing::ThrowsMessage<std::out_of_range>(testing::StrEq("600")));
  });
}

TEST(WavefrontArguments, AreRefusedWithTheCause) {
  const std::vector<int> six(6);
  EXPECT_THAT([&] { against(batch(six, {2, 3}), batch(six, {3, 2})); },
              is_refused_with("has 2 series, but the columns' has 3"));
  EXPECT_THAT([&] { against(batch(six, {2, 3}), six); }, is_refused_with("shared(sequence)"));
  EXPECT_THAT([&] { against(batch(six, std::vector{0, 4, 2, 6}), specwave::shared(six)); },
              is_refused_with("must ascend"));
  const auto three = against(batch(six, {3, 2}), specwave::shared(six));
  EXPECT_THAT([&] { only(three, std::vector<Index>{0, 3}); }, is_refused_with("3 grids has no grid 3"));
  EXPECT_THAT([&] { only(three, std::vector<Index>{1, 1}); }, is_refused_with("got 1 after 1"));
  EXPECT_THAT([&] { against(specwave::backward(six), six); }, is_refused_with("backward"));
  EXPECT_THAT([&] { against(six, six, specwave::Band{-1, 0}); }, is_refused_with("cannot be negative"));
  EXPECT_THAT([&] { against(specwave::DeviceSpan<char>(nullptr, 1'000'000'001), six); }, is_refused_with("10^9"));
  EXPECT_THAT([&] { against(specwave::DeviceSpan<char>(nullptr, 1), six); }, is_refused_with("null pointer"));
  EXPECT_THAT(
      [&] { specwave::wavefront(specwave::Cpu{}, Trap{}, against(six, six, specwave::Band{}), specwave::last_cell); },
      is_refused_with("outside()"));

  EXPECT_THAT([] { specwave::LetterTable("AB", std::vector{1, 2, 3}); }, is_refused_with("needs 4 scores"));
  EXPECT_THAT([] { specwave::LetterTable::matching("ABA", 1, -1); }, is_refused_with("twice"));
  EXPECT_THAT([] { specwave::LetterTable::matching("AB", 128, -1); }, is_refused_with("got 128"));
}

TEST(LetterTable, FoldsCaseAndHasALetterForAllOthers) {
  const specwave::LetterTable table("AbB?", std::vector{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16});
  EXPECT_EQ(table('a', 'b'), 2);
  EXPECT_EQ(table('B', 'A'), 9);
  EXPECT_EQ(table('b', '\xff'), 8);
  const auto dna = specwave::LetterTable::matching("ACGT", 2, -3);
  EXPECT_EQ(dna('t', 'T'), 2);
  EXPECT_EQ(dna('N', 'N'), -3);
}

/// Any wrong neighbour, input or order of stages changes a cell.
struct InStages {
  using Cell = std::uint32_t;
  static constexpr int stages = 3;
  static constexpr int operations = 128;
  Cell flaw = 0;  ///< of the stages alone, which shows whether they ran

  Cell operator()(Cell above, Cell left, Cell diagonal, Cell a, Cell b) const {
    return stage(stage(stage(start(above, left, diagonal) - flaw, 0, a, b), 1, a, b), 2, a, b);
  }
  Cell start(Cell above, Cell left, Cell diagonal) const { return above * 3 + left * 5 + diagonal * 7 + flaw; }
  static Cell stage(Cell cell, int number, Cell a, Cell b) {
    return ((cell ^ cell >> 15) + (a << number) + b * 11) * 0x9E3779B1U;
  }
  static Cell border(int row, int column) { return static_cast<Cell>(row * 1000 + column); }
  static Cell outside() { return 77; }
};

TEST(Wavefront, StagesGiveThePlainLoopsCells) {
  for_seeds(40, [](Draw& draw) {
    const Pairs<std::uint32_t> pairs(draw, 400, [&] { return static_cast<std::uint32_t>(draw.below(1000)); });
    const auto grids = against(batch(pairs.a, pairs.a_offsets), batch(pairs.b, pairs.b_offsets), pairs.band);
    const auto expected = specwave::wavefront(specwave::Serial{}, InStages{}, grids, specwave::all_cells).value;
    for_each_cpu([&](specwave::Cpu& cpu) {
      const auto got = specwave::wavefront(cpu, InStages{}, grids, specwave::all_cells, pairs.options).value;
      for (std::size_t pair = 0; pair < pairs.count(); ++pair)
        EXPECT_TRUE(same(got[pair].cells(), expected[pair].cells())) << pairs.describe(pair);
    });
  });
  const std::vector<std::uint32_t> side(100);
  const auto last_with = [&](std::uint32_t flaw) {
    return specwave::wavefront(specwave::Cpu{}, InStages{flaw}, against(side, side), specwave::last_cell).value.value;
  };
  EXPECT_NE(last_with(0), last_with(1));
}

/// Any wrong neighbour, score or border changes a cell.
struct ScoredScramble {
  std::uint16_t scores;  ///< a mask: with few there are many ties

  std::uint16_t operator()(std::uint16_t above, std::uint16_t left, std::uint16_t diagonal, std::int8_t pair) const {
    const auto sum = static_cast<std::uint16_t>((above * 3 + left * 5 + diagonal * 7 + pair) & 0x7FFF);
    return static_cast<std::uint16_t>(sum * 40'503U ^ sum >> 7);
  }
  static std::uint16_t border(int row, int column) { return static_cast<std::uint16_t>(row * 100 + column); }
  std::uint16_t score(std::uint16_t cell) const { return cell & scores; }
};

TEST(Wavefront, StripesOfScoredGridsHaveThePlainLoopsCells) {
  for (int seed = 0; seed < cases(40); ++seed) {
    Draw draw(seed);
    const ScoredScramble scramble{static_cast<std::uint16_t>(draw.one_of({0, 3, 4095, 65535}))};
    const auto letter = [&] { return static_cast<char>('A' + draw.below(26)); };
    const auto a = draw.values(40 + draw.rows(2400), letter);
    const auto b = draw.values(40 + draw.rows(2400), letter);
    const auto expect_as_serial = [&](auto want, const auto& is_same) {
      const auto grids = scored(specwave::against(a, b), specwave::problems::blosum62());
      const auto expected = specwave::wavefront(specwave::Serial{}, scramble, grids, want).value;
      for_each_cpu([&](specwave::Cpu& cpu) {
        EXPECT_TRUE(is_same(specwave::wavefront(cpu, scramble, grids, want).value, expected)) << "seed " << seed;
      });
    };
    expect_as_serial(specwave::with_last_row(specwave::best_cell), [](const auto& got, const auto& expected) {
      return is_same_find(got.found, expected.found) && same(got.last_row, expected.last_row);
    });
    expect_as_serial(specwave::last_cell, is_same_find<std::uint16_t>);
    expect_as_serial(specwave::best_edge_cell, is_same_find<std::uint16_t>);
    expect_as_serial(specwave::last_column, same<specwave::Buffer<std::uint16_t>>);
  }
}

}  // namespace
}  // namespace test
