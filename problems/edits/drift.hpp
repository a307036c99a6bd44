// How far the path of a long pair strays from its diagonals, by a few samples.
#pragma once

#include <specwave/problems/edits/solver.hpp>

namespace specwave::detail::edits {

/// A limit for a global task's first try, whose band leaves `margin` around the samples that were found. A band that
/// loses the path at a long gap gives no useful bound, and is slow to forget.
int limit_around_path(Solver& solver, const Task& task, int margin);

}  // namespace specwave::detail::edits
