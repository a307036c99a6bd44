// Moves words between memory, where each lane's lie in a run, and a tile, where the same word of all lanes does.
#pragma once

#include <specwave/kernels/cpu/instruction_set.hpp>

#include <cstddef>

namespace specwave::detail::cpu {

/// Lane counts are multiples of this.
constexpr int lane_multiple = 16;

/// Whether the lanes go on to the memory that follows their runs, and so how it is prefetched.
enum class Ahead {
  nothing,
  tiles,  ///< a whole tile at a time: the next goes to the first-level cache
  rows    ///< a row of cells at a time: with long work between them, a few rows on go to the second level
};

/// One run of `words` words for each lane, at `offsets[lane]` bytes from some base.
struct Runs {
  const std::ptrdiff_t* offsets;
  int lanes;
  std::size_t words;
  Ahead ahead;
  std::ptrdiff_t direction;  ///< 1 if that memory lies above the runs, -1 if below
  bool is_mirrored;          ///< each run ends at its offset, with the word that comes first in the tile
};

/// Both directions for one word size and instruction set. Word w of lane l is word `w * lanes + l` of the tile.
struct Transposer {
  void (*to_tile)(const std::byte* base, const Runs& runs, std::byte* tile);
  void (*from_tile)(std::byte* base, const Runs& runs, const std::byte* tile);
};

constexpr bool is_word_size(std::size_t bytes) { return bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8; }

Transposer transposer(InstructionSet set, std::size_t word_bytes);

}  // namespace specwave::detail::cpu
