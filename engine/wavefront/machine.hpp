// How a processor runs strips, and from that how long a wavefront takes and how its rows are shared out.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/pass.hpp>
#include <specwave/kernels/wavefront/work.hpp>

#include <functional>
#include <span>
#include <vector>

namespace specwave::detail::wave {

/// Times are in nanoseconds.
struct Machine {
  int workers;         ///< threads or warps
  int strip_rows;      ///< a power of two
  int rows_per_lane;   ///< a strip's last lane starts this many times fewer steps late than it has rows
  int handover_steps;  ///< until the next strip hears of a column
  float step_time;     ///< of a worker that is alone
  float busy_step_time;
  float pass_time;
  bool is_cpu;   ///< a shorter strip takes less time, and a worker has to be woken
  bool forgets;  ///< as CellKind has it

  static Machine cpu(int threads, const CellKind& cell);
  static std::vector<Machine> cpus(int threads, const CellKind& cell);  ///< one for each height of strip
  static Machine gpu(int multiprocessors, int rows_per_lane, const CellKind& cell);

  /// The same with the workers that row blocks should have.
  Machine for_row_blocks() const;

  bool has_heavy_steps() const { return !is_cpu && rows_per_lane == 1; }
  int strips(int rows) const;
  Index threads_of(int some_workers) const;

  /// The strips of a region that can run at once.
  float overlap(const Region& region) const;

  /// For so many of a region's rows: the time of one busy worker, and the time with any number of them.
  float work(const Region& region, int rows) const;
  float span(const Region& region, int rows) const;

  /// For a Scheduler over the region's rows. A serial row is one of the wavefront alone.
  Capacity capacity(const Region& region) const;
};

/// The time of the wavefront alone on `count` regions, from a sample of them.
double estimate(const Machine& machine, Index count, const std::function<Region(Index)>& region_of);

/// Cuts the larger of these runs of rows into strips that follow each other, and puts the longest work first.
Tasks share_out(const Machine& machine, std::span<const Pane> panes, std::span<const Task> runs);

/// The panes whose wavefront leaves so many workers idle that row blocks are worth a try, the longest first.
std::vector<int> worth_speculating(const Machine& machine, std::span<const Pane> panes);

/// The rows that a block is expected to need, if the recurrence forgets at all.
Index expected_forgetting(const Region& region);

}  // namespace specwave::detail::wave
