// What series carry from one chunk to the next, within a call or along a stream.
#pragma once

#include <specwave/engine/buffer.hpp>
#include <specwave/engine/report.hpp>
#include <specwave/kernels/column.hpp>
#include <specwave/kernels/config.hpp>

#include <cstddef>
#include <optional>
#include <typeindex>
#include <vector>

namespace specwave::detail {

/// A list of parts, such as the state or a lag's history, each with a value for every series. A chunk reads the old
/// values and writes new ones beside them, since a repair needs the old again. All of it is host memory.
class Progress {
 public:
  struct Part {
    Extent old_values;
    Extent new_values;
  };

  /// Whether a call has gone through. Later ones must have as many series, the same direction and the same parts.
  bool has_begun() const { return has_begun_; }

  /// The next three throw std::invalid_argument where a call differs from those before.
  void expect(Index series, bool backward);
  Part part(std::size_t number, std::type_index type, Index value_bytes);
  void expect_parts(std::size_t count) const;

  /// The rows that each series has behind it, in memory order; the first part holds them.
  Column<const Index> rows_done() const { return {reinterpret_cast<const Index*>(parts_[0].old_values.data())}; }

  /// Makes the new values of these series, counted in memory order, the old ones.
  void commit(Index first_series, Index count);

  void finish_call() { has_begun_ = true; }

  /// Where `Auto` ran the first rows, and so runs all.
  std::optional<Backend> backend;

 private:
  struct alignas(max_value_alignment) Line {
    std::byte bytes[max_value_alignment];
  };

  struct Stored {
    std::type_index type;
    Index value_bytes;
    Buffer<Line> old_values;
    Buffer<Line> new_values;
  };

  std::vector<Stored> parts_;
  Index series_ = 1;
  bool backward_ = false;
  bool has_begun_ = false;
};

}  // namespace specwave::detail
