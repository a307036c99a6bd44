#include <specwave/engine/progress.hpp>

#include <specwave/engine/layout.hpp>

#include <algorithm>
#include <new>
#include <string>

namespace specwave::detail {
namespace {

[[noreturn]] void refuse_other_parts() {
  refuse("every chunk of a stream needs the same lags, sums and reductions as the first, in the same order");
}

}  // namespace

void Progress::expect(Index series, bool backward) {
  if (has_begun_ && series != series_) {
    refuse("this chunk has " + std::to_string(series) + " series, but the stream has " + std::to_string(series_));
  }
  if (has_begun_ && backward != backward_) refuse("a stream cannot change its direction");
  series_ = series;
  backward_ = backward;
}

Progress::Part Progress::part(std::size_t number, std::type_index type, Index value_bytes) {
  if (number == parts_.size()) {
    if (has_begun_) refuse_other_parts();
    if (value_bytes > 0 && series_ > max_rows / value_bytes) throw std::bad_array_new_length();
    const auto lines = ceil_div(static_cast<std::size_t>(series_ * value_bytes), sizeof(Line));
    parts_.push_back({type, value_bytes, Buffer<Line>(lines), Buffer<Line>(lines)});
  }
  Stored& stored = parts_[number];
  if (stored.type != type || stored.value_bytes != value_bytes) refuse_other_parts();
  const auto extent = [&](Buffer<Line>& values) {
    return Extent{reinterpret_cast<std::byte*>(values.data()), series_, value_bytes, value_bytes, Place::host};
  };
  return {extent(stored.old_values), extent(stored.new_values)};
}

void Progress::expect_parts(std::size_t count) const {
  if (count != parts_.size()) refuse_other_parts();
}

void Progress::commit(Index first_series, Index count) {
  for (Stored& part : parts_) {
    const Index first = first_series * part.value_bytes;
    std::copy_n(reinterpret_cast<const std::byte*>(part.new_values.data()) + first, count * part.value_bytes,
                reinterpret_cast<std::byte*>(part.old_values.data()) + first);
  }
}

}  // namespace specwave::detail
