// One chunk on one processor. Each part of a solve asks it for its own share of the caller's ranges.
#pragma once

#include <specwave/engine/layout.hpp>
#include <specwave/engine/progress.hpp>
#include <specwave/kernels/column.hpp>
#include <specwave/kernels/series.hpp>
#include <specwave/kernels/workspace.hpp>

#include <cstddef>
#include <span>
#include <typeindex>

namespace specwave::detail {

/// Unless a member says otherwise, what it returns lies where kernels reach it, in the order in which they run.
class Stage {
 public:
  /// `stream` is null outside one. `split` serves a series that spans several chunks of a single call.
  Stage(Workspace& workspace, const Layout& layout, const Chunk& chunk, Progress* stream, Progress& split);

  const Layout& layout() const { return layout_; }
  const Chunk& chunk() const { return chunk_; }
  bool is_streamed() const { return is_streamed_; }

  /// The chunk's series, without the rows that each has behind it.
  const Batch& fresh_batch() const { return batch_; }
  const Batch& batch();
  Index rows_before_first_series() const;

  Extent read_rows(const Extent& all);
  Extent write_rows(const Extent& all);
  Extent read_series(const Extent& all);
  Extent write_series(const Extent& all);

  /// The rows that this chunk needs of a range that all series share, in memory order.
  Extent read_shared(const Extent& all);

  /// One host value, repeated for every series.
  Extent repeat(const Extent& one);

  /// Any host or device range, in memory order.
  Extent write(const Extent& values) { return workspace_.write(values, Workspace::Contents::other); }

  /// The next part of what series carry along. `old_values` lies nowhere in their first chunk, and both do if they
  /// have no other.
  Progress::Part carry(std::type_index type, Index value_bytes);

  /// The same, left on the host.
  Progress::Part carry_on_host(std::type_index type, Index value_bytes);

  template <class T>
  T* scratch(Index count) {
    return reinterpret_cast<T*>(workspace_.scratch(static_cast<std::size_t>(count) * sizeof(T)));
  }
  Extent scratch(Index count, Index value_bytes);

  /// Throws std::invalid_argument if earlier chunks have carried more than this one has asked for.
  void check_carried() const;

  void finish(bool is_last);

 private:
  Extent oriented(const Extent& values) const { return layout_.backward ? values.reversed() : values; }

  Workspace& workspace_;
  const Layout& layout_;
  const Chunk& chunk_;
  bool is_streamed_;
  Progress* progress_;
  bool resumes_;
  Index first_carried_;  ///< the chunk's lowest series in `progress_`
  std::size_t parts_ = 0;
  Batch batch_;
  Extent before_;  ///< on the host
};

/// Throws std::invalid_argument if the call has a shared range, but its series have come apart in earlier ones, so that
/// no one part of that range is right for all. The offsets must be on the host.
void check_series_in_step(std::span<const Use> uses, const Layout& layout, const Progress& stream);

/// Announces the rows of `uses` that the `next` chunk will read.
void prefetch_rows(Workspace& workspace, std::span<const Use> uses, const Layout& layout, const Chunk& next);

}  // namespace specwave::detail
