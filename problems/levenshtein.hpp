// Exact edit distance with unit costs, bit-parallel. It is compiled into specwave::problems, so its callers need no
// nvcc.
#pragma once

#include <specwave/problems/edits/matches.hpp>
#include <specwave/problems/edits/mode.hpp>
#include <specwave/problems/edits/sequences.hpp>

#include <optional>

namespace specwave::problems {

struct LevenshteinOptions {
  Mode mode = Mode::global;
  std::optional<Index> max_distance = std::nullopt;  ///< a pair that is further apart takes less time, and gets none
  Detail detail = Detail::distance;
  bool all_ends = false;
  Matching matching = Matching::exact;
};

/// The fewest substitutions, insertions and deletions that turn each query into its target, or into a prefix or an
/// infix of that. Letters are bytes or code points, in host or device memory. Memory is linear in the input, with paths
/// too.
///
///   levenshtein(Cpu{}, against("kitten"sv, "sitting"sv), {.detail = Detail::path}).cigar(0);  // "1X3=1X1=1D"
Matches levenshtein(AnyBackend backend, const Pairs& pairs, const LevenshteinOptions& options = {});

}  // namespace specwave::problems
