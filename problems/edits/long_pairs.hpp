// Tasks that are too long for a lane, as wavefronts of tiles.
#pragma once

#include <specwave/problems/edits/solver.hpp>
#include <specwave/problems/edits/task.hpp>

#include <span>

namespace specwave::detail::edits {

bool suits_wavefront(const Kernels& kernels, const Task& task, Mode mode);

/// Does what Solver::run_in_lanes does. A narrow band gives a bound on the distance, and that bound the exact band.
void run_long_pairs(Solver& solver, std::span<const Task> tasks, Mode mode, Want want, std::span<Outcome> outcomes,
                    std::span<Deltas> kept);

}  // namespace specwave::detail::edits
