// A few rows of each of a warp's 32 blocks, in shared memory. The blocks lie far apart, so the warp moves one block's
// rows at a time, which coalesces, and each thread then works on its own.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cuda/warp.cuh>

#include <cuda_pipeline_primitives.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace specwave::detail::gpu {

using Piece = uint4;  ///< the widest load or store

template <class T, int kRows>
class Tile {
 public:
  static constexpr std::size_t run_bytes = kRows * sizeof(T);
  /// An odd number of pieces, so that threads reading their own runs use different banks.
  static constexpr std::size_t pitch = (ceil_div(run_bytes, sizeof(Piece)) | 1) * sizeof(Piece);
  static constexpr std::size_t bytes = warp_size * pitch;

  __device__ explicit Tile(std::byte* shared) : shared_(shared) {}

  /// This thread's rows.
  __device__ T* own() const {
    return static_cast<T*>(__builtin_assume_aligned(shared_ + this_lane() * pitch, sizeof(Piece)));
  }

  /// Starts to load `rows` values from `array[first]` on for each thread; the caller commits the pipeline and waits.
  /// It is fastest where the threads' `first` lie `stride` apart.
  __device__ SPECWAVE_INLINE void load_async(const T* array, Index first, Index stride, int rows) const {
    move(array, first, stride, rows, []<class Unit>(const Unit* global, Unit* shared) {
      if constexpr (sizeof(Unit) >= 4) {
        __pipeline_memcpy_async(shared, global, sizeof(Unit));
      } else {
        *shared = *global;
      }
    });
  }

  __device__ SPECWAVE_INLINE void store(T* array, Index first, Index stride, int rows) const {
    move(array, first, stride, rows, []<class Unit>(Unit* global, const Unit* shared) { *global = *shared; });
  }

 private:
  static constexpr int pieces = ceil_div(run_bytes, sizeof(Piece));
  static constexpr int lanes_per_run = std::bit_ceil(unsigned{pieces});
  static constexpr int runs_at_once = warp_size / lanes_per_run;
  using Word = std::conditional_t<alignof(T) % 4 == 0, std::uint32_t, std::uint8_t>;
  static constexpr int words_per_value = sizeof(T) / alignof(Word);

  template <class Element, class Copy>
  __device__ SPECWAVE_INLINE void move(Element* array, Index first, Index stride, int rows, const Copy& copy) const {
    using GlobalPiece = std::conditional_t<std::is_const_v<Element>, const Piece, Piece>;
    using GlobalWord = std::conditional_t<std::is_const_v<Element>, const Word, Word>;
    using GlobalByte = std::conditional_t<std::is_const_v<Element>, const std::byte, std::byte>;
    const int lane = this_lane();

    // Runs that are equally long, aligned and evenly spaced go in pieces, a few runs at a time.
    const unsigned moving = lanes_where(rows > 0);
    if (moving == 0) return;
    const int usual_rows = value_in_lane(rows, __ffs(static_cast<int>(moving)) - 1);
    const int usual_bytes = usual_rows * static_cast<int>(sizeof(T));
    const Index origin = value_in_lane(first - lane * stride, warp_size - 1);
    const bool aligned = (reinterpret_cast<std::uintptr_t>(array + first) | usual_bytes) % sizeof(Piece) == 0;
    const unsigned regular = lanes_where(rows == usual_rows && aligned && first == origin + lane * stride);

    const int first_owner = lane / lanes_per_run;
    const int offset = lane % lanes_per_run * static_cast<int>(sizeof(Piece));
    const unsigned moves = offset < usual_bytes ? regular >> first_owner : 0;
    auto* piece = reinterpret_cast<GlobalByte*>(array + (origin + first_owner * stride)) + offset;
    const Index step = runs_at_once * stride * Index{sizeof(T)};
    SPECWAVE_UNROLL
    for (int skip = 0; skip < warp_size; skip += runs_at_once) {
      if ((moves >> skip & 1U) != 0) {
        copy(reinterpret_cast<GlobalPiece*>(piece),
             reinterpret_cast<Piece*>(shared_ + (first_owner + skip) * pitch + offset));
      }
      piece += step;
      asm("" : "+l"(piece));  // keeps the addition, which the compiler would turn into a 64-bit multiplication
      __builtin_assume(__isGlobal(piece));
    }

    // The others go one after another, in words.
    for (unsigned others = moving & ~regular; others != 0; others &= others - 1) {
      const int owner = __ffs(static_cast<int>(others)) - 1;
      auto* const global = reinterpret_cast<GlobalWord*>(array + value_in_lane(first, owner));
      auto* const shared = reinterpret_cast<Word*>(shared_ + owner * pitch);
      const int words = value_in_lane(rows, owner) * words_per_value;
#pragma unroll 1
      for (int word = lane; word < words; word += warp_size) copy(global + word, shared + word);
    }
  }

  std::byte* shared_;
};

}  // namespace specwave::detail::gpu
