// How far the path of a long pair strays from its diagonals, by a few samples.
#pragma once

#include <specwave/problems/edits/solver.hpp>

namespace specwave::detail::edits {

struct FirstTry {
  int limit;
  bool holds_path = false;  ///< by the samples, and so gives a tight bound however high that is
};

/// For a global task, a band that leaves `margin` around the samples that were found. One that loses the path at a long
/// gap gives no useful bound, and is slow to forget.
FirstTry try_around_path(Solver& solver, const Task& task, int margin);

}  // namespace specwave::detail::edits
