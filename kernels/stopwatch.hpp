// Wall time on the host.
#pragma once

#include <chrono>

namespace specwave::detail {

class Stopwatch {
 public:
  std::chrono::duration<double> elapsed() const { return Clock::now() - start_; }
  double nanoseconds() const { return elapsed().count() * 1e9; }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace specwave::detail
