// What a caller may fix about the schedule.
#pragma once

#include <specwave/kernels/config.hpp>

#include <optional>

namespace specwave {

/// Options change speed, never results. What is left unset, the engine chooses.
struct Options {
  /// Rows in a block, at least 1.
  std::optional<Index> block_rows = std::nullopt;

  /// Rows before its own that a speculated block runs first, to forget its guess.
  std::optional<Index> warm_up_rows = std::nullopt;

  /// Repairs until every block is proven, whatever that costs. For measuring a loop: with `block_rows` the schedule
  /// then owes nothing to timing. A loop that never forgets takes one round for each block.
  bool always_speculate = false;

  /// The most rows that are worked on at once, which bounds the scratch memory and what the device holds of host data.
  std::optional<Index> chunk_rows = std::nullopt;
};

namespace detail {

/// Whether the caller has taken the schedule out of the planner's hands.
SPECWAVE_FN inline bool is_hand_set(const Options& options) { return options.block_rows || options.always_speculate; }

/// The options, with no length beyond `rows`. Throws std::invalid_argument, naming the option, unless all make sense.
Options checked_options(Options options, Index rows);

/// The blocks that `rows` rows make, if the caller has fixed their length.
inline std::optional<Index> hand_set_blocks(const Options& options, Index rows) {
  if (!options.block_rows) return std::nullopt;
  return (rows - 1) / *options.block_rows + 1;
}

}  // namespace detail
}  // namespace specwave
