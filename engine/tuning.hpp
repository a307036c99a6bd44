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

/// What the shortest blocks are sized for. A wrong value costs little: the best length goes with its square root.
constexpr float typical_forgetting_rows = 64;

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

/// A trial may overdraw the credit by this share of the rows: it is the only way out for a guess that is poison.
constexpr float trial_overdraft_share = 0.02F;

// Estimates, from an H100 in a Xeon server.

/// Creating a CUDA context; a launch with its wait; pageable memory across the bus; one core's memory traffic.
constexpr double cuda_start_nanoseconds = 300e6;
constexpr double launch_nanoseconds = 15e3;
constexpr double transfer_bytes_per_nanosecond = 10;
constexpr double core_bytes_per_nanosecond = 12;

/// A row in one GPU thread against one on a CPU core: from 3 for a chain of additions to 8 for dense arithmetic.
constexpr double gpu_thread_slowdown = 5;
constexpr int assumed_multiprocessors = 132;
constexpr int assumed_warps_per_multiprocessor = 8;

/// Before it moves data to the GPU, `Auto` looks at this many places whether the loop forgets. Each may take this share
/// of the expected gain, in each of two runs.
constexpr Index forgetting_samples = 4;
constexpr double forgetting_sample_share = 0.02;

/// Of the earlier of those runs: enough to leave the guess behind.
constexpr Index least_head_start_rows = 16;

}  // namespace specwave::detail::tuning
