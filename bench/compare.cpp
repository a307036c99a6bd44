#include "compare.hpp"

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

namespace bench {
namespace {

constexpr double seconds_per_comparison = 1;
constexpr int least_turns = 5;

/// A quick call is repeated within its turn, so that most runs find the caches as a caller's own loop would leave them.
constexpr double seconds_per_turn = 0.002;

bool found_wrong = false;

/// Returns the turn's time.
double take_turn(const std::function<void()>& work, std::vector<double>& times) {
  double total = 0;
  while (total < seconds_per_turn) {
    const auto start = std::chrono::steady_clock::now();
    work();
    total += times.emplace_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return total;
}

double median(std::vector<double> times) {
  const auto middle = times.begin() + std::ssize(times) / 2;
  std::ranges::nth_element(times, middle);
  return *middle;
}

void measure(benchmark::State& state, const Comparison& comparison) {
  comparison.baseline();
  comparison.solve();
  std::vector<double> baseline_times;
  std::vector<double> solve_times;
  while (state.KeepRunning()) {
    double total = 0;
    for (int turn = 0; turn < least_turns || total < seconds_per_comparison; ++turn) {
      total += take_turn(comparison.baseline, baseline_times);
      total += take_turn(comparison.solve, solve_times);
    }
    state.SetIterationTime(median(solve_times));
  }
  if (!comparison.is_right()) {
    found_wrong = true;
    state.SkipWithError("the outputs differ from the plain loop's");
    return;
  }
  const double ratio = median(baseline_times) / median(solve_times);
  state.counters["baseline_us"] = median(baseline_times) * 1e6;
  state.counters["ratio"] = ratio;
  state.counters["target"] = comparison.target;
  if (comparison.target > 0) state.SetLabel(ratio >= comparison.target ? "met" : "MISSED");
}

}  // namespace

void add(const std::string& name, std::function<void(const Compare&)> prepare) {
  const auto run = [prepare = std::move(prepare)](benchmark::State& state) {
    prepare([&](const Comparison& comparison) { measure(state, comparison); });
  };
  benchmark::RegisterBenchmark(name.c_str(), run)->Iterations(1)->UseManualTime()->Unit(benchmark::kMicrosecond);
}

bool any_wrong() { return found_wrong; }

}  // namespace bench
