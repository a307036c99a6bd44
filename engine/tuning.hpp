// Constants of the scheduler and the planner. They change speed, never results.
#pragma once

#include <specwave/kernels/config.hpp>

namespace specwave::detail::tuning {

/// The credit's start, and its cap while a window struggles, as a share of the rows; and what a serial row earns. They
/// bound the time lost to a loop that never forgets, and leave room for trials and errors under 1.15 times the loop.
constexpr float credit_share = 0.06F;
constexpr float serial_row_earning = 0.02F;

/// A short input has room for only one window, whose blocks are about as long as the loop's memory and need three or
/// four rounds. It gets these rows on top, up to this share in all.
constexpr float extra_credit_rows = 900;
constexpr float max_credit_share = 0.22F;

/// With fewer rows there is no time to win that would justify the risk.
constexpr Index min_speculated_rows = 1000;

/// Without credit the loop runs serially for N/64 rows, doubling to N/8: soon enough to notice that the data has
/// changed, rarely enough to save up for longer blocks.
constexpr Index first_stretch_divisor = 64;
constexpr Index last_stretch_divisor = 8;

/// What blocks and warm-up are sized for until the loop has shown its own length. A wrong value costs little: the best
/// block length goes with its square root.
constexpr Index typical_forgetting_rows = 64;

/// Once the length is known, warm-up leaves a quarter of it to the first repair, and a block has room for a third.
constexpr Index forgetting_rows_per_repaired_row = 4;
constexpr Index forgetting_rows_per_block_row = 3;

/// Warm-up in multiples of this keeps every kind of input aligned for wide loads.
constexpr Index warm_up_multiple = 16;

/// Repairs of a loop that has just forgotten get this share of a block's rows in reserve.
constexpr float repair_reserve = 0.25F;

/// A pilot's blocks have at least this many rows, and 1/8192 of the input: it then takes about 1% of the time of a
/// solve on 16 cores. They grow fourfold while they prove too short. An input that takes less time than four gets none.
constexpr Index least_pilot_rows = 256;
constexpr Index rows_per_pilot_row = 8192;
constexpr Index pilot_growth = 4;
constexpr Index pilots_per_input = 4;

/// From this many rows on, `Cpu` starts from what the same step showed last time, and needs no pilot. A shorter loop is
/// planned as one window anyway.
constexpr Index least_rows_to_remember = 1 << 18;

/// Without a pilot, a blind window is this much smaller than the credit allows, which leaves credit for eight rounds.
/// Short blocks are not made shorter, since that would only add rounds.
constexpr float blind_window_caution = 4;
constexpr Index least_cautious_rows = 512;

/// Lanes are split into several blocks, so that threads can even out their load, only if those stay this long, and this
/// many times longer than a repair.
constexpr Index long_block_rows = 8192;
constexpr Index block_rows_per_repair_row = 64;

/// From this many tiles on, one more costs a block little.
constexpr Index least_tiles_made_odd = 16;

/// A GPU with this many lanes for each block is bound by latency, and warm-up costs it less than a round.
constexpr Index spare_lanes_per_warmed_block = 4;

/// Evenly spaced blocks move a tenth faster on the GPU, which is worth running a part of one series twice if a block
/// has room for this many.
constexpr Index block_rows_per_warmed_series = 16;

/// On the CPU they need no search before the threads start, and a group's lanes end together. But that part runs as
/// scalar code.
constexpr Index block_rows_per_warmed_series_on_cpu = 256;

/// In a window of fewer blocks, rounds reach the end before a trial can find a latched state or a poisoned guess.
constexpr Index least_window_blocks = 8;

/// Half of a window's credit goes to its first round, so its overhead is then about 2%.
constexpr float credit_per_window_overhead = 100;

/// The model knows nothing of a GPU step's arithmetic, which favours many lanes, so fewer must promise a clear gain.
constexpr float min_halving_gain = 1.1F;
constexpr float min_merge_gain = 1.3F;

/// The repeats of a launch that takes this long try other ways: speculating within series that ran whole, and half the
/// blocks, which saves repairs, if the step is so light that it moves memory at this share of the model's rate. A way
/// that takes this much longer than the best is dropped at once.
constexpr double least_tuned_launch_nanoseconds = 100e3;
constexpr double light_step_bandwidth_share = 0.7;
constexpr double hopeless_slowdown = 1.5;

/// A merged round may cost this share of what its window has cost so far.
constexpr float max_merge_share = 0.6F;

/// A window has to promise this speed-up; below it, estimation errors decide.
constexpr float min_speed_up = 1.15F;

/// Rounds that each prove only one block before a trial asks whether the state has latched. A loop that forgets within
/// three blocks never pays for one.
constexpr int stalled_rounds_before_trial = 3;

/// The credit may be overdrawn by this share of the rows for a trial, which is the only way out for a guess that is
/// poison, and for the repair of a window that has mostly settled.
constexpr float overdraft_share = 0.02F;
constexpr Index max_overdrawn_stall = 8;  ///< rounds in a row that proved only one block

/// A loop with fewer rows than this many passes cost would spend much of its time on the several windows that the
/// credit allows. If it forgets within 1/150 of its rows at every sample, and lanes at least double its speed, it gets
/// one.
constexpr float passes_in_short_loop = 2000;
constexpr Index rows_per_sampled_row = 150;
constexpr Index least_sampled_input_rows = 32'768;
constexpr float least_trusted_speed_up = 2;

/// Whole series need no validation and cannot lose, so speculation within them has to promise this gain. The GPU has
/// no pilot, and loses two whole rounds to a loop that does not forget.
constexpr float min_gain_over_series = 1.25F;
constexpr float min_gain_over_series_on_gpu = 3;

/// A loop this long pays for a short serial pass that aligns all later blocks in memory.
constexpr Index least_rows_to_align = 1 << 22;

// Chunks and candidates.

/// Host data crosses the bus in chunks of up to this size, which take a millisecond: long beside a launch, and short
/// enough that two of them in pinned memory are soon allocated.
constexpr Index max_chunk_transfer_bytes = 32 << 20;

/// A back end keeps this much for the sums, marks and proposals of one chunk, at most.
constexpr Index max_chunk_scratch_bytes = 512 << 20;

/// Candidates meet a seam every 256 rows, where it costs a few percent.
constexpr int candidate_seam_shift = 8;

/// Taking a state down the tree to its seam takes about as long as this many additions.
constexpr Index values_per_choice = 16;
constexpr Index values_per_applied_map = 64;

/// With this many seams for each thread, warming up to the next one costs a block of each lane about 3%.
constexpr Index least_seams_for_unaligned_blocks = 512;

/// Blocks that begin at seams need no repair, so a GPU's threads each get this many. That evens out the load, and gains
/// 4% on a scan's first run.
constexpr int waves_between_seams = 4;

/// On the GPU they cost five more launches, in which one thread runs this many rows. And so many series are faster
/// alone.
constexpr Index least_rows_for_gpu_candidates = 4096;
constexpr Index series_that_fill_gpu = 4096;

// Estimates, from an H100 in a Xeon server.

/// Creating a CUDA context; a launch with its wait; one core's memory traffic; and host data on its way across the bus,
/// which several cores copy once there is more of it than this.
constexpr double cuda_start_nanoseconds = 300e6;
constexpr double launch_nanoseconds = 15e3;
constexpr double core_bytes_per_nanosecond = 12;
constexpr double transfer_bytes_per_nanosecond = 10;
constexpr double bulk_transfer_bytes_per_nanosecond = 22;
constexpr double bulk_transfer_bytes = 2e6;

/// A row in one GPU thread against one on a CPU core: from 3 for a chain of additions to 8 for dense arithmetic.
constexpr double gpu_thread_slowdown = 5;
constexpr int assumed_multiprocessors = 132;
constexpr int assumed_warps_per_multiprocessor = 8;

/// Beyond a few rounds the planner makes the blocks longer.
constexpr Index max_estimated_rounds = 4;

/// What `Auto` assumes of the slowest block before it has looked.
constexpr Index assumed_forgetting_rows = 2 * typical_forgetting_rows;

/// Where its estimates lie within this factor, `Auto` gives each back end a few of a call's repeats; the first of them
/// pays for fresh memory. It starts afresh after a call that takes far longer than usual, and now and then.
constexpr double close_estimates = 4;
constexpr int calls_per_try = 3;
constexpr double history_weight = 0.25;
constexpr double history_surprise = 3;
constexpr int calls_per_history = 256;

/// Calls whose sizes differ by a quarter at most share a history.
constexpr Index rows_per_unlike_row = 4;

/// A failed try may cost a whole upload, and what caused it, such as another program's memory, tends to last.
constexpr int calls_after_gpu_failure = 16;

/// Data that has stopped forgetting is slow on the GPU, so each call there is looked at again if that costs no more.
constexpr double cheap_look_share = 0.05;

/// Where much is at stake, this many places show whether the loop forgets. `Auto` gives each this share of the GPU's
/// expected gain, in each of two runs.
constexpr Index forgetting_samples = 4;
constexpr double forgetting_sample_share = 0.1;

/// Of the earlier of those runs: enough to leave the guess behind.
constexpr Index least_head_start_rows = 16;

// The probe.

/// Enough places for a p99.
constexpr Index probe_samples = 256;

/// Each gets 1/16 of the input to forget in, since a longer memory gains nothing; on a short input, up to half.
constexpr Index probe_limit_divisor = 16;
constexpr Index probe_least_limit = 4096;

/// Sampling stops after this many times the input's rows, which lets 32 samples run to the limit.
constexpr Index probe_effort = 4;
constexpr Index probe_least_effort_rows = 200'000;

/// A short loop is timed again and again for this long.
constexpr double probe_timing_nanoseconds = 2e6;

}  // namespace specwave::detail::tuning
