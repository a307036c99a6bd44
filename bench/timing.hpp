// Wall times of whole calls.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace bench {

class Times {
 public:
  /// Runs `work` once, and again until it has taken `seconds` in all. Returns the time that it took.
  double take(const std::function<void()>& work, double seconds) {
    double total = 0;
    do {
      const auto start = std::chrono::steady_clock::now();
      work();
      total += seconds_.emplace_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    } while (total < seconds);
    return total;
  }

  double median() {
    const auto middle = seconds_.begin() + (std::ssize(seconds_) - 1) / 2;
    std::ranges::nth_element(seconds_, middle);
    return *middle;
  }

 private:
  std::vector<double> seconds_;
};

/// Over at least three runs, and about `seconds`.
inline double median_seconds(const std::function<void()>& work, double seconds) {
  Times times;
  for (int turn = 0; turn < 3; ++turn) times.take(work, seconds / 3);
  return times.median();
}

}  // namespace bench
