// Speculation on top of the wavefront: the scheduler's blocks are runs of a pane's rows, and their state is a front.
#pragma once

#include <specwave/engine/options.hpp>
#include <specwave/engine/report.hpp>
#include <specwave/engine/wavefront/kernels.hpp>
#include <specwave/engine/wavefront/machine.hpp>

#include <span>

namespace specwave::detail::wave {

/// Computes one of the panes under the Scheduler, and adds to the report. If it returns false the pane is still to be
/// done, by the wavefront alone: no window was affordable, or one failed while other panes were waiting.
bool run_in_row_blocks(Kernels& kernels, const Machine& machine, Work work, std::span<const Pane> panes, int pane,
                       Options options, Report& report);

}  // namespace specwave::detail::wave
