// What a call accepts, and that it refuses the rest before it writes anything.
#include "support/grids.hpp"
#include "support/refusal.hpp"
#include "support/steps.hpp"

#include <specwave/problems/letter_search.hpp>
#include <specwave/specwave.hpp>

#include <gmock/gmock.h>

#include <Eigen/Core>

#include <limits>
#include <span>
#include <sstream>
#include <stdexcept>
#include <vector>

namespace test {
namespace {

using specwave::Cpu;
using specwave::solve;
using specwave::solve_into;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class Refusal : public testing::Test {
 protected:
  void TearDown() override { EXPECT_THAT(output, Each(-1.F)); }

  Cpu cpu;
  Leaky<float> step{0.5F};
  std::vector<float> input = std::vector<float>(5000, 1);
  std::vector<float> output = std::vector<float>(5000, -1);
};

TEST_F(Refusal, OutputOfTheWrongSize) {
  input.pop_back();
  EXPECT_THAT([&] { solve_into(cpu, step, 0.F, input, output); },
              is_refused_with("has 5000 values, but the input has 4999 rows"));
}

TEST_F(Refusal, OutputOverlappingTheInput) {
  const std::span all(output);
  EXPECT_THAT([&] { solve_into(cpu, step, 0.F, output, output); }, is_refused_with("overlaps"));
  EXPECT_THAT([&] { solve_into(cpu, step, 0.F, all.first(100), all.subspan(99, 100)); }, is_refused_with("overlaps"));
  EXPECT_THAT([&] { solve_into(cpu, step, 0.F, all.subspan(99, 100), all.first(100)); }, is_refused_with("overlaps"));
}

TEST_F(Refusal, NonsenseOptions) {
  EXPECT_THAT([&] { solve_into(cpu, step, 0.F, input, output, {.block_rows = 0}); },
              is_refused_with("block_rows must be positive, got 0"));
  EXPECT_THAT([&] { solve_into(specwave::Serial{}, step, 0.F, input, output, {.warm_up_rows = -3}); },
              is_refused_with("warm_up_rows must not be negative, got -3"));
  EXPECT_THAT([] { Cpu({.threads = 0}); }, is_refused_with("threads must be positive, got 0"));
  EXPECT_THAT([] { specwave::rows(-1); }, is_refused_with("got -1"));
}

TEST_F(Refusal, RowsOfTheWrongWidth) {
  specwave::ColumnRegistry<float, float> registry;
  const std::vector<float> none;
  EXPECT_THAT([&] { solve_into(cpu, registry, none, input, output); }, is_refused_with("the registry is empty"));
  EXPECT_THAT([&] { solve(cpu, registry, none, input); }, is_refused_with("the registry is empty"));

  registry.add(Blend<float>{1}).add(Blend<float>{2});
  const std::vector<float> two(2);
  const std::vector<float> three(3);
  EXPECT_THAT([&] { solve_into(cpu, registry, three, input, output); },
              is_refused_with("the start row has 3 cells, but the grid has 2"));
  EXPECT_THAT([&] { solve_into(cpu, specwave::with_guess(registry, three), two, input, output); },
              is_refused_with("the guess has 3 cells"));
  EXPECT_THAT([&] { solve_into(cpu, registry, two, input, output); }, is_refused_with("5000 rows of 2 cells each"));
  const auto too_wide = specwave::with_guess(registry, [] { return std::vector<float>(3); });
  EXPECT_THAT([&] { solve(cpu, too_wide, two, input); }, is_refused_with("the guess has 3 cells"));

  const auto grid = specwave::columns<float>(specwave::repeat<2>(Blend<float>{1}));
  EXPECT_THAT([&] { solve(cpu, grid, three, input); }, is_refused_with("the start row has 3 cells"));
  EXPECT_THAT([] { specwave::problems::letter_search<4>("abc"); }, is_refused_with("3 letters, not 4"));
}

TEST(Arguments, NeighbouringRangesDoNotOverlap) {
  std::vector<float> memory{1, 1, 0, 0};
  solve_into(Cpu{}, Leaky<float>{0.5F}, 0.F, std::span(memory).first(2), std::span(memory).last(2));
  EXPECT_THAT(memory, ElementsAre(1, 1, 1, 1.5));
}

TEST(Arguments, HugeOptionsMeanTheWholeInput) {
  constexpr Index huge = std::numeric_limits<Index>::max();
  const auto count = [](Index& sum, Index row) { return sum += row; };
  EXPECT_EQ(solve(Cpu{}, count, 0, specwave::rows(2000), {huge, huge, true}).end, 1999 * 1000);
  EXPECT_EQ(solve(Cpu{}, count, 0, specwave::rows(2000), {100, huge, true}).end, 1999 * 1000);
}

int floored_sum(int& sum, int x) { return sum = std::max(sum + x, 0); }

TEST(Arguments, AnyCallableAndAnyContiguousRange) {
  const int array[] = {2, -5, 1};
  const auto generic = [](auto& sum, auto x) { return sum += x; };
  EXPECT_THAT(solve(Cpu{}, floored_sum, 0, array).outputs, ElementsAre(2, 0, 1));
  EXPECT_THAT(solve(Cpu{}, &floored_sum, 0, Eigen::Vector3i(2, -5, 1)).outputs, ElementsAre(2, 0, 1));
  EXPECT_THAT(solve(Cpu{}, generic, 0.5, array).outputs, ElementsAre(2.5, -2.5, -1.5));
  EXPECT_THAT(solve(Cpu{}, [](int& n) { return n *= 2; }, 1, specwave::rows(3U)).outputs, ElementsAre(2, 4, 8));
}

TEST(Arguments, StartAndOutputConvertAsInTheLoop) {
  std::vector<double> output(2);
  const auto run = solve_into(Cpu{}, Leaky<float>{0.5F}, 1, std::vector<short>{1, 1}, output);
  static_assert(std::is_same_v<decltype(run.end), float>);
  EXPECT_THAT(output, ElementsAre(1.5, 1.75));
}

TEST(Report, PrintsWhatRan) {
  const std::vector<float> input(1000, 1);
  std::ostringstream text;
  text << solve(Cpu({.threads = 1}), Leaky<float>{0}, 0.F, input, {100, 1, true}).report << ' ' << 0.25;
  EXPECT_THAT(text.str(), AllOf(HasSubstr("Cpu (asked for)"), HasSubstr("10 of up to 100 rows in 1 window, warm-up 1"),
                                HasSubstr("100.0% (9 of 9 speculated), 1 round\n"), HasSubstr("1000; executed 1009"),
                                HasSubstr("transfer) 0.25")));
  EXPECT_EQ(solve(specwave::Serial{}, Leaky<float>{0}, 0.F, input).report.hit_rate(), 0);
}

TEST(Auto, SaysWhyItStaysOnTheCpu) {
  const std::vector<float> input(10);
  EXPECT_THAT(solve(specwave::Auto{}, Hysteresis{}, false, input).report.reason, HasSubstr("runs_on_device"));
  EXPECT_THAT(solve(specwave::Auto{}, Leaky<float>{0}, 0.F, input).report.reason, HasSubstr("nvcc"));
  const auto guessed = specwave::with_guess(Leaky<float>{0}, [](float x) { return x; });
  EXPECT_THAT(solve(specwave::Auto{}, guessed, 0.F, input).report.reason, HasSubstr("the guess does not"));
}

TEST(Cuda, ThrowsExactlyWhenThereIsNoDevice) {
  if (specwave::Cuda::available()) {
    EXPECT_NO_THROW(specwave::Cuda{});
  } else {
    EXPECT_THAT([] { specwave::Cuda{}; }, testing::ThrowsMessage<specwave::CudaError>(HasSubstr("no CUDA device")));
  }
}

}  // namespace
}  // namespace test
