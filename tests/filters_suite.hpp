// Recursive filters follow SciPy's conventions, and are about as accurate as their loops even when narrow.
#pragma once

#include "support/accuracy.hpp"
#include "support/suite.hpp"

#include <specwave/problems/iir.hpp>
#include <specwave/specwave.hpp>

#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <numbers>
#include <string>
#include <vector>

namespace test {

template <class On>
using Filters = Suite<On>;
TYPED_TEST_SUITE_P(Filters);

/// A second-order notch or high-pass at 44.1 kHz, as b0, b1, b2, a0, a1, a2.
template <class T>
std::array<T, 6> section(bool is_notch, double hertz, double quality) {
  const double angle = 2 * std::numbers::pi * hertz / 44'100;
  const double damping = std::sin(angle) / (2 * quality);
  const double outer = is_notch ? 1 : (1 + std::cos(angle)) / 2;
  const auto scaled = [&](double value) { return static_cast<T>(value / (1 + damping)); };
  return {scaled(outer),
          scaled(is_notch ? -2 * std::cos(angle) : -2 * outer),
          scaled(outer),
          1,
          scaled(-2 * std::cos(angle)),
          scaled(1 - damping)};
}

template <class Number, class T, std::size_t kSections>
std::vector<Number> filtered(const std::array<std::array<T, 6>, kSections>& sections,
                             const std::vector<std::int16_t>& samples) {
  std::vector<Number> signal(samples.begin(), samples.end());
  for (const std::array<T, 6>& c : sections) {
    Number first = 0;
    Number second = 0;
    for (Number& value : signal) {
      const Number x = value;
      value = first + c[0] * x;
      first = second + c[1] * x - c[4] * value;
      second = c[2] * x - c[5] * value;
    }
  }
  return signal;
}

template <class On, class T>
void expect_accurate_filters(const std::vector<std::int16_t>& samples) {
  const auto check = [&]<std::size_t kSections>(const std::array<std::array<T, 6>, kSections>& sections) {
    const std::vector<T> plain = filtered<T>(sections, samples);
    const std::vector<long double> exact = filtered<long double>(sections, samples);
    On::for_each_backend([&](auto& backend) {
      const auto result =
          specwave::solve(backend, specwave::problems::sosfilt(sections), std::array<T, 2 * kSections>{}, samples);
      EXPECT_LE(error_ratio(result.outputs, plain, exact), 4);
    });
  };
  const auto notch = section<T>(true, 50, 30);
  const auto high_pass = section<T>(false, 20, std::numbers::sqrt2 / 2);
  check(std::array<std::array<T, 6>, 1>{notch});
  check(std::array<std::array<T, 6>, 1>{high_pass});
  check(std::array{notch, high_pass});
}

TYPED_TEST_P(Filters, NarrowOnesOnHumAndNoise) {
  Draw draw(1);
  std::vector<std::int16_t> samples;
  for (int row = 0; row < 400'000; ++row) {
    samples.push_back(
        static_cast<std::int16_t>(1000 + 8000 * std::sin(row * 0.00712) + double{draw.uniform(-4000, 4000)}));
  }
  expect_accurate_filters<TypeParam, float>(samples);
  expect_accurate_filters<TypeParam, double>(samples);
}

TYPED_TEST_P(Filters, NarrowOnesOnMusic) {
  const char* folder = std::getenv("SPECWAVE_SERIES");  // NOLINT(concurrency-mt-unsafe)
  if (folder == nullptr) GTEST_SKIP() << "SPECWAVE_SERIES does not name a folder with music_44k.s16";
  std::ifstream file(std::string(folder) + "/music_44k.s16", std::ios::binary);
  std::vector<std::int16_t> samples(400'000);
  ASSERT_TRUE(file.read(reinterpret_cast<char*>(samples.data()), 2 * std::ssize(samples)));
  expect_accurate_filters<TypeParam, float>(samples);
  expect_accurate_filters<TypeParam, double>(samples);
}

/// The expected values are SciPy's.
TYPED_TEST_P(Filters, FollowTheConventionsOfScipy) {
  using specwave::problems::lfilter;
  const std::vector<std::int16_t> x{1, 2, -3, 4};
  TypeParam::for_each_backend([&](auto& backend) {
    const auto direct =
        specwave::solve(backend, lfilter(std::array{1.0, 3.0}, std::array{2.0, -1.0, 0.5}), std::array{1.0, -2.0}, x);
    EXPECT_EQ(as_vector(direct.outputs), (std::vector{1.5, 1.25, 1.75, -1.9375}));
    EXPECT_EQ(direct.end, (std::array{4.59375, 0.484375}));
    const std::array<std::array<double, 6>, 2> sections{{{1, 2, 3, 1, -0.5, 0.25}, {0.5, 0, -1, 1, 0.5, 0}}};
    const auto cascade =
        specwave::solve(backend, specwave::problems::sosfilt(sections), std::array{1.0, 2.0, 3.0, 4.0}, x);
    EXPECT_EQ(as_vector(cascade.outputs), (std::vector{4.0, 5.5, -1.25, -3.5}));
    EXPECT_EQ(cascade.end, (std::array{0.125, 10.5625, -5.25, -5.75}));
  });
  EXPECT_THROW(lfilter(std::array{1.0}, std::array{0.0, 1.0}), std::invalid_argument);
  EXPECT_THROW(lfilter(std::array{std::nan("")}, std::array{1.0, 1.0}), std::invalid_argument);
}

REGISTER_TYPED_TEST_SUITE_P(Filters, NarrowOnesOnHumAndNoise, NarrowOnesOnMusic, FollowTheConventionsOfScipy);

}  // namespace test
