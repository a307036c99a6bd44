// Evenly spaced values in memory: with their type for kernels, and without it for code that only checks or moves them.
#pragma once

#include <specwave/kernels/config.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace specwave::detail {

/// A negative stride walks backward, and a stride of 0 repeats one value.
template <class T>
struct Column {
  T* data = nullptr;
  Index stride = 1;

  SPECWAVE_FN T& operator[](Index i) const { return data[i * stride]; }
  SPECWAVE_FN explicit operator bool() const { return data != nullptr; }
};

enum class Place { nowhere, host, device };

struct Extent {
  std::byte* first = nullptr;
  Index count = 0;
  Index value_bytes = 0;
  Index stride_bytes = 0;
  Place place = Place::nowhere;

  template <class T>
  static Extent of(T* values, Index count, Place place = Place::host) {
    return {static_cast<std::byte*>(const_cast<void*>(static_cast<const void*>(values))), count, sizeof(T), sizeof(T),
            place};
  }

  bool operator==(const Extent&) const = default;
  bool is_dense() const { return stride_bytes == value_bytes; }
  Index bytes() const { return count * value_bytes; }

  Extent slice(Index from, Index values) const {
    return {values == 0 ? first : first + from * stride_bytes, values, value_bytes, stride_bytes, place};
  }

  Extent reversed() const {
    return {slice(count - 1, std::min(count, Index{1})).first, count, value_bytes, -stride_bytes, place};
  }

  /// The same values, packed at `memory` on the device.
  Extent packed_at(std::byte* memory) const { return {memory, count, value_bytes, value_bytes, Place::device}; }

  /// Where a value is several T, the column holds the first of each.
  template <class T>
  Column<T> column() const {
    return {reinterpret_cast<T*>(first), stride_bytes / Index{sizeof(T)}};
  }
};

/// One state for each series or group.
template <class State>
struct States {
  Column<State> column;

  States() = default;
  explicit States(const Extent& extent) : column(extent.column<State>()) {}

  SPECWAVE_FN State load(Index i) const { return column[i]; }
  SPECWAVE_FN void store(Index i, const State& state) const { column[i] = state; }
};

/// The same for rows whose width is known only at run time.
template <class Cell>
struct States<std::vector<Cell>> {
  Column<Cell> column;
  std::size_t width = 0;

  States() = default;
  explicit States(const Extent& extent)
      : column(extent.column<Cell>()), width(static_cast<std::size_t>(extent.value_bytes) / sizeof(Cell)) {}

  std::vector<Cell> load(Index i) const { return std::vector<Cell>(&column[i], &column[i] + width); }
  void store(Index i, const std::vector<Cell>& row) const { std::ranges::copy(row, &column[i]); }
};

}  // namespace specwave::detail
