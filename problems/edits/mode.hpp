// How much of the target a query is compared with, and which letters match.
#pragma once

namespace specwave::problems {

enum class Mode {
  global,  ///< all of it
  prefix,  ///< the best of its beginnings
  infix    ///< the best of its parts
};

enum class Matching {
  exact,
  iupac  ///< nucleotide codes of either case, which match if they may stand for the same base
};

}  // namespace specwave::problems
