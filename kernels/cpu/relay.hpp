// Shares a wavefront's tasks out among threads, and lets each follow the one above it.
#pragma once

#include <specwave/kernels/cpu/memory.hpp>
#include <specwave/kernels/wavefront/work.hpp>

#include <atomic>
#include <functional>

namespace specwave::detail::cpu {

/// One task's view of its neighbours.
class Relay {
 public:
  struct alignas(cache_line_bytes) Progress {
    std::atomic<int> column{0};
  };

  /// Either may be null.
  Relay(const Progress* leader, Progress* own) : leader_(leader), own_(own) {}

  /// Returns once the row above is written as far as `column`.
  void wait_for(int column) const;

  /// Says that the task's last row is written as far as `column`.
  void announce(int column) const {
    if (own_ != nullptr) own_->column.store(column, std::memory_order_release);
  }

 private:
  const Progress* leader_;
  Progress* own_;
};

/// Calls `run(task, relay)` for each. If any throws, one of the exceptions comes through.
void run_tasks(const wave::Tasks& tasks, const std::function<void(const wave::Task&, const Relay&)>& run);

}  // namespace specwave::detail::cpu
