// `probe` finds how soon a loop forgets, and what keeps it from forgetting.
#include "support/grids.hpp"
#include "support/steps.hpp"

#include <specwave/specwave.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <sstream>
#include <stdexcept>

namespace test {
namespace {

using specwave::probe;
using testing::ElementsAre;
using testing::HasSubstr;
using Cause = specwave::Stubborn::Cause;

auto is_stubborn(const char* where, Cause cause) { return testing::FieldsAre(where, cause); }

std::vector<float> uniform() { return Draw(1).floats(100'000); }

TEST(Probe, MeasuresLengthsExactly) {
  // Halving forgets one bit a row, and the true state always has all 40 set.
  const auto halve = [](std::uint64_t& bits) { return bits = bits / 2 + (std::uint64_t{1} << 39); };
  const specwave::Probe found = probe(halve, 0, specwave::rows(100'000));
  EXPECT_EQ(found.samples, 256);
  EXPECT_THAT(found.lengths, testing::AllOf(testing::SizeIs(256), testing::Each(40)));
  EXPECT_TRUE(found.stubborn.empty());
}

TEST(Probe, GivesTheSpreadOfAGeometricMemory) {
  const auto counter = [](int& count, float u) { return count = u < 0.02F ? 0 : count + 1; };
  const specwave::Probe found = probe(counter, 1 << 30, uniform());
  EXPECT_NEAR(static_cast<double>(found.forgetting(0.5).value_or(0)), std::log(2) / 0.02, 10);
  EXPECT_NEAR(static_cast<double>(found.forgetting(0.9).value_or(0)), std::log(10) / 0.02, 30);
}

TEST(Probe, NamesTheFieldThatKeepsATotal) {
  struct State {
    float level;
    std::int64_t count;
    double total;
  };
  const auto step = [](State& state, float x) { state = {0.5F * state.level + x, state.count + 1, state.total + x}; };
  const specwave::Probe found = probe(step, State{}, uniform());
  EXPECT_EQ(found.forgetting(0.5), std::nullopt);
  EXPECT_THAT(found.stubborn, ElementsAre(is_stubborn("fields 1 to 2", Cause::offset)));
  EXPECT_LT(found.cuda_speed_up, 1);
  EXPECT_THAT((std::ostringstream() << found).str(), HasSubstr("fields 1 to 2: keeps its offset"));
}

TEST(Probe, NamesTheColumns) {
  const auto total = [](const auto& at, float x) { return at.above(at.column) + x; };
  const auto fading = [](const auto& at, float x) { return at.above(at.column) / 2 + x; };
  const auto grid = specwave::columns<float>(fading, specwave::repeat<2>(total), fading, total);
  EXPECT_THAT(probe(grid, specwave::Row<float, 5>{}, uniform()).stubborn,
              ElementsAre(is_stubborn("columns 1 to 2", Cause::offset), is_stubborn("column 4", Cause::offset)));

  specwave::ColumnRegistry<Parcel<int>, float> registry;
  registry.add([](const auto& at, float x) { return Parcel<int>{x, at.above(0).age + 1}; });
  EXPECT_THAT(probe(registry, std::vector<Parcel<int>>(1), uniform()).stubborn,
              ElementsAre(is_stubborn("field 1 of column 0", Cause::offset)));
}

TEST(Probe, TellsTheCausesApart) {
  const auto expect_cause = [](Cause cause, const auto& step, auto start, const auto& input) {
    EXPECT_THAT(probe(step, start, input).stubborn, ElementsAre(is_stubborn("the state", cause)));
  };
  expect_cause(Cause::wandering, Logistic{}, 0.3, specwave::rows(100'000));
  expect_cause(Cause::slow, Leaky<float>{0.9995F}, 0.F, uniform());
  expect_cause(Cause::bad_guess, PoisonedByGuess{}, 1.F, uniform());

  const auto needs_positive = [](float& x, float a) {
    return x > 0 ? x = a + 1 : throw std::domain_error("not positive");
  };
  expect_cause(Cause::bad_guess, specwave::with_guess(needs_positive, 0), 1.F, uniform());

  // It creeps up to 1 from below or down from above, and stops an ulp or two short either way.
  const auto creep = [](float& x) { return x += 0.1F * (1 - x); };
  expect_cause(Cause::last_bits, specwave::with_guess(creep, 2), 0.F, specwave::rows(100'000));

  std::vector<float> with_nan = uniform();
  with_nan[50'000] = std::numeric_limits<float>::quiet_NaN();
  expect_cause(Cause::latched, Leaky<float>{0.5F}, 0.F, with_nan);
}

TEST(Probe, TakesTinyInputsAndPassesOnTheLoopsException) {
  for (const int rows : {0, 1, 2, 3, 7})
    EXPECT_EQ(probe(Logistic{}, 0.3, specwave::rows(rows)).samples, rows < 2 ? 0 : rows - rows / 2);
  const auto fails = [](int& n, Index row) { return row < 999 ? ++n : throw std::domain_error("the last row"); };
  EXPECT_THROW(probe(fails, 0, specwave::rows(1000)), std::domain_error);
}

}  // namespace
}  // namespace test
