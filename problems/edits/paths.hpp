// From distances and ends to beginnings and paths.
#pragma once

#include <specwave/engine/buffer.hpp>
#include <specwave/problems/edits/part.hpp>
#include <specwave/problems/edits/solver.hpp>

#include <functional>
#include <span>

namespace specwave::detail::edits {

/// Each part's target runs to an end at which its query has that distance as an infix. Moves its beginning on to the
/// first that gives the distance. Parts that are over the limit stay as they are, here and below.
void find_beginnings(Solver& solver, std::span<Part> parts);

/// Returns the edits of all parts, whose distances are global, and says in each where its own begin.
Buffer<Edit> trace(Solver& solver, std::span<Part> parts);

/// Calls `visit(part's number, columns, distance)`, in order, for each end of a part's target at which its query is
/// within the part's distance. There must be one.
void for_each_end(Solver& solver, std::span<const Part> parts, Mode mode,
                  const std::function<void(std::size_t, int, int)>& visit);

}  // namespace specwave::detail::edits
