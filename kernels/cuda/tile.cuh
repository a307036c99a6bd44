// A few rows of each of a warp's 32 blocks, in shared memory. The blocks lie far apart, so the warp moves one block's
// rows at a time, which coalesces, and each thread then works on its own.
#pragma once

#include <specwave/kernels/column.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cuda/warp.cuh>
#include <specwave/kernels/tuning.hpp>

#include <cuda_pipeline_primitives.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace specwave::detail::gpu {

using Piece = uint4;  ///< the widest load or store

/// From one thread's run to the next: an odd number of pieces, so that threads reading their own use different banks.
constexpr std::size_t tile_pitch(std::size_t run_bytes) { return (ceil_div(run_bytes, sizeof(Piece)) | 1) * sizeof(Piece); }

template <class T, int kRows>
class Tile {
 public:
  __device__ explicit Tile(std::byte* shared) : shared_(shared) {}

  /// This thread's rows.
  __device__ T* own() const {
    return static_cast<T*>(__builtin_assume_aligned(shared_ + this_lane() * pitch, sizeof(Piece)));
  }

  /// Starts to load `rows` values from `column[first]` on for each thread; the caller commits the pipeline and waits.
  /// It is fastest where the threads' `first` lie `spacing` apart.
  __device__ SPECWAVE_INLINE void load_async(Column<const T> column, Index first, Index spacing, int rows) const {
    move(column, first, spacing, rows, []<class Unit>(bool moves, const Unit* global, Unit* shared) {
      if constexpr (sizeof(Unit) >= 4) {
        if (moves) __pipeline_memcpy_async(shared, global, sizeof(Unit));
      } else {
        if (moves) *shared = *global;
      }
    });
  }

  __device__ SPECWAVE_INLINE void store(Column<T> column, Index first, Index spacing, int rows) const {
    move(column, first, spacing, rows, []<class Unit>(bool moves, Unit* global, const Unit* shared) {
      if (moves) *global = *shared;
    });
  }

 private:
  static constexpr std::size_t run_bytes = kRows * sizeof(T);
  static constexpr std::size_t pitch = tile_pitch(run_bytes);

  template <class Element, class Unit>
  using Like = std::conditional_t<std::is_const_v<Element>, const Unit, Unit>;

  template <class Element, class Copy>
  __device__ SPECWAVE_INLINE void move(Column<Element> column, Index first, Index spacing, int rows, const Copy& copy) const {
    unsigned waiting = lanes_where(rows > 0);
    if (waiting != 0 && column.stride == 1) waiting &= ~move_regular(column.data, first, spacing, rows, waiting, copy);
    if (waiting != 0) move_any(column, first, rows, waiting, copy);
  }

  /// Runs that are equally long, aligned and evenly spaced go in pieces, a few runs at a time. Returns their lanes.
  template <class Element, class Copy>
  __device__ SPECWAVE_INLINE unsigned move_regular(Element* array, Index first, Index spacing, int rows, unsigned moving,
                                                   const Copy& copy) const {
    constexpr int lanes_per_run = std::bit_ceil(unsigned{ceil_div(run_bytes, sizeof(Piece))});
    constexpr int runs_at_once = warp_size / lanes_per_run;
    const int lane = this_lane();
    const int leader = __ffs(static_cast<int>(moving)) - 1;
    const int usual_rows = value_in_lane(rows, leader);
    const int usual_bytes = usual_rows * static_cast<int>(sizeof(T));
    const Index origin = value_in_lane(first - lane * spacing, leader);
    const bool aligned = (reinterpret_cast<std::uintptr_t>(array + first) | usual_bytes) % sizeof(Piece) == 0;
    const unsigned regular = lanes_where(rows == usual_rows && aligned && first == origin + lane * spacing);
    if (2 * __popc(regular) < __popc(moving)) return 0;

    const int first_owner = lane / lanes_per_run;
    const int offset = lane % lanes_per_run * static_cast<int>(sizeof(Piece));
    const unsigned moves = offset < usual_bytes ? regular >> first_owner : 0;
    auto* piece = reinterpret_cast<Like<Element, std::byte>*>(array + (origin + first_owner * spacing)) + offset;
    const Index step = runs_at_once * spacing * Index{sizeof(T)};
    SPECWAVE_UNROLL
    for (int skip = 0; skip < warp_size; skip += runs_at_once) {
      copy((moves >> skip & 1U) != 0, reinterpret_cast<Like<Element, Piece>*>(piece),
           reinterpret_cast<Piece*>(shared_ + (first_owner + skip) * pitch + offset));
      piece += step;
      asm("" : "+l"(piece));  // keeps the addition, which the compiler would turn into a 64-bit multiplication
      __builtin_assume(__isGlobal(piece));
    }
    return regular;
  }

  /// Any other run, also a strided or backward one, goes in words, with the whole warp at it.
  template <class Element, class Copy>
  __device__ SPECWAVE_INLINE void move_any(Column<Element> column, Index first, int rows, unsigned waiting,
                                           const Copy& copy) const {
    using Word = std::conditional_t<alignof(T) % 8 == 0, std::uint64_t,
                                    std::conditional_t<alignof(T) % 4 == 0, std::uint32_t, std::uint8_t>>;
    constexpr int words_per_value = sizeof(T) / alignof(Word);
    constexpr int turns = ceil_div(kRows * words_per_value, warp_size);
    constexpr int at_once = tuning::gpu::irregular_runs_at_once;
    const int lane = this_lane();
    auto* const own_run = reinterpret_cast<Like<Element, Word>*>(column.data + first * column.stride);
    Index places[turns];
    SPECWAVE_UNROLL
    for (int turn = 0; turn < turns; ++turn) {
      const int word = turn * warp_size + lane;
      places[turn] = word / words_per_value * words_per_value * column.stride + word % words_per_value;
    }
    const int own_words = (waiting >> lane & 1U) != 0 ? rows * words_per_value : 0;

#pragma unroll 1
    for (int first_owner = 0; first_owner < warp_size; first_owner += at_once) {
      if ((waiting >> first_owner & ((1U << at_once) - 1)) == 0) continue;
      SPECWAVE_UNROLL
      for (int owner = first_owner; owner < first_owner + at_once; ++owner) {
        auto* const run = value_in_lane(own_run, owner);
        __builtin_assume(__isGlobal(run));
        const int words = value_in_lane(own_words, owner);
        SPECWAVE_UNROLL
        for (int turn = 0; turn < turns; ++turn) {
          const int word = turn * warp_size + lane;
          copy(word < words, run + places[turn], reinterpret_cast<Word*>(shared_ + owner * pitch) + word);
        }
      }
    }
  }

  std::byte* shared_;
};

}  // namespace specwave::detail::gpu
