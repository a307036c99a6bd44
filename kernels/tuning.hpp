// Constants that shape the kernels. They change speed, never results.
#pragma once

#include <specwave/kernels/config.hpp>

#include <cstddef>

namespace specwave::detail::tuning {

/// Checkpoints start 1/256 of the way into a long block: the shortest repair then costs 0.4% of it, and a record holds
/// 15 checkpoints at most.
constexpr Index max_checkpoint_units = 256;

/// Records are scratch memory that the caller did not ask for, so very short hand-set blocks run in several windows.
constexpr std::size_t max_ledger_bytes = std::size_t{256} << 20;

/// Wider rows no longer fit in a GPU thread's registers, so unrolling them would only cost compile time.
constexpr int max_unrolled_columns = 64;

/// So many empty series are stepped over in less time than a search takes.
constexpr Index max_skipped_series = 12;

/// With lengths that vary at random, each aim at a row's series leaves about the root of the last one's error.
constexpr int aims_at_series = 3;
constexpr Index series_beside_aim = 16;

/// Unequal series that are shorter than this on average restart by a choice at every row, if their state is small.
constexpr Index max_restarted_rows = 2048;
constexpr std::size_t max_restarted_state_bytes = 32;

namespace cpu {

/// One 512-bit vector of floats. Each lane is a read and a write stream, and 32 lanes were a third slower on long
/// inputs; they also cut a 1440-row grid into blocks far shorter than it takes to forget.
constexpr int lanes = 16;

/// For values under four bytes, and where each operation waits for the last, as in a fold or between columns that pass
/// through memory: a second vector then comes for nothing.
constexpr int more_lanes = 32;

/// clang flattens a column's short loop over 16 lanes before it can vectorise it.
#ifdef __clang__
constexpr bool grids_need_more_lanes = true;
#else
constexpr bool grids_need_more_lanes = false;
#endif

/// Columns of a fold that advance together: with two vectors each, they keep both multiply-add units busy.
constexpr int fold_batch_columns = 4;

/// A grid's kernel moves each row on its own. Rows up to this size move faster in tiles, as any step's outputs do.
constexpr std::size_t max_row_bytes_as_step = 24;

/// A larger state, input or output spends more time moving between lanes and registers than the lanes save.
constexpr std::size_t max_lane_value_bytes = 128;

/// What one lane reads or writes at a time, and how far ahead its memory is requested. Four cache lines keep this tile
/// and the next in the first-level cache; 1 KiB was half as fast, and streaming stores were no faster.
constexpr std::size_t tile_bytes = 256;

/// Four rows of 32 floats cover the latency of main memory.
constexpr std::size_t row_prefetch_bytes = 512;

/// The marks of short series take a bit for each row, which the caller did not ask for.
constexpr Index max_marked_rows = Index{8} * max_ledger_bytes;

/// They are made a page at a time, which stays in the first-level cache and takes about a microsecond.
constexpr std::size_t marked_page_rows = 16'384;
constexpr Index least_marked_pages_per_thread = 25;

/// Marks are read for this many tiles at a time, which with one word more make four squares of 16 words to transpose.
constexpr int marked_tiles = 31;

/// Their offsets are requested so many ahead that they arrive in time.
constexpr Index prefetched_offsets = 256;

/// Checkpoints cost about as much as three rows of a 32-column grid, so they are at least this far apart.
constexpr Index min_checkpoint_rows = 16;

/// Waking a sleeping worker and waiting for it takes about 20 us, so each must be given more than that.
constexpr double min_nanoseconds_per_thread = 25'000;

/// A thread's stack and its own heap in glibc.
constexpr std::size_t address_bytes_per_thread = 72 << 20;

/// Sorting out a pass takes about this long for each group of lanes, and for waking the workers.
constexpr double pass_nanoseconds = 400;
constexpr double threaded_pass_nanoseconds = 20'000;

/// A pass tells the time of a row only if it takes this much longer than sorting it out does.
constexpr double least_serial_timing_nanoseconds = 10 * pass_nanoseconds;
constexpr float least_passes_in_wave_timing = 4;

/// Several blocks for each lane let fast threads take work from slow ones.
constexpr Index max_waves = 8;

/// A pass that takes longer than this many times its estimate has met something that the serial loop would have met
/// too, or that will not come again: fresh pages, new threads, a lost core. It is not held against speculation.
constexpr float max_surprise = 3;

/// What each timing of a few rows aims at: under half of it is too near the clock's own 25 ns.
constexpr double timing_nanoseconds = 400;

/// The first timing takes this many rows, or this share of the loop if that is less.
constexpr Index first_timed_rows = 4;
constexpr Index rows_per_timed_row = 512;

/// One bad timing would rule the lanes out, so there are several, within this share of the loop's time.
constexpr double lane_timing_share = 0.03;
constexpr int lane_timing_attempts = 3;
constexpr double negligible_tiles = 2;  ///< where an attempt can afford this many, it takes a whole one

/// Two passes and their timing take about 2 us, so a quicker loop than this just runs.
constexpr double min_loop_nanoseconds = 5000;

/// A serial run this long times its two scalar codes on this share of its rows. The portable one may be ten times
/// slower, where it has no `fma`, and is taken only for a clear gain. It chooses again after each piece, so one bad
/// timing costs little.
constexpr Index most_rows_per_compared_piece = 1 << 18;
constexpr Index least_rows_to_compare_codes = 1 << 16;
constexpr Index rows_per_compared_row = 256;
constexpr double min_portable_gain = 1.2;

/// Small jobs around a solve take about a nanosecond for each value, and a thread is woken for no fewer than these.
constexpr Index least_values_per_thread = 25'000;

/// A thread takes so many items at a time that sixteen do not wait at the counter.
constexpr double item_run_nanoseconds = 10'000;

}  // namespace cpu

namespace gpu {

/// One warp for each of a multiprocessor's four schedulers.
constexpr int warps_per_thread_block = 4;

/// Four warps for each scheduler hide the latency of arithmetic; more would only mean more blocks to repair.
constexpr int max_warps_per_multiprocessor = 16;

/// What one thread reads or writes at a time. Shorter runs waste memory bandwidth. Twice as much moves memory no
/// faster, and leaves room for only half the warps that a step with much arithmetic needs.
constexpr std::size_t tile_bytes = 256;
constexpr std::size_t least_value_bytes = 4;  ///< smaller values get no more rows

/// With more than this for each warp, a multiprocessor holds no more than two thread blocks.
constexpr std::size_t shared_bytes_for_three_blocks = 18 << 10;

/// With many columns, tiles shrink until a multiprocessor has room for four warps. Every GPU has room for one.
constexpr std::size_t max_shared_bytes_per_warp = 55 << 10;

/// Runs that are not evenly spaced move in batches of this many instructions, whose waits overlap.
constexpr int irregular_moves_in_flight = 4;

/// Rows of floats that fill a tile. Writes that begin inside a 32-byte sector take half as long again.
constexpr Index aligned_rows = 64;

/// Enough for 16 rows of series that have about ten.
constexpr int upcoming_series = 6;

/// The same for the 64 rows of a tile, where their ends are marked.
constexpr int marked_series = 12;

/// A larger parameter of a series stays in memory, and leaves the registers to the state.
constexpr std::size_t max_held_bytes = 128;

/// A wide output gets larger tiles, so that four rows of a 32-column grid can overlap in one thread. So does its input:
/// each read turns the memory bus round, and with reads of 64 bytes such a grid took 12% longer.
constexpr std::size_t wide_value_bytes = 64;
constexpr std::size_t wide_tile_bytes = 512;

/// Rows of one thread that are compiled as one piece. Scalar steps need enough to hide a load from shared memory. In a
/// row of cells, the next row's first columns overlap this row's last, until the state outgrows the registers.
constexpr int unrolled_scalar_rows = 16;
constexpr int unrolled_rows = 4;
constexpr std::size_t max_unrolled_state_bytes = 256;

/// A checkpoint is a trip to memory, which takes as long as several rows of a thread, or about one of a warp.
constexpr Index min_checkpoint_rows = 16;
constexpr Index warp_checkpoint_rows = 8;

/// Columns of a fold that a warp finishes for each wait for a shuffle. A dense row of 32 takes 810 ns with 1, 510 ns
/// with 4 and 450 ns with 8; beyond that the repeated terms cost more than the waits.
constexpr int fold_batch_columns = 8;

/// The registers that a lane can spare for its column's functor: two weights for each of 32 columns, and some more.
constexpr std::size_t max_copied_fold_bytes = 400;

/// A kernel may declare 48 KiB of shared memory, which holds the functors of a grid that runs by warps. Each
/// of its lanes holds the whole row, so cells must be small too.
constexpr std::size_t max_fold_group_bytes = 40 << 10;
constexpr std::size_t max_fold_cell_bytes = 16;

/// With more rows than this, a thread for each block fills the device and needs far fewer instructions than a warp.
/// That holds only while the functors fit the constant cache: 2^18 dense rows take 3.3 ms by threads, 0.26 ms by warps.
constexpr Index max_rows_by_warp = 1 << 17;
constexpr std::size_t constant_cache_bytes = 2 << 10;

/// A kernel's arguments may take 32 KiB in all.
constexpr std::size_t max_argument_bytes = 30 << 10;

/// A host range up to this size crosses inside the launch, through pinned memory; a separate copy takes 8 us to start.
/// The stage has room for one such range, a loop and some small change.
constexpr std::size_t max_staged_bytes = std::size_t{1} << 20;
constexpr std::size_t stage_bytes = max_staged_bytes + max_staged_bytes / 4;

/// Copying this much takes one core about as long as waking another.
constexpr Index least_bytes_per_copying_thread = 256 << 10;

/// The bus reads 12 GB/s from the cores' caches, and 53 GB/s from main memory. From this size on that matters.
constexpr Index least_uncached_bytes = 512 << 10;

/// Eight neighbours cover a sector of floats, and each has eight loads in flight.
constexpr int threads_per_group = 8;

/// Small kernels loop over their items with this many thread blocks, which fills a multiprocessor twice.
constexpr int job_blocks_per_multiprocessor = 32;

/// Fewer threads take the items of a job that would need more scratch memory than this for each multiprocessor.
constexpr Index max_item_scratch_bytes = 8 << 20;

/// A long copy passes through two pinned buffers of this size, one of which the host fills while the other crosses.
constexpr std::size_t copied_piece_bytes = 32 << 20;

/// Up to this size the runtime's own way to pageable memory is as fast.
constexpr std::size_t max_pageable_copy_bytes = 64 << 10;

/// Watching for a launch's own word that it is done beats the runtime's notice of its end by a few microseconds, which
/// matters for this long.
constexpr double watching_nanoseconds = 2e6;

/// The cost model. A pass is a barrier and a few trips to memory. A row takes a few dependent instructions for each
/// word of its state, and a little longer when it shares a warp or a scheduler.
constexpr float pass_nanoseconds = 4000;
constexpr float row_nanoseconds = 8;
constexpr float state_byte_nanoseconds = 1.75F;
constexpr float fold_column_nanoseconds = 13;
constexpr float least_row_cost = 1.25F;
constexpr float series_row_cost = 2;  ///< a warp that is alone with 32 series also waits for its own tiles
constexpr float warps_without_contention = 4;

/// Memory traffic of one multiprocessor when all of them run: 3 TB/s over 132.
constexpr float bytes_per_nanosecond = 20;

}  // namespace gpu
}  // namespace specwave::detail::tuning
