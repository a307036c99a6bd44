#include <specwave/kernels/cpu/timing.hpp>

#include <specwave/kernels/cpu/lane_group.hpp>
#include <specwave/kernels/stopwatch.hpp>
#include <specwave/kernels/tuning.hpp>

#include <algorithm>

namespace specwave::detail::cpu {
namespace {

namespace tuned = tuning::cpu;

/// A timing can only overestimate, by cold caches, an interrupt or the clock's own time, so the least one counts.
class RowTimer {
 public:
  RowTimer(const Kernel& kernel, Scratch& scratch)
      : shape_(kernel.shape()),
        group_(kernel, scratch.reserve(LaneGroup::memory_bytes(shape_)), 1),
        most_rows_(std::max(shape_.batch.rows / 8, Index{1})) {}

  Index rows_run() const { return rows_run_; }
  double loop_time(double row_time) const { return row_time * static_cast<double>(shape_.batch.rows); }

  double serial_row() {
    Index rows = std::clamp(shape_.batch.rows / tuned::rows_per_timed_row, Index{1}, tuned::first_timed_rows);
    double least = time(1, rows) / static_cast<double>(rows);
    while (loop_time(least) >= tuned::min_loop_nanoseconds) {
      // More rows while the clock is too coarse. Those are new to the caches, so the last attempt repeats its rows,
      // unless the loop is too short to afford that.
      const Index timed = rows;
      if (least * static_cast<double>(rows) < tuned::timing_nanoseconds / 2) {
        rows = std::min(static_cast<Index>(tuned::timing_nanoseconds / least) + 1, most_rows_);
      } else if (loop_time(least) < 4 * tuned::min_loop_nanoseconds) {
        break;
      }
      least = std::min(least, time(1, rows) / static_cast<double>(rows));
      if (rows == timed && (rows == most_rows_ || least * static_cast<double>(rows) >= tuned::timing_nanoseconds / 2))
        break;
    }
    return least;
  }

  /// Takes about `allowance` nanoseconds at most.
  double row_in_lanes(double allowance) {
    // One row says how many more are affordable. Loading the lanes belongs to no row.
    double least = time(shape_.lanes, 1);
    const double loading = std::min(time(shape_.lanes, 0), time(shape_.lanes, 0));
    for (int attempt = 0; attempt < tuned::lane_timing_attempts; ++attempt) {
      // Part of a tile moves slowly, which shows unless the rows themselves are slow. Or they only seem so, in cold
      // code.
      Index enough = static_cast<Index>(tuned::timing_nanoseconds / least) + 1;
      const double affordable = allowance / tuned::lane_timing_attempts / least;
      const bool is_negligible = affordable > tuned::negligible_tiles * static_cast<double>(shape_.tile_rows);
      if (enough > 2 || is_negligible) enough = round_up(enough, shape_.tile_rows);
      Index rows = static_cast<Index>(std::min(affordable, static_cast<double>(std::min(enough, most_rows_))));
      if (rows > shape_.tile_rows) rows -= rows % shape_.tile_rows;
      if (rows == 0) break;
      const double all = time(shape_.lanes, rows);
      least = std::min(least, std::max(all - loading, all / 2) / static_cast<double>(rows));
    }
    return least;
  }

 private:
  double time(int blocks, Index rows) {
    const Stopwatch watch;
    group_.run_from_start(blocks, rows);
    rows_run_ += rows;
    return std::max(watch.nanoseconds(), 1.0);
  }

  const Kernel::Shape& shape_;
  LaneGroup group_;
  Index most_rows_;
  Index rows_run_ = 0;
};

}  // namespace

RowTimes time_rows(const Kernel& kernel, Scratch& scratch) {
  RowTimer timer(kernel, scratch);
  const int lanes = kernel.shape().lanes;
  RowTimes times;
  times.serial = times.group = timer.serial_row();
  const double loop_time = timer.loop_time(times.serial);
  if (lanes > 1 && loop_time >= tuned::min_loop_nanoseconds) {
    const double in_lanes = timer.row_in_lanes(loop_time * tuned::lane_timing_share);
    if (in_lanes < times.serial * lanes) {
      times.group = in_lanes;
      times.lanes = lanes;
    }
  }
  times.rows_run = timer.rows_run();
  return times;
}

int threads_worth_waking(double nanoseconds, int most) {
  return static_cast<int>(std::clamp(nanoseconds / tuned::min_nanoseconds_per_thread, 1.0, static_cast<double>(most)));
}

double pass_time(int threads) { return threads > 1 ? tuned::threaded_pass_nanoseconds : tuned::pass_nanoseconds; }

}  // namespace specwave::detail::cpu
