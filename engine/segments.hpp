// The start and end states of a chunk's series.
#pragma once

#include <specwave/engine/buffer.hpp>
#include <specwave/engine/stage.hpp>
#include <specwave/kernels/column.hpp>
#include <specwave/kernels/loop.hpp>

#include <algorithm>
#include <typeindex>
#include <vector>

namespace specwave::detail {

/// A state on the host that can be seen as a range of one value.
template <class State>
class KeptState {
 public:
  explicit KeptState(const State& state) : state_(state) {}

  const State& get() const { return state_; }
  Extent extent() const { return Extent::of(&state_, 1); }

 private:
  State state_;
};

/// A registry's is all its cells, which a std::vector<bool> would not hold as such.
template <class Cell>
class KeptState<std::vector<Cell>> {
 public:
  explicit KeptState(const std::vector<Cell>& row) : cells_(row.size()) { std::ranges::copy(row, cells_.begin()); }

  std::vector<Cell> get() const { return std::vector<Cell>(cells_.begin(), cells_.end()); }
  Extent extent() const {
    return Use{.extent = Extent::of(cells_.data(), std::ssize(cells_)), .cells = std::ssize(cells_)}.whole();
  }

 private:
  Buffer<Cell> cells_;
};

template <class State>
struct CopyStates {
  States<State> from;
  States<State> to;
  Batch batch;
  bool only_of_empty_series;

  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN void operator()(Index series) const {
    if (!only_of_empty_series || batch.begin_of(series) == batch.begin_of(series + 1))
      to.store(series, from.load(series));
  }
};

/// Segments that start from `starts` the first time, and from their own ends in later chunks, which they carry as a
/// part of this type. Without a later chunk the ends go to `ends`, if that lies anywhere.
template <class State>
ManySeries<State> carried_segments(Stage& stage, auto& processor, std::type_index part, const Extent& starts,
                                   const Extent& ends) {
  const Progress::Part carried = stage.carry(part, starts.value_bytes);
  const auto first_of = [](const Extent& a, const Extent& b) {
    return States<State>(a.place != Place::nowhere ? a : b);
  };
  const ManySeries<State> segments{stage.batch(), first_of(carried.old_values, starts), States<State>(starts),
                                   first_of(carried.new_values, ends)};
  // Kernels never meet a series without rows.
  if (segments.ends.column && (segments.batch.offsets || segments.batch.rows == 0)) {
    processor.for_each(segments.batch.count, 1,
                       CopyStates<State>{segments.starts, segments.ends, segments.batch, true});
  }
  return segments;
}

}  // namespace specwave::detail
