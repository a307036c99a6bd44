// The obviously right loop, and a comparison of bits that owes nothing to the library's.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <cstddef>
#include <cstring>
#include <deque>
#include <ranges>
#include <tuple>
#include <type_traits>
#include <vector>

namespace test {

/// Bit for bit, but any two NaNs are the same. A struct lists what counts as `fields()`.
template <class T>
bool same(const T& a, const T& b) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
  } else if constexpr (std::ranges::range<T>) {
    return std::ranges::equal(a, b, [](const auto& x, const auto& y) { return same(x, y); });
  } else if constexpr (requires { a.fields(); }) {
    return std::apply(
        [&](const auto&... x) { return std::apply([&](const auto&... y) { return (same(x, y) && ...); }, b.fields()); },
        a.fields());
  } else {
    return a == b;
  }
}

template <class Output, class State>
struct Expected {
  std::deque<Output> outputs;  // holds real bools
  State end;
};

template <class Step, class State, class Input>
auto plain_loop(const Step& step, State state, const std::vector<Input>& input) {
  Expected<decltype(step(state, input[0])), State> expected;
  for (const Input& value : input) expected.outputs.push_back(step(state, value));
  expected.end = state;
  return expected;
}

template <class Outputs, class Output, class State>
testing::AssertionResult matches(const Outputs& outputs, const State& end, const Expected<Output, State>& expected) {
  if (outputs.size() != expected.outputs.size()) {
    return testing::AssertionFailure() << outputs.size() << " outputs for " << expected.outputs.size() << " rows";
  }
  for (std::size_t row = 0; row < outputs.size(); ++row) {
    if (!same(outputs[row], expected.outputs[row])) return testing::AssertionFailure() << "row " << row << " differs";
  }
  if (!same(end, expected.end)) return testing::AssertionFailure() << "the end state differs";
  return testing::AssertionSuccess();
}

}  // namespace test
