// What the views mean, by example, and what they refuse.
#include "support/grids.hpp"
#include "support/on_cpu.hpp"
#include "support/refusal.hpp"
#include "support/steps.hpp"

#include <specwave/specwave.hpp>

#include <gmock/gmock.h>

#include <Eigen/Core>

#include <climits>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <stdexcept>
#include <tuple>
#include <vector>

namespace test {
namespace {

using namespace specwave;
using testing::Each;
using testing::ElementsAre;

int add(int& sum, Index x) { return sum += static_cast<int>(x); }
int add_both(int& sum, int x, int y) { return sum += x + y; }

TEST(Views, MeanWhatTheManualSays) {
  const std::vector x{1, 2, 3, 4, 5};
  EXPECT_THAT(solve(Cpu{}, add, 0, backward(x)).outputs, ElementsAre(15, 14, 12, 9, 5));
  EXPECT_THAT(solve(Cpu{}, add, 0, lag(x, 2, 10)).outputs, ElementsAre(10, 20, 21, 23, 26));
  EXPECT_THAT(solve(Cpu{}, add, 0, backward(lag(x))).outputs, ElementsAre(14, 12, 9, 5, 0));
  EXPECT_THAT(solve(Cpu{}, add, 0, strided(x, 2, 1)).outputs, ElementsAre(2, 6));
  EXPECT_THAT(solve(Cpu{}, add, 0, backward(rows(3))).outputs, ElementsAre(3, 3, 2));

  const auto as_tuple = [](int& sum, const std::tuple<int, Index>& row) {
    return sum += std::get<0>(row) * static_cast<int>(std::get<1>(row));
  };
  EXPECT_EQ(solve(Cpu{}, as_tuple, 0, zip(x, row_number)).end, 40);

  const std::vector<std::size_t> offsets{0, 2, 2, 5};
  const std::vector starts{100, 200, 300};
  const auto result = solve(Cpu{}, add, per_series(starts), batch(x, offsets));
  EXPECT_THAT(result.outputs, ElementsAre(101, 103, 303, 307, 312));
  EXPECT_THAT(result.end, ElementsAre(103, 200, 312));
  EXPECT_THAT(solve(Cpu{}, add_both, 0, batch(zip(shared(x), per_series(starts)), {3, 5})).end,
              ElementsAre(515, 1015, 1515));
}

TEST(Views, EigenRowsAndColumnsAreRanges) {
  Eigen::Matrix<int, 2, 3> matrix{{1, 2, 3}, {0, 0, 0}};
  solve_into(Cpu{}, add, 0, matrix.row(0), matrix.row(1));
  EXPECT_EQ(matrix, (Eigen::Matrix<int, 2, 3>{{1, 2, 3}, {1, 3, 6}}));
  EXPECT_THAT(solve(Cpu{}, add, 0, matrix.col(2)).outputs, ElementsAre(3, 9));
}

TEST(Views, IntegerTotalsWrapAndEmptyOnesAreTheIdentity) {
  const auto echo = [](int& /*state*/, int x) { return x; };
  int total = 5;
  solve_into(Cpu{}, echo, 0, std::vector{INT_MAX, 2}, sum(total));
  EXPECT_EQ(total, INT_MIN + 1);
  solve_into(Cpu{}, echo, 0, std::vector<int>{}, reduce(total, [](int a, int b) { return std::min(a, b); }, 77));
  EXPECT_EQ(total, 77);
}

TEST(Views, ASelectionKeepsEveryChunkInAnEigenVector) {
  const auto odd = [](int& /*state*/, Index row) { return emit_if(row % 2 == 1, static_cast<int>(row)); };
  Eigen::VectorXi values;
  solve_into(Cpu{}, odd, 0, rows(1000), specwave::select(values), {.chunk_rows = 100});
  EXPECT_EQ(values, Eigen::VectorXi::LinSpaced(500, 1, 999));
}

TEST(Views, TotalsMayBeVectorsOrLarge) {
  const auto point = [](int& /*state*/, Index row) { return Eigen::Vector2d(1, static_cast<double>(row)); };
  Eigen::Vector2d total;
  solve_into(Cpu{}, point, 0, rows(5000), specwave::reduce(total, std::plus<>{}, Eigen::Vector2d::Zero()));
  EXPECT_EQ(total, Eigen::Vector2d(5000, 4999 * 2500));

  using Histogram = std::array<std::uint8_t, 40'000>;
  const auto first = std::make_unique<Histogram>();
  const auto one_hot = [](int& /*state*/) { return Histogram{7}; };
  const auto either = [](const Histogram& a, const Histogram& b) { return b[0] == 0 ? a : b; };
  solve_into(Cpu({.threads = 1}), one_hot, 0, rows(1100), specwave::reduce(*first, either, Histogram{}));
  EXPECT_EQ((*first)[0], 7);
}

TEST(Views, ARunningSumNeverFallsAndEndsAtTheTotal) {
  Draw draw(1);
  const std::vector<float> input = draw.values(1'000'000, [&] { return draw.one_in(2) ? 0 : draw.uniform(0, 1); });
  std::vector<float> sums(input.size());
  float total = 0;
  solve_into(
      Cpu{}, [](int& /*state*/, float x) { return std::pair{x, x}; }, 0, input, zip(running_sum(sums), sum(total)));
  EXPECT_TRUE(std::ranges::is_sorted(sums));
  EXPECT_EQ(sums.back(), total);
}

TEST(Views, ACounterOutsideTheStateLetsTheLoopForget) {
  const std::vector<float> input = Draw(1).floats(100'000);
  const auto counted = [](float& level, float x) { return Leaky<float>{0.5F}(level, x) > 1 ? 1 : 0; };
  Index total = 0;
  const Report report = solve_into(Cpu{}, counted, 0.F, input, sum(total), {1024, 128, true}).report;
  EXPECT_EQ(report.hit_rate(), 1);
  EXPECT_NEAR(static_cast<double>(total), 50'000, 2000);
}

TEST(Views, ARegistryRunsInABatchBackwardAndStreamedWithATolerance) {
  using State = Row<float, 2>;
  const auto fixed = columns<float>(Blend<float>{1}, Blend<float>{2});
  ColumnRegistry<float, float> registry;
  registry.add(Blend<float>{1}).add(Blend<float>{2});
  for (int seed = 0; seed < cases(20); ++seed) {
    Draw draw(seed);
    const EqualLengths lengths{1 + draw.length(40), draw.length(700)};
    const Options options = draw.options(lengths.series * lengths.rows);
    const std::vector<float> cells = draw.floats(2 * lengths.series);
    std::vector<State> starts;
    for (std::size_t i = 0; i < cells.size(); i += 2) starts.push_back({cells[i], cells[i + 1]});
    Stream expected(Serial{}, with_tolerance(fixed, {1e-3, 0, 64}), per_series(starts));
    Stream stream(Cpu{}, with_tolerance(registry, {1e-3, 0, 64}), per_series(cells), options);
    for (int feed = 0; feed < 3; ++feed) {
      const std::vector<float> input = draw.floats(lengths.series * lengths.rows);
      const auto want = expected.feed(backward(batch(lag(input), lengths)));
      const auto got = stream.feed(backward(batch(lag(input), lengths)));
      EXPECT_TRUE(std::ranges::equal(std::as_bytes(got.outputs.cells()), std::as_bytes(std::span(want.outputs))));
      EXPECT_TRUE(std::ranges::equal(std::as_bytes(got.end.cells()), std::as_bytes(std::span(want.end))));
    }
  }
}

TEST(Views, ABatchThrowsWhatItsFirstFailingSeriesThrows) {
  const auto checked = [](int& sum, int x) {
    if (x < 0) throw std::runtime_error(std::to_string(x));
    return sum += x;
  };
  std::vector<int> input(400'000, 1);
  input[150'000] = -1;
  input[390'000] = -2;
  for_each_cpu([&](Cpu& cpu) {
    EXPECT_THAT([&] { solve(cpu, checked, 0, batch(input, {4000, 100})); },
                testing::ThrowsMessage<std::runtime_error>("-1"));
  });
}

TEST(Views, ManyTinyUnequalSeriesAreSummedAndSelectedOnce) {
  Draw draw(1);
  std::vector<Index> offsets{0};
  std::vector<int> lengths;
  std::vector<int> seconds;  // each series' second row
  while (offsets.back() < 300'000) {
    lengths.push_back(draw.below(4));
    if (lengths.back() > 1) seconds.push_back(static_cast<int>(offsets.back()) + 1);
    offsets.push_back(offsets.back() + lengths.back());
  }
  std::vector<int> input(static_cast<std::size_t>(offsets.back()));
  std::ranges::iota(input, 0);
  const auto step = [](int& seen, int x) { return std::pair{1, emit_if(++seen == 2, x)}; };
  for_each_cpu([&](Cpu& cpu) {
    std::vector<int> totals(lengths.size(), -1);
    std::vector<int> selected;
    solve_into(cpu, step, 0, batch(input, offsets), zip(sum(totals), specwave::select(selected)));
    EXPECT_TRUE(totals == lengths);
    EXPECT_TRUE(selected == seconds);
  });
}

TEST(Views, ACandidateThatThrowsCostsOnlyTime) {
  const auto step = [](int& state, int x) {
    if (state == 2) throw std::runtime_error("the loop never gets here");
    return state ^= x;
  };
  const std::vector<int> input(5001, 1);
  EXPECT_EQ(solve(Cpu{}, with_candidates(step, std::array{0, 1, 2}), 0, input, {512, 0, true}).end, 1);
}

class ViewRefusal : public testing::Test {
 protected:
  void TearDown() override { EXPECT_THAT(output, Each(-1)); }

  template <class Input>
  auto solving(const Input& view) {
    return [=, this] { solve_into(cpu, add, 0, view, output); };
  }

  Cpu cpu;
  std::vector<int> input = std::vector<int>(10, 1);
  std::vector<int> output = std::vector<int>(10, -1);
  std::vector<int> three = std::vector<int>(3);
};

TEST_F(ViewRefusal, MismatchedLengths) {
  const auto both = [&](const auto& view) { return [=, this] { solve_into(cpu, add_both, 0, view, output); }; };
  EXPECT_THAT(both(zip(input, three)), is_refused_with("input 2 has 3 values, but input 1 has 10"));
  EXPECT_THAT(both(batch(zip(input, per_series(three)), {2, 5})),
              is_refused_with("input 2 has 3 values, but the batch has 2 series"));
  EXPECT_THAT(both(batch(zip(input, shared(three)), {2, 5})), is_refused_with("but the longest series has 5 rows"));
  EXPECT_THAT(solving(batch(input, {3, 3})), is_refused_with("10 rows, which is not a batch of 3 series of 3 rows"));
  EXPECT_THAT(solving(batch(input, {-2, -5})), is_refused_with("got -2"));
  EXPECT_THAT(solving(batch(input, {Index{1} << 40, Index{1} << 40})), is_refused_with("more than 2^56 rows"));
  EXPECT_THAT(solving(shared(input)), is_refused_with("no input has a value for each row"));
  EXPECT_THAT([&] { solve_into(cpu, add, per_series(three), batch(input, {2, 5}), output); },
              is_refused_with("the range of starts has 3 values"));
  EXPECT_THAT([&] { solve_into(cpu, add, 0, batch(input, {2, 5}), with_ends(output, three)); },
              is_refused_with("the range of ends has 3 values"));
  int total = 0;
  EXPECT_THAT([&] { solve_into(cpu, add, 0, batch(input, {2, 5}), sum(total)); },
              is_refused_with("the total has 1 values, but the batch has 2"));
}

TEST_F(ViewRefusal, BadOffsets) {
  const auto with = [&](const std::vector<int>& offsets) {
    return [=, this] { solve_into(cpu, add, 0, batch(input, offsets), output); };
  };
  EXPECT_THAT(with({0, 7, 4, 2, 10}), is_refused_with("must ascend, but offsets[2] is 4 after 7"));
  EXPECT_THAT(with({0, -3, 10}), is_refused_with("must ascend, but offsets[1] is -3 after 0"));
  EXPECT_THAT(with({1, 10}), is_refused_with("must begin with 0, but offsets[0] is 1"));
  EXPECT_THAT(with({0, 4, 9}), is_refused_with("must end with the input's 10 rows, but offsets[2] is 9"));
  EXPECT_THAT(with({0, 40, 10}), is_refused_with("offsets[1] is 40"));
  EXPECT_THAT(with({}), is_refused_with("at least one"));
}

TEST_F(ViewRefusal, OverlappingOutputs) {
  const auto twice = [](int& sum, int x) { return std::pair{sum += x, x}; };
  EXPECT_THAT([&] { solve_into(cpu, twice, 0, input, zip(output, running_sum(output))); },
              is_refused_with("output 1 overlaps output 2"));
  EXPECT_THAT([&] { solve_into(cpu, add, 0, strided(output, 3), strided(std::span(output).last(8), 2)); },
              is_refused_with("overlaps the input"));
  const auto all = [](int& /*sum*/, int x) { return emit_if(true, x); };
  EXPECT_THAT([&] { solve_into(cpu, all, 0, output, specwave::select(output)); },
              is_refused_with("the selection overlaps the input"));
}

TEST_F(ViewRefusal, SelectionsThatWouldLoseValues) {
  const auto both = [](int& /*sum*/, Index row) { return std::pair{emit_if(true, row), emit_if(true, row)}; };
  std::vector<Index> values;
  std::array<std::uint8_t, 1> counts{};
  EXPECT_THAT([&] { solve_into(cpu, both, 0, rows(5), zip(specwave::select(values), specwave::select(values))); },
              is_refused_with("container 1 overlaps container 2"));
  EXPECT_THAT([&] { solve_into(cpu, both, 0, rows(300), zip(specwave::select(values, counts), discard)); },
              is_refused_with("holds at most 255, but a series has 300 rows"));
}

TEST_F(ViewRefusal, ASharedRangeForSeriesThatHaveComeApart) {
  const std::vector common{1, 10};
  const std::vector first_longer{0, 2, 3};
  const std::vector second_longer{0, 1, 3};
  Stream forward(cpu, add, 0);
  forward.feed(batch(shared(common), first_longer));
  EXPECT_THAT([&] { forward.feed(batch(shared(common), second_longer)); }, is_refused_with("series 1 is not"));
  Stream turned(cpu, add, 0);
  turned.feed(backward(batch(shared(common), first_longer)));
  EXPECT_THAT([&] { turned.feed(backward(batch(shared(common), second_longer))); }, is_refused_with("series 0 is not"));
  EXPECT_THAT(turned.feed(backward(batch(shared(common), {2, 2}))).end, ElementsAre(22, 12));
}

TEST_F(ViewRefusal, NonsenseParts) {
  EXPECT_THAT([&] { Stream(cpu, add, 0).feed_into(lag(input, Index{1} << 56), output); },
              is_refused_with("at most 2^30"));
  EXPECT_THAT([&] { strided(input, 0); }, is_refused_with("a stride must be positive, got 0"));
  EXPECT_THAT([&] { lag(input, -1); }, is_refused_with("got -1"));
  EXPECT_THAT([] { with_tolerance(add, {.absolute = -1}); }, is_refused_with("must be finite and not negative"));
  EXPECT_THAT([] { with_tolerance(add, {.rows = 100}); }, is_refused_with("a power of two"));
  EXPECT_THAT([&] { solve_into(cpu, add, 0, input, output, {.chunk_rows = 0}); },
              is_refused_with("chunk_rows must be positive"));
}

TEST_F(ViewRefusal, AChunkThatDoesNotFitItsStreamLeavesItAsItWas) {
  Stream stream(cpu, add, 0);
  EXPECT_EQ(stream.feed(lag(input, 2)).end, 8);
  int total = 0;
  EXPECT_THAT([&] { stream.feed_into(lag(input, 3), output); }, is_refused_with("the same lags"));
  EXPECT_THAT([&] { stream.feed_into(input, output); }, is_refused_with("the same lags"));
  EXPECT_THAT([&] { stream.feed_into(lag(input, 2), sum(total)); }, is_refused_with("the same lags"));
  EXPECT_THAT([&] { stream.feed_into(backward(lag(input, 2)), output); },
              is_refused_with("cannot change its direction"));
  EXPECT_THAT([&] { stream.feed_into(batch(lag(input, 2), {2, 5}), output); },
              is_refused_with("2 series, but the stream has 1"));
  EXPECT_EQ(stream.feed(lag(input, 2)).end, 18);
  EXPECT_THAT([&] { Stream(cpu, add, 0).feed_into(backward(rows(10)), output); },
              is_refused_with("cannot know its rows' numbers"));
}

}  // namespace
}  // namespace test
