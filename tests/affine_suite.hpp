// Scans are exact on integers; on floats they are accurate, and owe nothing to schedules, chunks or the back end.
#pragma once

#include "support/accuracy.hpp"
#include "support/feeds.hpp"
#include "support/steps.hpp"
#include "support/suite.hpp"

#include <specwave/problems/prefix_sum.hpp>
#include <specwave/specwave.hpp>

#include <Eigen/Core>

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace test {

template <class On>
using Affine = Suite<On>;
TYPED_TEST_SUITE_P(Affine);

TYPED_TEST_P(Affine, IntegersAreExactInAnyBatchStreamOrDirection) {
  for_seeds(60, [&](Draw& draw) {
    const Feeds feeds(draw, 100'000, true);
    const auto starts = draw.values(static_cast<Index>(feeds.series()), [&] { return draw.below(100) - 50; });
    TypeParam::for_each_place([&, seed = draw.below(1000)](auto& backend, auto place) {
      Draw data(seed);
      const auto placed_starts = place.put(starts);
      auto solve = solver_of(feeds, backend, specwave::affine(), specwave::per_series(placed_starts));
      std::vector<int> states = starts;
      for (const Feed& feed : feeds.calls) {
        const auto a = data.values(static_cast<Index>(feed.rows()),
                                   [&] { return 2 * data.below(1000) - 999; });  // odd, so it never forgets
        const auto b = data.values(std::ssize(a), [&] { return static_cast<std::int16_t>(data.below(1000) - 500); });
        std::vector<int> expected(a.size());
        feed.for_each_row([&](std::size_t s, std::size_t row, std::size_t /*within*/) {
          expected[row] = states[s] = static_cast<int>(std::int64_t{a[row]} * states[s] + b[row]);
        });
        const auto placed_a = place.put(a);
        const auto placed_b = place.put(b);
        auto got = place.put(std::vector<int>(a.size()));
        auto ends = place.put(std::vector<int>(states.size()));
        const auto run = solve(feed, specwave::batch(specwave::zip(placed_a, placed_b), feed.offsets),
                               specwave::with_ends(got, ends));
        SCOPED_TRACE(testing::Message() << describe(feeds.options) << '\n' << run.report);
        ASSERT_TRUE(are_same(place.get(got), expected));
        ASSERT_TRUE(are_same(place.get(ends), states));
      }
    });
  });
}

TYPED_TEST_P(Affine, EachSeriesOfFloatsHasTheBitsOfOneSerialCall) {
  for_seeds(40, [&](Draw& draw) {
    const Feeds feeds(draw, 200'000, true);
    const float factor = draw.one_of({0.9F, 0.9999F, 1.F, -1.F, 1.0001F});
    std::vector<std::vector<float>> inputs;
    std::vector<std::vector<float>> whole(feeds.series());
    for (const Feed& feed : feeds.calls) {
      inputs.push_back(draw.floats(static_cast<Index>(feed.rows()), -1, 1));
      feed.for_each_row(
          [&](std::size_t s, std::size_t row, std::size_t /*within*/) { whole[s].push_back(inputs.back()[row]); });
    }
    specwave::Serial serial;
    for (std::vector<float>& series : whole)
      series = as_vector(specwave::affine_scan(serial, factor, 3.F, series).outputs);

    TypeParam::for_each_place([&](auto& backend, auto place) {
      auto solve = solver_of(feeds, backend, specwave::affine(factor), 3.F);
      std::vector<std::size_t> done(feeds.series());
      for (std::size_t call = 0; call < inputs.size(); ++call) {
        const Feed& feed = feeds.calls[call];
        std::vector<float> expected(feed.rows());
        feed.for_each_row(
            [&](std::size_t s, std::size_t row, std::size_t /*within*/) { expected[row] = whole[s][done[s]++]; });
        const auto input = place.put(inputs[call]);
        auto got = place.put(std::vector<float>(feed.rows()));
        const auto run = solve(feed, specwave::batch(input, feed.offsets), got);
        ASSERT_TRUE(are_same(place.get(got), expected)) << describe(feeds.options) << '\n' << run.report;
      }
    });
  });
}

TYPED_TEST_P(Affine, EveryLevelOfTheTreeRepeatsAndNoGuessIsNeeded) {
  Draw draw(1);
  const std::vector<float> input = draw.floats(9'000'001, -1, 1);
  const auto expected = specwave::problems::prefix_sum(specwave::Serial{}, 0.F, input);
  TypeParam::for_each_backend([&](auto& backend) {
    const auto result = specwave::problems::prefix_sum(backend, 0.F, input, {4096, 0, true, 1'234'567});
    EXPECT_TRUE(same(result.outputs, expected.outputs));
    EXPECT_LE(result.report.max_rows_until_met, 2048) << result.report;
    EXPECT_EQ(result.report.repairs_met, result.report.repairs) << result.report;
  });
}

TYPED_TEST_P(Affine, IsAsAccurateAsTheLoop) {
  const auto check = [&]<class T>(Draw& draw, T factor, bool varies) {
    const auto b = draw.values(300'000, [&] { return static_cast<T>(draw.uniform(-1, 1.2F)) / 3; });
    const auto a = draw.values(std::ssize(b),
                               [&] { return varies ? factor * static_cast<T>(draw.uniform(0.999F, 1.001F)) : factor; });
    std::vector<T> plain;
    std::vector<long double> exact;
    for (std::size_t row = 0; row < b.size(); ++row) {
      plain.push_back(b[row] + a[row] * (row == 0 ? 2 : plain.back()));
      exact.push_back(b[row] + a[row] * (row == 0 ? 2 : exact.back()));
    }
    TypeParam::for_each_backend([&](auto& backend) {
      const auto result =
          varies ? specwave::affine_scan(backend, a, T{2}, b) : specwave::affine_scan(backend, factor, T{2}, b);
      EXPECT_LE(error_ratio(result.outputs, plain, exact), 4) << factor << (varies ? " and near it" : "");
    });
  };
  Draw draw(1);
  for (const double factor : {0.5, 0.999, -0.99999, 1.0}) {
    for (const bool varies : {false, true}) {
      check(draw, static_cast<float>(factor), varies);
      check(draw, factor, varies);
    }
  }
}

TYPED_TEST_P(Affine, MatricesAndVectors) {
  using Pair = Eigen::Matrix<std::uint64_t, 2, 1>;
  const Eigen::Matrix<std::uint64_t, 2, 2> fibonacci{{1, 1}, {1, 0}};
  const std::vector<Pair> zeros(70'000, Pair::Zero());
  Pair last(1, 0);
  for (std::size_t row = 0; row < zeros.size(); ++row) last = Pair(last[0] + last[1], last[0]);

  Draw draw(1);
  const auto turns = draw.values(50'000, [&] {
    const float angle = draw.uniform(0, 1);
    return Eigen::Matrix3f{
        {std::cos(angle), -std::sin(angle), 0}, {std::sin(angle), std::cos(angle), 0}, {0.01F, 0, 0.99F}};
  });
  const auto pushes = draw.values(std::ssize(turns), [&] { return Eigen::Vector3f(draw.uniform(-1, 1), 0, 1); });
  std::vector<float> plain;
  std::vector<long double> exact;
  Eigen::Vector3f narrow(1, 2, 3);
  Eigen::Matrix<long double, 3, 1> wide(1, 2, 3);
  for (std::size_t row = 0; row < turns.size(); ++row) {
    narrow = turns[row] * narrow + pushes[row];
    wide = turns[row].template cast<long double>() * wide + pushes[row].template cast<long double>();
    plain.insert(plain.end(), narrow.begin(), narrow.end());
    exact.insert(exact.end(), wide.begin(), wide.end());
  }
  TypeParam::for_each_backend([&](auto& backend) {
    EXPECT_EQ(specwave::affine_scan_into(backend, fibonacci, Pair(1, 0), zeros, specwave::discard).end, last);
    const auto result = specwave::affine_scan(backend, turns, Eigen::Vector3f(1, 2, 3), pushes);
    EXPECT_LE(error_ratio(result.outputs[0].data(), plain, exact), 4);
  });
}

TYPED_TEST_P(Affine, GrowthAloneMakesNothingInfinite) {
  std::vector<float> input(1'000'003);
  input[1'000'000] = 1;
  const std::vector<float> factors(input.size(), 1.01F);
  std::vector<float> expected = input;
  expected[1'000'001] = 1.01F;
  expected[1'000'002] = 1.01F * 1.01F;
  TypeParam::for_each_backend([&](auto& backend) {
    const specwave::Options options{1024, 0, true};
    for (const auto& result : {specwave::affine_scan(backend, 1.01F, 0.F, input, options),
                               specwave::affine_scan(backend, factors, 0.F, input, options)}) {
      EXPECT_TRUE(are_same(as_vector(result.outputs), expected));
      EXPECT_EQ(result.report.hit_rate(), 1);
    }
  });
}

TYPED_TEST_P(Affine, GrowthHeldByCancellationGoesOnAsTheLoop) {
  const auto check = [&]<class T>(T factor, T start, T first_offset) {
    std::vector<T> offsets(100'000, 1 - factor);
    offsets[0] = first_offset;
    TypeParam::for_each_backend([&](auto& backend) {
      EXPECT_TRUE(are_same(as_vector(specwave::affine_scan(backend, factor, start, offsets).outputs),
                           std::vector<T>(offsets.size(), 1)))
          << factor << " from " << start;
    });
  };
  check(2.F, 1.F, -1.F);
  check(2.F, 0.F, 1.F);
  check(1.0078125F, 1.F, -0.0078125F);
  check(2.0, 1.0, -1.0);
  check(-3.0, 1.0, 4.0);
}

TYPED_TEST_P(Affine, AFactorThatUnderflowsLosesNothing) {
  std::vector<double> factors;
  for (const double factor : {1.5, 0.45, 1.5, 1.0}) factors.insert(factors.end(), 1024, factor);
  double expected = 1;
  for (const double factor : factors) expected *= factor;
  TypeParam::for_each_backend([&](auto& backend) {
    EXPECT_NEAR(specwave::affine_scan(backend, factors, 1.0, std::vector<double>(factors.size())).end / expected, 1,
                1e-12);
  });
}

struct WithDoubleAndConstant {
  template <class Number>
  SPECWAVE_FN Number operator()(Number& level, float x) const {
    return level = static_cast<Number>(0.99999 * level + x + 0.25F);
  }
};

TYPED_TEST_P(Affine, AStepKeepsItsDoubleCoefficientsAndConstantTerms) {
  const std::vector<float> input = Draw(1).floats(300'000);
  std::vector<float> plain;
  std::vector<long double> exact;
  float narrow = 0;
  long double wide = 0;
  for (const float x : input) {
    plain.push_back(WithDoubleAndConstant{}(narrow, x));
    exact.push_back(WithDoubleAndConstant{}(wide, x));
  }
  TypeParam::for_each_backend([&](auto& backend) {
    EXPECT_LE(error_ratio(specwave::solve(backend, specwave::as_linear(WithDoubleAndConstant{}), 0.F, input).outputs,
                          plain, exact),
              4);
  });
}

TYPED_TEST_P(Affine, InfinitiesAndNansLastAsInTheLoop) {
  using Limits = std::numeric_limits<float>;
  for_seeds(12, [&](Draw& draw) {
    std::vector<float> a(50'000, 0.5F);
    std::vector<float> b(a.size(), draw.one_of({0.F, 1.F}));
    const auto row = static_cast<std::size_t>(draw.below(40'000));
    (draw.one_in(2) ? a : b)[row] =
        draw.one_of({Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN(), Limits::max()});
    a[row + 1] = 4;
    std::vector<float> expected;
    for (std::size_t i = 0; i < a.size(); ++i) expected.push_back(b[i] + a[i] * (i == 0 ? 2 * b[0] : expected.back()));
    TypeParam::for_each_backend([&](auto& backend) {
      EXPECT_TRUE(are_same(as_vector(specwave::affine_scan(backend, a, 2 * b[0], b).outputs), expected));
    });
  });
}

REGISTER_TYPED_TEST_SUITE_P(Affine, IntegersAreExactInAnyBatchStreamOrDirection,
                            EachSeriesOfFloatsHasTheBitsOfOneSerialCall, EveryLevelOfTheTreeRepeatsAndNoGuessIsNeeded,
                            IsAsAccurateAsTheLoop, MatricesAndVectors, GrowthAloneMakesNothingInfinite,
                            GrowthHeldByCancellationGoesOnAsTheLoop, AFactorThatUnderflowsLosesNothing,
                            AStepKeepsItsDoubleCoefficientsAndConstantTerms, InfinitiesAndNansLastAsInTheLoop);

}  // namespace test
