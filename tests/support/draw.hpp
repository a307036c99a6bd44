// Seeded random sizes, schedules and inputs.
#pragma once

#include <specwave/engine/options.hpp>

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

namespace test {

using specwave::Index;

/// How many cases to draw where `usual` is the default. SPECWAVE_TEST_EFFORT scales it.
inline int cases(int usual) {
  const char* effort = std::getenv("SPECWAVE_TEST_EFFORT");  // NOLINT(concurrency-mt-unsafe)
  return effort == nullptr ? usual : static_cast<int>(std::ceil(usual * std::stod(effort)));
}

class Draw {
 public:
  explicit Draw(int seed) : random_(static_cast<std::uint64_t>(seed)) {}

  /// From 0 to `count` - 1.
  int below(int count) { return static_cast<int>(random_() % static_cast<std::uint64_t>(count)); }
  bool one_in(int count) { return below(count) == 0; }
  float one_of(std::initializer_list<float> values) {
    return std::data(values)[below(static_cast<int>(values.size()))];
  }
  float uniform(float low, float high) { return low + (high - low) * static_cast<float>(below(1 << 24)) * 0x1p-24F; }

  /// From 0 to `most`: any magnitude is as likely as another, and half lie beside a power of two.
  Index length(Index most) {
    const double exponent = uniform(0, 1) * std::log2(static_cast<double>(most) + 1);
    const double length = one_in(2) ? std::exp2(exponent) - 1 : std::exp2(std::floor(exponent)) + below(3) - 1;
    return std::min(static_cast<Index>(length), most);
  }

  /// Mostly large enough to be cut into many blocks.
  Index rows(Index most) { return one_in(5) ? length(most) : most / 16 + length(most - most / 16); }

  specwave::Options options(Index rows) {
    specwave::Options options;
    options.always_speculate = !one_in(3);
    // Unbudgeted, a loop that never forgets takes time with the square of its blocks.
    if (!one_in(4)) options.block_rows = (options.always_speculate ? rows / 150 : 0) + 1 + length(rows / 4);
    if (one_in(2)) options.warm_up_rows = length(300);
    return options;
  }

  template <class Make>
  auto values(Index count, const Make& make) {
    std::vector<decltype(make())> values;
    values.reserve(static_cast<std::size_t>(count));
    for (Index i = 0; i < count; ++i) values.push_back(make());
    return values;
  }

  std::vector<float> floats(Index count, float low = 0, float high = 1) {
    return values(count, [&] { return uniform(low, high); });
  }

 private:
  std::mt19937_64 random_;
};

inline std::string describe(const specwave::Options& options) {
  return "block_rows " + std::to_string(options.block_rows.value_or(-1)) + ", warm_up_rows " +
         std::to_string(options.warm_up_rows.value_or(-1)) + ", chunk_rows " +
         std::to_string(options.chunk_rows.value_or(-1)) + (options.always_speculate ? ", always" : "");
}

}  // namespace test
