// Runs the scheduler's passes on the CPU: groups of lanes, shared out among threads.
#pragma once

#include <specwave/kernels/cpu/kernel.hpp>
#include <specwave/kernels/cpu/lane_group.hpp>
#include <specwave/kernels/cpu/memory.hpp>
#include <specwave/kernels/cpu/timing.hpp>
#include <specwave/kernels/pass.hpp>

#include <cstddef>
#include <optional>
#include <vector>

namespace specwave::detail::cpu {

/// What an executor borrows from its back end.
struct Resources {
  Scratch lanes;
  Scratch ledger;
  std::vector<Index> blocks;
};

class Executor {
 public:
  struct Request {
    std::optional<int> max_threads;
    std::optional<Index> blocks;  ///< that a window may have, where the caller has fixed their length
    bool timed;                   ///< if not, every thread and lane is used without asking whether it pays
    Index row_multiple = 1;       ///< of blocks and checkpoints, beside the kernel's own
  };

  /// Times the step, if asked to, and so may throw what its first rows throw.
  Executor(const Kernel& kernel, Resources& resources, const Request& request);

  Capacity capacity() const;

  /// An exception leaves a serial pass; any other pass reports it as `threw`.
  Tally run(const Pass& pass);

  /// The last pass's time, in serial rows.
  float cost(const Pass& /*pass*/, const Tally& /*tally*/) const { return last_cost_; }

  static void decide(const auto& decision) { decision(); }

  /// The proven state that `pass` would start from.
  const std::byte* proven(const Pass& pass) const { return Ledger(slots_, pass).proven(); }

  const RowTimes& row_times() const { return times_; }
  int threads_used() const { return threads_used_; }

 private:
  LaneGroup lane_group(int worker) const;
  void list_blocks(const Pass& pass);
  void list_longest_first(const Pass& pass);
  Tally run_listed(const Pass& pass);
  int workers_for(double nanoseconds, int most) const;
  void learn(const Pass& pass, const Tally& tally, double nanoseconds);

  const Kernel& kernel_;
  std::vector<Index>& blocks_;  ///< that the current pass runs
  bool timed_;
  Index row_multiple_;
  std::byte* lane_memory_ = nullptr;
  ByteSlots slots_;
  RowTimes times_;
  int threads_ = 1;
  int threads_used_ = 1;

  // In nanoseconds, as last seen on the real input.
  double serial_time_ = 1;  ///< of one serial row
  double wave_time_ = 1;    ///< of one row in every lane of every thread

  float last_cost_ = 0;
  Index repair_rows_ = no_block;  ///< that the last repair needed, if all its blocks met
};

}  // namespace specwave::detail::cpu
