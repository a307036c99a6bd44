// A second opinion on alignments, where the build has found parasail.
#pragma once

#include <specwave/problems/alignment.hpp>

#include <span>
#include <string>
#include <vector>

namespace test {

extern const bool has_parasail;

/// With the default Scoring.
int parasail_score(std::span<const char> query, std::span<const char> target, specwave::problems::Ends ends);

std::vector<std::string> read_fasta(const std::string& path);

}  // namespace test
