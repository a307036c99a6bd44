// The peer for alignments: Debian's parasail, with specwave's default Scoring.
#pragma once

#include <specwave/problems/alignment.hpp>

#include <functional>
#include <span>

namespace bench {

/// Aligns all pairs of `letters` letters by the fastest of parasail's vector functions that gets the first few right.
std::function<void()> fastest_parasail(std::span<const char> a, std::span<const char> b, specwave::Index letters,
                                       specwave::problems::Ends ends, bool with_paths);

}  // namespace bench
