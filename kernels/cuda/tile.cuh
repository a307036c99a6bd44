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

  /// Once the rows have arrived, puts them in the order in which they run.
  __device__ SPECWAVE_INLINE void finish_load(Column<const T> column, int rows) const {
    if (column.stride == -1) mirror(rows);
  }

  __device__ SPECWAVE_INLINE void store(Column<T> column, Index first, Index spacing, int rows) const {
    if (column.stride == -1) mirror(rows);
    __syncwarp();
    move(column, first, spacing, rows, []<class Unit>(bool moves, Unit* global, const Unit* shared) {
      if (moves) *global = *shared;
    });
  }

 private:
  static constexpr std::size_t run_bytes = kRows * sizeof(T);
  static constexpr std::size_t pitch = tile_pitch(run_bytes);

  template <class Element, class Unit>
  using Like = std::conditional_t<std::is_const_v<Element>, const Unit, Unit>;

  /// Reverses this thread's first `rows` values: a piece at a time if they are whole pieces.
  __device__ SPECWAVE_INLINE void mirror(int rows) const {
    constexpr int per_piece = sizeof(Piece) % sizeof(T) == 0 ? sizeof(Piece) / sizeof(T) : 1;
    if (per_piece > 1 && rows % per_piece == 0) return mirror_units<per_piece, sizeof(Piece)>(rows / per_piece);
    mirror_units<1, alignof(T)>(rows);
  }

  template <int kValues, std::size_t kAlignment>
  __device__ SPECWAVE_INLINE void mirror_units(int count) const {
    struct alignas(kAlignment) alignas(T) Unit {
      T values[kValues];
    };
    auto* const units = reinterpret_cast<Unit*>(own());
#pragma unroll 1
    for (int low = 0, high = count - 1; low <= high; ++low, --high) {
      const Unit pair[2] = {units[low], units[high]};
      Unit turned[2];
      SPECWAVE_UNROLL
      for (int i = 0; i < 2 * kValues; ++i) turned[i / kValues].values[i % kValues] = pair[1 - i / kValues].values[kValues - 1 - i % kValues];
      units[low] = turned[0];
      units[high] = turned[1];
    }
  }

  /// A backward run moves in the order of memory.
  template <class Element, class Copy>
  __device__ SPECWAVE_INLINE void move(Column<Element> column, Index first, Index spacing, int rows, const Copy& copy) const {
    unsigned waiting = lanes_where(rows > 0);
    if (waiting == 0) return;
    if (column.stride == -1) {
      column.stride = 1;
      first = 1 - first - rows;
      spacing = -spacing;
    }
    Element* const run = column.data + first * column.stride;
    const bool is_aligned = column.stride == 1 && (reinterpret_cast<std::uintptr_t>(run) | rows * sizeof(T)) % sizeof(Piece) == 0;
    const unsigned aligned = lanes_where(is_aligned) & waiting;
    if (aligned != 0) {
      const unsigned others = aligned & ~move_regular(column.data, first, spacing, rows, aligned, copy);
      if (others != 0) move_each<Piece>(run, 1, rows, others, copy);
    }
    using Word = std::conditional_t<alignof(T) % 8 == 0, std::uint64_t, std::conditional_t<alignof(T) % 4 == 0, std::uint32_t, std::uint8_t>>;
    if (waiting != aligned) move_each<Word>(run, column.stride, rows, waiting & ~aligned, copy);
  }

  /// Of the aligned runs, those that are equally long and evenly spaced need no shuffles. Returns their lanes.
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
    const unsigned regular = moving & lanes_where(rows == usual_rows && first == origin + lane * spacing);
    if (regular != moving && 2 * __popc(regular) < warp_size) return 0;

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

  /// Moves the runs of the `waiting` lanes wherever they lie, in units that are pieces or else divide a value.
  template <class Unit, class Element, class Copy>
  __device__ SPECWAVE_INLINE void move_each(Element* own_run, Index stride, int rows, unsigned waiting, const Copy& copy) const {
    constexpr int units = ceil_div(run_bytes, sizeof(Unit));
    constexpr int per_value = std::is_same_v<Unit, Piece> ? units : sizeof(T) / alignof(Unit);
    constexpr int lanes_per_run = std::min<int>(std::bit_ceil(unsigned{units}), warp_size);
    constexpr int runs_at_once = warp_size / lanes_per_run;
    constexpr int runs_in_flight = std::min(runs_at_once * tuning::gpu::irregular_moves_in_flight, int{warp_size});
    const int lane = this_lane();
    const int own_units = (waiting >> lane & 1U) != 0 ? rows * static_cast<int>(sizeof(T)) / static_cast<int>(sizeof(Unit)) : 0;

#pragma unroll 1
    for (int first_owner = 0; first_owner < warp_size; first_owner += runs_in_flight) {
      if ((waiting >> first_owner) << (warp_size - runs_in_flight) == 0) continue;
      SPECWAVE_UNROLL
      for (int skip = 0; skip < runs_in_flight; skip += runs_at_once) {
        const int owner = first_owner + skip + lane / lanes_per_run;
        auto* const run = reinterpret_cast<Like<Element, Unit>*>(value_in_lane(own_run, owner));
        __builtin_assume(__isGlobal(run));
        const int count = value_in_lane(own_units, owner);
        SPECWAVE_UNROLL
        for (int first = 0; first < units; first += lanes_per_run) {
          const int unit = first + lane % lanes_per_run;
          copy(unit < count, run + (unit / per_value * per_value * stride + unit % per_value),
               reinterpret_cast<Unit*>(shared_ + owner * pitch) + unit);
        }
      }
    }
  }

  std::byte* shared_;
};

}  // namespace specwave::detail::gpu
