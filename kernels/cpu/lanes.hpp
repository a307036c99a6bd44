// One value for each SIMD lane, laid out so that a plain loop over the lanes vectorises.
#pragma once

#include <specwave/kernels/column.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/transpose.hpp>
#include <specwave/kernels/fields.hpp>
#include <specwave/kernels/simd.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace specwave::detail::cpu {

/// A struct is stored as one array for each word of its leaves, in the order and at the spacing of its fields.
template <class T, int kLanes>
struct Lanes {
  alignas(lane_multiple) std::byte bytes[sizeof(T) * kLanes];

  SPECWAVE_INLINE T get(Index lane) const {
    T value;
    for_each_leaf(value, Copy<const std::byte>{bytes, static_cast<std::size_t>(lane)});
    return value;
  }

  SPECWAVE_INLINE void set(Index lane, T value) {
    for_each_leaf(value, Copy<std::byte>{bytes, static_cast<std::size_t>(lane)});
  }

 private:
  template <class Byte>
  struct Copy {
    Byte* bytes;
    std::size_t lane;

    template <class Leaf>
    SPECWAVE_FN SPECWAVE_INLINE void operator()(Leaf& leaf, std::size_t offset) const {
      if constexpr (std::is_same_v<Leaf, bool>) {  // which the vectoriser takes from memory only as a byte
        unsigned char byte = std::is_const_v<Byte> ? 0 : static_cast<unsigned char>(leaf);
        copy_word<1>(&byte, offset);
        leaf = byte != 0;
      } else if constexpr (sizeof(Leaf) == word_of<Leaf>) {
        copy_word<sizeof(Leaf)>(&leaf, offset);
      } else {
        SPECWAVE_UNROLL
        for (std::size_t at = 0; at < sizeof(Leaf); at += word_of<Leaf>) {
          copy_word<word_of<Leaf>>(reinterpret_cast<std::byte*>(&leaf) + at, offset + at);
        }
      }
    }

    template <std::size_t kBytes>
    SPECWAVE_FN SPECWAVE_INLINE void copy_word(void* word, std::size_t offset) const {
      Byte* const place = bytes + offset * kLanes + lane * kBytes;
      if constexpr (std::is_const_v<Byte>) {
        memcpy(word, place, kBytes);
      } else {
        memcpy(place, word, kBytes);
      }
    }
  };
};

template <class T, int kLanes>
  requires(std::is_arithmetic_v<T> && !std::is_same_v<T, bool>)
struct Lanes<T, kLanes> {
  T values[kLanes];

  SPECWAVE_INLINE T get(Index lane) const { return values[lane]; }
  SPECWAVE_INLINE void set(Index lane, T value) { values[lane] = value; }
};

/// Whether a T is nothing but words of one size, which shuffles can move.
template <class T>
constexpr bool is_made_of_words = is_word_size(Leaves<T>::common_size) && !has_padding<T>;

/// Sets `to` to `from` moved up by one lane, after `first`. There are as many lanes as a vector has bytes. Loading them
/// one lane off instead would wait until their stores had reached the cache.
template <class T, int kLanes>
  requires is_made_of_words<T>
SPECWAVE_INLINE void shift_lanes(const T& first, const Lanes<T, kLanes>& from, Lanes<T, kLanes>& to) {
  constexpr std::size_t word_bytes = Leaves<T>::common_size;
  constexpr std::size_t eights = kLanes / 8;
  using Vector = Simd<std::uint64_t, eights>;
  SPECWAVE_UNROLL
  for (std::size_t offset = 0; offset < sizeof(T); offset += word_bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, reinterpret_cast<const std::byte*>(&first) + offset, word_bytes);
    Vector before = Vector{} + (word << (64 - 8 * word_bytes));
    SPECWAVE_UNROLL
    for (std::size_t place = offset * kLanes; place < (offset + word_bytes) * kLanes; place += kLanes) {
      Vector own;
      std::memcpy(&own, reinterpret_cast<const std::byte*>(&from) + place, kLanes);
      Vector moved;
      // nvcc cannot pass a pack on to this.
      if constexpr (eights == 2) moved = __builtin_shufflevector(before, own, 1, 2);
      if constexpr (eights == 4) moved = __builtin_shufflevector(before, own, 3, 4, 5, 6);
      if constexpr (eights == 8) moved = __builtin_shufflevector(before, own, 7, 8, 9, 10, 11, 12, 13, 14);
      if constexpr (word_bytes < 8) moved = own << 8 * word_bytes | moved >> (64 - 8 * word_bytes);
      std::memcpy(reinterpret_cast<std::byte*>(&to) + place, &moved, kLanes);
      before = own;
    }
  }
}

/// Moves runs of T between memory and an array of Lanes: by shuffles where all leaves are words of one size.
template <class T, int kLanes>
class LaneMover {
 public:
  /// Lane l's run begins at element `l * stride` of the memory given later, unless it is aimed elsewhere.
  LaneMover(InstructionSet set, Index stride, Ahead ahead) : stride_(stride), ahead_(ahead) {
    if constexpr (by_words) transposer_ = transposer(set, word_bytes);
    for (int lane = 0; lane < kLanes; ++lane) aim(lane, lane);
  }

  SPECWAVE_INLINE void aim(int lane, Index first) { offsets_[lane] = first * stride_ * Index{sizeof(T)}; }

  void aim(const Index* firsts) {
    for (int lane = 0; lane < kLanes; ++lane) aim(lane, firsts[lane]);
  }

  /// Loads `count` values for each lane, `step` elements apart.
  SPECWAVE_INLINE void load(const void* memory, std::size_t count, Lanes<T, kLanes>* tile, Index step = 1) const {
    const auto* base = static_cast<const std::byte*>(memory);
    if (!is_transposed(step)) return gather(base, step, count, tile);
    const bool reverses = step == -1 && !is_one_word;
    transposer_.to_tile(reverses ? base - (count - 1) * sizeof(T) : base, runs(count, step),
                        reinterpret_cast<std::byte*>(tile));
    if (reverses) std::reverse(tile, tile + count);
  }

  /// The opposite. It may spoil the tile.
  SPECWAVE_INLINE void store(void* memory, std::size_t count, Lanes<T, kLanes>* tile, Index step = 1) const {
    auto* base = static_cast<std::byte*>(memory);
    if (!is_transposed(step)) return scatter(base, step, count, tile);
    if (step == -1 && !is_one_word) {
      std::reverse(tile, tile + count);
      base -= (count - 1) * sizeof(T);
    }
    transposer_.from_tile(base, runs(count, step), reinterpret_cast<const std::byte*>(tile));
  }

  /// The same for a column with this mover's stride, from each lane's own first index on.
  void load_column(const T* data, int count, Lanes<T, kLanes>* tile) const {
    load(data, static_cast<std::size_t>(count), tile, stride_);
  }
  void store_column(T* data, int count, Lanes<T, kLanes>* tile) const {
    store(data, static_cast<std::size_t>(count), tile, stride_);
  }

 private:
  static constexpr std::size_t word_bytes = Leaves<T>::common_size;
  static constexpr bool by_words = is_made_of_words<T>;

  static constexpr bool is_one_word = word_bytes == sizeof(T);

  static bool is_transposed(Index step) { return by_words && (step == 1 || step == -1); }

  Runs runs(std::size_t count, Index step) const {
    constexpr std::size_t words = by_words ? sizeof(T) / word_bytes : 0;
    return {offsets_, kLanes, count * words, ahead_, stride_ < 0 ? -1 : 1, step == -1 && is_one_word};
  }

  void gather(const void* memory, Index stride, std::size_t count, Lanes<T, kLanes>* tile) const {
    for (int lane = 0; lane < kLanes; ++lane) {
      const std::byte* run = static_cast<const std::byte*>(memory) + offsets_[lane];
      for (std::size_t i = 0; i < count; ++i)
        tile[i].set(lane, load_value<T>(run + static_cast<Index>(i * sizeof(T)) * stride));
    }
  }

  void scatter(void* memory, Index stride, std::size_t count, const Lanes<T, kLanes>* tile) const {
    for (int lane = 0; lane < kLanes; ++lane) {
      std::byte* run = static_cast<std::byte*>(memory) + offsets_[lane];
      for (std::size_t i = 0; i < count; ++i)
        store_canonical(tile[i].get(lane), run + static_cast<Index>(i * sizeof(T)) * stride);
    }
  }

  std::ptrdiff_t offsets_[kLanes];
  Transposer transposer_{};
  Index stride_;
  Ahead ahead_;
};

}  // namespace specwave::detail::cpu
