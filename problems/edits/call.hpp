// What edit distance and search have in common around their work: the back end, windows of a long target, the report.
#pragma once

#include <specwave/engine/report.hpp>
#include <specwave/problems/edits/sequences.hpp>
#include <specwave/problems/edits/solver.hpp>

#include <functional>

namespace specwave::detail::edits {

Strings strings_of(const wave::Side& side);

/// Windows of a target, so that any infix of up to `most` edits from a query lies in the window that holds its end.
Strings windows_of(Index letters, const Strings& queries, Index most, const Kernels& kernels);

/// Throws std::invalid_argument for a negative limit.
Index checked_limit(std::optional<Index> limit);

/// Calls `work` on the back end, or once more if `Auto` falls back on the CPU. `pairs` is what it will measure.
void run_on(problems::AnyBackend backend, const PairList& pairs, const std::array<Extent, 2>& letters, Report& report,
            const std::function<void(Kernels&)>& work);

}  // namespace specwave::detail::edits
