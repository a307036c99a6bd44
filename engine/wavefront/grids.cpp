#include <specwave/engine/wavefront/grids.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

namespace specwave::detail::wave {

using std::to_string;

Side::Side(const Extent& sequence, bool is_shared)
    : values_(sequence), layout_{.rows = sequence.count, .longest = sequence.count}, is_shared_(is_shared) {
  check();
}

void Side::check() const {
  if (layout_.backward) refuse("a wavefront cannot run backward");
  if (longest() > max_side) refuse("a grid's side may have 10^9 values, got " + to_string(longest()));
  check_memory(std::array{Use{values_, Use::Per::anything, "side of a grid"}});
}

GridList::GridList(Side rows, Side columns, std::optional<Band> band)
    : rows_(std::move(rows)), columns_(std::move(columns)), band_(band) {
  if (rows_.is_batch() != columns_.is_batch() && !rows_.is_shared() && !columns_.is_shared())
    refuse("only one side is a batch; for all of its series against one sequence, pass that as shared(sequence)");
  if (rows_.is_batch() && columns_.is_batch() && rows_.count() != columns_.count()) {
    refuse("the rows' batch has " + to_string(rows_.count()) + " series, but the columns' has " +
           to_string(columns_.count()));
  }
  if (band && std::min(band->below, band->above) < 0)
    refuse("a band cannot be negative, got " + to_string(band->below) + " below and " + to_string(band->above) +
           " above");
}

void GridList::pick(std::span<const Index> grids) {
  std::vector<Index> numbers;
  numbers.reserve(grids.size());
  for (Index before = -1; const Index grid : grids) {
    if (grid < 0 || grid >= count())
      refuse("a batch of " + to_string(count()) + " grids has no grid " + to_string(grid));
    if (grid <= before)
      refuse("the numbers of grids must ascend, got " + to_string(grid) + " after " + to_string(before));
    numbers.push_back(number(before = grid));
  }
  picked_ = std::move(numbers);
}

Region GridList::region(Index grid) const {
  const Index series = number(grid);
  const Index rows = rows_.end(series) - rows_.begin(series);
  const Index columns = columns_.end(series) - columns_.begin(series);
  Region region{.bottom = static_cast<int>(rows), .right = static_cast<int>(columns)};
  // A side of the band that cuts nothing off is none.
  if (band_ && band_->below < std::min(rows, columns))
    region.low = static_cast<int>(std::min(columns - rows, Index{0}) - band_->below);
  if (band_ && band_->above < std::min(rows, columns))
    region.high = static_cast<int>(std::max(columns - rows, Index{0}) + band_->above);
  return region;
}

}  // namespace specwave::detail::wave
