// A stretch of a query, one of a target, and the edits between them.
#pragma once

#include <specwave/kernels/config.hpp>

#include <cstdint>

namespace specwave::detail::edits {

/// A path is its edits, as many as the distance; all between them matches.
class Edit {
 public:
  /// An insertion is a letter that only the query has, and a deletion one that only the target has.
  enum class Kind { substitution, insertion, deletion };

  Edit() = default;
  SPECWAVE_FN Edit(Kind kind, int row)
      : bits_(static_cast<std::uint32_t>(row) << 2 | static_cast<std::uint32_t>(kind)) {}

  Kind kind() const { return static_cast<Kind>(bits_ & 3); }

  /// The letters of the query before it.
  int row() const { return static_cast<int>(bits_ >> 2); }

 private:
  std::uint32_t bits_;
};

struct Part {
  Index query = 0;  ///< places among all letters of a side
  Index target = 0;
  int rows = 0;
  int columns = 0;
  int distance = 0;
  int first_row = 0;  ///< in its query
  Index first_edit = 0;
};

}  // namespace specwave::detail::edits
