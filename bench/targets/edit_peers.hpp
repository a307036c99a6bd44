// Edit distance by edlib and WFA2.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <utility>

namespace bench {

using TextPair = std::pair<std::string_view, std::string_view>;

/// -1 if an infix is over the limit.
int edlib_distance(const TextPair& pair, bool with_path = false);
int edlib_infix_distance(const TextPair& pair, int limit);

/// Aligns the pairs with the fastest of edlib, and WFA2 without heuristics from one end or both. A few pairs, cut to a
/// tenth if they are very long, decide which.
std::function<void()> fastest_edit_peer(std::span<const TextPair> pairs, bool with_paths);

}  // namespace bench
