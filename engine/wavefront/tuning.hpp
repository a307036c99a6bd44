// Constants of the wavefront's planner. They change speed, never results.
#pragma once

#include <specwave/kernels/config.hpp>

namespace specwave::detail::tuning::wave {

/// The cost model, for a cell of a few integer operations. Only ratios matter, except to `Auto` and in waking threads.
/// On the CPU: a cell in a lane, the ends of a diagonal, and a pass of the scheduler.
constexpr float cpu_cell_nanoseconds = 0.14F;
constexpr float cpu_diagonal_nanoseconds = 20;
constexpr float cpu_pass_nanoseconds = 50'000;

/// Heavy cells may also run in strips of one vector, so that more threads fit across a band. Such a vector has no
/// others to overlap with.
constexpr int cpu_low_strip_rows = 16;
constexpr float cpu_low_cell_nanoseconds = 1.4F * cpu_cell_nanoseconds;

/// On the GPU: a step and each of its cells, for a warp that is alone and for one among 16; and a pass of the
/// scheduler, which is a dozen launches.
constexpr float gpu_step_nanoseconds = 130;
constexpr float gpu_cell_nanoseconds = 10;
constexpr float gpu_busy_step_nanoseconds = 130;
constexpr float gpu_busy_cell_nanoseconds = 20;
constexpr float gpu_pass_nanoseconds = 60'000;

/// Heavy cells wait for nothing, so two warps keep a scheduler busy.
constexpr int gpu_heavy_warps = 8;

/// But each then takes 1.4 times as long, and row blocks are bound by latency.
constexpr int gpu_heavy_warps_in_blocks = 4;

/// A call on the GPU has a few copies and launches.
constexpr double gpu_call_nanoseconds = 50'000;

/// A run of rows stays with one worker if it is under this share of a worker's load, or if its strips could hardly
/// overlap.
constexpr float whole_task_share = 0.25F;
constexpr float least_overlap = 1.3F;

/// Strips for a large batch are chosen by a sample of this many grids.
constexpr Index sampled_grids = 256;

/// Differences of an edit distance forget in one to two band widths. A checkpoint every half of that is early enough,
/// and lets a few strips overlap.
constexpr float forgetting_widths = 1.5F;
constexpr int checkpoints_per_width = 2;

/// Blocks fill and drain their own pipelines between checkpoints. A few are this much slower than the wavefront alone,
/// and a GPU that is full of them this much slower than its work, since warps that wait keep their places. Heavy
/// cells leave places free.
constexpr float block_row_cost = 1.5F;
constexpr float gpu_block_work_cost = 2.5F;

/// Speculation is tried if workers are idle that could make a grid this much faster. A batch's grids are speculated one
/// after another, and unless the recurrence says that it forgets they must promise more, since the first that fails to
/// forget has cost time for nothing.
constexpr float least_idle_gain = 1.5F;
constexpr float least_batch_gain = 2.5F;

/// A CPU's first window takes all the credit that it gets, and a grid that never forgets then loses that. So it gets
/// only this share of the rows, or if that is more, room for this many times the expected forgetting.
constexpr float cpu_first_credit_share = 0.02F;
constexpr float least_first_credit_forgettings = 16;

/// A recurrence that says it forgets may stake this share of the wavefront's time. A wide band needs that much for one
/// window.
constexpr float trusted_stake_share = 0.7F;

/// A chunk of a batch needs no more than this for its fronts and kept cells, nor a path for each of its lattices. A GPU
/// needs over a thousand grids to be busy, and the lattice of 1,000 x 1,000 letters takes 0.75 MB.
constexpr Index max_cpu_chunk_bytes = Index{256} << 20;
constexpr Index max_gpu_chunk_bytes = Index{1} << 30;

/// The plans of so many grids stay in the caches, and those of the next chunk are made while a GPU runs these.
constexpr Index max_chunk_grids = 24'000;

/// A lattice that is too large at its finest is cut into about this many tiles a side, each a grid of its own.
constexpr int coarse_tiles = 32;

}  // namespace specwave::detail::tuning::wave
