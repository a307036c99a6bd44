// The obviously right loop, and a comparison with it.
#pragma once

#include "same.hpp"

#include <gtest/gtest.h>

#include <cstddef>
#include <deque>
#include <vector>

namespace test {

/// Where a test keeps its ranges.
struct InHostMemory {
  template <class T>
  static std::vector<T> put(const std::vector<T>& values) {
    return values;
  }

  template <class T>
  static std::vector<T> get(const std::vector<T>& values) {
    return values;
  }
};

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
