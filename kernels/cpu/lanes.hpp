// One value for each SIMD lane, laid out so that a plain loop over the lanes vectorises.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/transpose.hpp>
#include <specwave/kernels/fields.hpp>
#include <specwave/kernels/loop.hpp>

#include <cstddef>
#include <cstring>
#include <type_traits>

namespace specwave::detail::cpu {

/// A struct is stored as one array for each word of its leaves, in the order and at the spacing of its fields.
template <class T, int kLanes>
struct Lanes {
  alignas(lane_multiple) std::byte bytes[sizeof(T) * kLanes];

  SPECWAVE_INLINE T get(int lane) const {
    T value;
    for_each_leaf(value, Copy<const std::byte>{bytes, static_cast<std::size_t>(lane)});
    return value;
  }

  SPECWAVE_INLINE void set(int lane, T value) {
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

  SPECWAVE_INLINE T get(int lane) const { return values[lane]; }
  SPECWAVE_INLINE void set(int lane, T value) { values[lane] = value; }
};

/// Moves runs of T between memory and an array of Lanes: by shuffles where all leaves are words of one size.
template <class T, int kLanes>
class LaneMover {
 public:
  /// Lane l's run begins at element `firsts[l] * stride` of the memory given later.
  LaneMover(InstructionSet set, const Index* firsts, std::size_t stride, Ahead ahead) : ahead_(ahead) {
    if constexpr (by_words) transposer_ = transposer(set, word_bytes);
    for (int lane = 0; lane < kLanes; ++lane) offsets_[lane] = firsts[lane] * static_cast<Index>(stride * sizeof(T));
  }

  SPECWAVE_INLINE void load(const void* memory, std::size_t count, Lanes<T, kLanes>* tile) const {
    const auto* base = static_cast<const std::byte*>(memory);
    if constexpr (by_words) {
      transposer_.to_tile(base, runs(count), reinterpret_cast<std::byte*>(tile));
    } else {
      for (int lane = 0; lane < kLanes; ++lane) {
        for (std::size_t i = 0; i < count; ++i) tile[i].set(lane, load_value<T>(base + offsets_[lane] + i * sizeof(T)));
      }
    }
  }

  SPECWAVE_INLINE void store(void* memory, std::size_t count, const Lanes<T, kLanes>* tile) const {
    auto* base = static_cast<std::byte*>(memory);
    if constexpr (by_words) {
      transposer_.from_tile(base, runs(count), reinterpret_cast<const std::byte*>(tile));
    } else {
      for (int lane = 0; lane < kLanes; ++lane) {
        for (std::size_t i = 0; i < count; ++i)
          store_canonical(tile[i].get(lane), base + offsets_[lane] + i * sizeof(T));
      }
    }
  }

 private:
  static constexpr std::size_t word_bytes = Leaves<T>::common_size;
  static constexpr bool by_words = is_word_size(word_bytes) && !has_padding<T>;

  Runs runs(std::size_t count) const { return {offsets_, kLanes, count * sizeof(T) / word_bytes, ahead_}; }

  std::ptrdiff_t offsets_[kLanes];
  Transposer transposer_{};
  Ahead ahead_;
};

/// Brings the same rows of every lane's block from a source into a tile.
template <class Source, int kLanes>
class LaneReader {
 public:
  using Input = typename Source::Value;

  LaneReader(InstructionSet set, const Source& source, const Index* first_rows)
      : source_(source), first_rows_(first_rows), mover_(set, first_rows, 1, Ahead::tiles) {}

  SPECWAVE_INLINE void read(Index row, int rows, Lanes<Input, kLanes>* tile) const {
    if constexpr (reads_array<Source>) {
      mover_.load(source_.data + row, static_cast<std::size_t>(rows), tile);
    } else {
      for (int i = 0; i < rows; ++i) {
        for (int lane = 0; lane < kLanes; ++lane) tile[i].set(lane, source_[first_rows_[lane] + row + i]);
      }
    }
  }

 private:
  Source source_;
  const Index* first_rows_;
  LaneMover<Input, kLanes> mover_;
};

}  // namespace specwave::detail::cpu
