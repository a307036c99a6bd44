// Constants of the scheduler and the planner. They change speed, never results.
#pragma once

#include <specwave/kernels/config.hpp>

namespace specwave::detail::tuning {

/// The credit's start and cap, as a share of the rows, and what a serial row earns. Together they bound the time lost
/// to a loop that never forgets: 0.07 + 0.03 leaves room for error under 1.15 times the loop.
constexpr float credit_share = 0.07F;
constexpr float serial_row_earning = 0.03F;

/// A short input has room for only one window, whose blocks are often shorter than the loop's memory and need five or
/// six rounds. Below the smaller size there is no time to win that would justify the risk.
constexpr float short_input_credit_share = 0.22F;
constexpr Index short_input_min_rows = 1000;
constexpr Index short_input_max_rows = 65'536;

/// Without credit the loop runs serially for N/64 rows, doubling to N/8: soon enough to notice that the data has
/// changed, rarely enough to save up for longer blocks.
constexpr Index first_stretch_divisor = 64;
constexpr Index last_stretch_divisor = 8;

/// The first window is this much smaller than the credit allows, since its costs are still estimates.
constexpr float first_window_caution = 4;

/// A block this long amortises a typical repair, so it need not be cautious, nor longer where threads can share more.
constexpr Index long_block_rows = 8192;

/// A block stays this many times longer than the last window's repairs before it is split to even out the load.
constexpr Index block_rows_per_repair_row = 64;

/// A window has to promise this speed-up; below it, estimation errors decide.
constexpr float min_speed_up = 1.15F;

/// Rounds that each prove only one block before a trial asks whether the state has latched. A loop that forgets within
/// three blocks never pays for one.
constexpr int stalled_rounds_before_trial = 3;

}  // namespace specwave::detail::tuning
