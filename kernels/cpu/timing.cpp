#include <specwave/kernels/cpu/timing.hpp>

#include <specwave/kernels/cpu/lane_group.hpp>
#include <specwave/kernels/stopwatch.hpp>
#include <specwave/kernels/tuning.hpp>

#include <algorithm>

namespace specwave::detail::cpu {

namespace tuned = tuning::cpu;

int threads_worth_waking(double nanoseconds, int most) {
  return static_cast<int>(std::clamp(nanoseconds / tuned::min_nanoseconds_per_thread, 1.0, static_cast<double>(most)));
}

double pass_time(int threads) { return threads > 1 ? tuned::threaded_pass_nanoseconds : tuned::pass_nanoseconds; }

RowTimes time_rows(const Kernel& kernel, Scratch& scratch) {
  const Kernel::Shape& shape = kernel.shape();
  LaneGroup group(kernel, scratch.reserve(LaneGroup::memory_bytes(shape)), 1);
  RowTimes times;
  const auto time_rows = [&](int blocks, Index rows) {
    const Stopwatch watch;
    group.run_from_start(blocks, rows);
    times.rows_run += rows;
    return std::max(watch.nanoseconds(), 1.0);
  };
  double loading_time = 0;
  const auto time_a_row = [&](int blocks, Index rows) {
    const double time = time_rows(blocks, rows);
    return std::max(time - loading_time, time / 3) / static_cast<double>(rows);
  };
  const auto loop_time = [&] { return times.serial * static_cast<double>(shape.rows); };

  // Each attempt can only overestimate: by cold caches, by an interrupt, or by the clock's own time.
  const Index most_rows = std::max(shape.rows / 8, Index{1});
  Index rows = std::clamp(shape.rows / tuned::rows_per_timed_row, Index{1}, tuned::first_timed_rows);
  times.serial = time_a_row(1, rows);
  for (Index last = 0; last == 0 || rows > last;) {
    if (loop_time() < tuned::min_loop_nanoseconds) break;
    last = rows = std::clamp(static_cast<Index>(2 * tuned::min_timing_nanoseconds / times.serial), rows, most_rows);
    times.serial = std::min(times.serial, time_a_row(1, rows));
    if (times.serial * static_cast<double>(rows) < tuned::min_timing_nanoseconds) rows = std::min(rows + 1, most_rows);
  }
  times.group = times.serial;
  if (shape.lanes == 1 || loop_time() < tuned::min_loop_nanoseconds) return times;

  // One row says how many more are affordable. Loading the lanes belongs to no row.
  double in_lanes = time_a_row(shape.lanes, 1);
  loading_time = time_rows(shape.lanes, 0);
  for (Index last = 1;;) {
    const double affordable = loop_time() * tuned::lane_timing_share / in_lanes;
    const auto most = static_cast<double>(std::min(most_rows, tuned::max_timed_lane_rows));
    rows = static_cast<Index>(std::min(affordable, most));
    if (rows < 2 * last) break;
    last = rows;
    in_lanes = std::min(in_lanes, time_a_row(shape.lanes, rows));
  }
  if (in_lanes < times.serial * shape.lanes) {
    times.group = in_lanes;
    times.lanes = shape.lanes;
  }
  return times;
}

}  // namespace specwave::detail::cpu
