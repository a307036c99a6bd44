// The letters of a call's queries and targets on its processor.
#pragma once

#include <specwave/kernels/column.hpp>
#include <specwave/problems/edits/kernels.hpp>
#include <specwave/problems/edits/mode.hpp>

#include <array>
#include <optional>

namespace specwave::detail::edits {

class Sides {
 public:
  /// Throws std::invalid_argument for a letter that the matching does not know.
  Sides(Kernels& kernels, const std::array<Extent, 2>& letters, problems::Matching matching);

  TextPair texts() { return {texts_[0], texts_[1], are_sets_, kernels_.is_gpu ? packed() : Packed{}}; }

  /// They are packed when first needed, in as few planes as tell their letters apart.
  const Packed& packed();

 private:
  unsigned pack(Alphabet alphabet);

  Kernels& kernels_;
  std::array<Text, 2> texts_;
  bool are_sets_;
  std::optional<Packed> packed_;
};

}  // namespace specwave::detail::edits
