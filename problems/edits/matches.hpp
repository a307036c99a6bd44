// What edit distance and search return.
#pragma once

#include <specwave/engine/buffer.hpp>
#include <specwave/engine/report.hpp>
#include <specwave/problems/edits/part.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace specwave {
namespace detail::edits {

/// Only the distances are always there.
struct Findings {
  Buffer<int> distances{};
  Buffer<Part> parts{};  ///< with `target` counted in its own sequence
  std::optional<Buffer<Edit>> edits{};
  std::vector<Index> all_ends{};
  std::vector<std::size_t> first_ends{};  ///< of each match, and then their count
};

}  // namespace detail::edits

namespace problems {

/// How much is found out. Each includes those before it.
enum class Detail { distance, places, path };

/// A match for each pair, or for each hit. Asking for more than was found out, or for anything but the distance of a
/// pair that has none, throws std::invalid_argument.
class Matches {
 public:
  Matches() = default;
  Matches(detail::edits::Findings found, Report given) : report(std::move(given)), found_(std::move(found)) {}

  std::size_t size() const { return found_.distances.size(); }

  /// None if it is over the limit.
  std::optional<int> distance(std::size_t i) const {
    return found_.distances[i] < 0 ? std::nullopt : std::optional(found_.distances[i]);
  }

  /// The query matches the target's letters [begin, end). Of a pair's best ends that is the first, and of the
  /// beginnings that reach it, the first.
  Index begin(std::size_t i) const { return part(i).target; }
  Index end(std::size_t i) const { return part(i).target + part(i).columns; }

  /// All of a pair's best ends, in order.
  std::span<const Index> all_ends(std::size_t i) const;

  /// The path, as in SAM: = and X for letters that match and do not, I for one that only the query has, and D for one
  /// that only the target has. It is the same on every back end.
  std::string cigar(std::size_t i) const;

  Report report;

 private:
  const detail::edits::Part& part(std::size_t i) const;

  detail::edits::Findings found_;
};

}  // namespace problems
}  // namespace specwave
