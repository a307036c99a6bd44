// A few rows of each of a warp's 32 blocks, in shared memory. The blocks lie far apart, so the warp moves one block's
// rows at a time, which coalesces, and each thread then works on its own.
#pragma once

#include <specwave/kernels/column.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cuda/warp.cuh>
#include <specwave/kernels/tuning.hpp>

#include <cuda_pipeline_primitives.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <type_traits>

namespace specwave::detail::gpu {

using Piece = uint4;  ///< the widest load or store

/// From one thread's run to the next: an odd number of pieces, so that threads reading their own use different banks.
constexpr std::size_t tile_pitch(std::size_t run_bytes) {
  return (ceil_div(run_bytes, sizeof(Piece)) | 1) * sizeof(Piece);
}

/// How one thread takes part in moving a column's whole tiles, for the lanes whose runs are aligned and evenly spaced.
struct Route {
  std::uintptr_t piece = 0;  ///< the first that this thread moves of the first tile
  Index step = 0;            ///< from there to its next, in bytes
  unsigned lanes = 0;
};

template <class T, int kRows>
class Tile {
 public:
  __device__ explicit Tile(std::byte* shared) : shared_(shared) {}

  /// This thread's rows.
  __device__ T* own() const {
    return static_cast<T*>(__builtin_assume_aligned(shared_ + this_lane() * pitch, sizeof(Piece)));
  }

  /// For threads that begin at `column[first]`, if they have rows. As a rule those lie `spacing` apart.
  template <class Element>
  __device__ SPECWAVE_INLINE static Route route(Column<Element> column, Index first, Index spacing, bool has_rows) {
    const unsigned moving = lanes_where(has_rows);
    if (run_bytes % sizeof(Piece) != 0 || moving == 0 || std::abs(column.stride) != 1) return {};
    const int lane = this_lane();
    const auto run = reinterpret_cast<std::uintptr_t>(lowest(column, first, kRows));
    const Index apart = column.stride * spacing * Index{sizeof(T)};
    const std::uintptr_t origin = value_in_lane(run - lane * apart, __ffs(static_cast<int>(moving)) - 1);
    return {origin + lane / lanes_per_run<Piece> * apart + lane % lanes_per_run<Piece> * sizeof(Piece),
            warp_size / lanes_per_run<Piece> * apart,
            lanes_where(run % sizeof(Piece) == 0 && run == origin + lane * apart)};
  }

  /// Starts to load, for each thread, `rows` values from `row` rows after its `first` on. The caller commits the
  /// pipeline and waits.
  __device__ SPECWAVE_INLINE void load_async(Column<const T> column, const Route& route, Index first, Index row,
                                             int rows) const {
    move(column, route, first, row, rows, []<class Unit>(bool moves, const Unit* global, Unit* shared) {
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

  __device__ SPECWAVE_INLINE void store(Column<T> column, const Route& route, Index first, Index row, int rows) const {
    if (column.stride == -1) mirror(rows);
    __syncwarp();
    move(column, route, first, row, rows, []<class Unit>(bool moves, Unit* global, const Unit* shared) {
      if (moves) *global = *shared;
    });
  }

 private:
  static constexpr std::size_t value_bytes = sizeof(T);
  static constexpr std::size_t run_bytes = kRows * value_bytes;
  static constexpr std::size_t pitch = tile_pitch(run_bytes);

  template <class Element, class Unit>
  using Like = std::conditional_t<std::is_const_v<Element>, const Unit, Unit>;

  /// Reverses this thread's first `rows` values: a piece at a time if they are whole pieces.
  __device__ SPECWAVE_INLINE void mirror(int rows) const {
    constexpr int per_piece = sizeof(Piece) % value_bytes == 0 ? sizeof(Piece) / value_bytes : 1;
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
      for (int i = 0; i < 2 * kValues; ++i)
        turned[i / kValues].values[i % kValues] = pair[1 - i / kValues].values[kValues - 1 - i % kValues];
      units[low] = turned[0];
      units[high] = turned[1];
    }
  }

  template <class Unit>
  static constexpr int lanes_per_run = std::min<int>(std::bit_ceil(ceil_div(run_bytes, sizeof(Unit))), warp_size);

  /// A backward run moves in the order of memory.
  template <class Element>
  __device__ SPECWAVE_INLINE static Element* lowest(Column<Element> column, Index first, int rows) {
    return column.data + first * column.stride - (column.stride == -1 ? rows - 1 : 0);
  }

  template <class Element, class Copy>
  __device__ SPECWAVE_INLINE void move(Column<Element> column, const Route& route, Index first, Index row, int rows,
                                       const Copy& copy) const {
    const unsigned routed = lanes_where(rows == kRows) & route.lanes;
    const unsigned others = lanes_where(rows > 0) & ~routed;
    if (routed != 0) move_routed<Element>(route, (column.stride < 0 ? -row : row) * Index{sizeof(T)}, routed, copy);
    if (others == 0) return;

    Element* const run = lowest(column, first + row, rows);
    const Index stride = column.stride == -1 ? 1 : column.stride;
    const unsigned aligned =
        others &
        lanes_where(stride == 1 && (reinterpret_cast<std::uintptr_t>(run) | rows * sizeof(T)) % sizeof(Piece) == 0);
    using Word = std::conditional_t<alignof(T) % 8 == 0, std::uint64_t,
                                    std::conditional_t<alignof(T) % 4 == 0, std::uint32_t, std::uint8_t>>;
    if (aligned != 0) move_each<Piece>(run, 1, rows, aligned, copy);
    if (others != aligned) move_each<Word>(run, stride, rows, others & ~aligned, copy);
  }

  template <class Element, class Copy>
  __device__ SPECWAVE_INLINE void move_routed(const Route& route, Index bytes_on, unsigned lanes,
                                              const Copy& copy) const {
    const int first_owner = this_lane() / lanes_per_run<Piece>;
    const int offset = this_lane() % lanes_per_run<Piece> * static_cast<int>(sizeof(Piece));
    const unsigned moves = offset < int{run_bytes} ? lanes >> first_owner : 0;
    auto* piece =
        reinterpret_cast<Like<Element, std::byte>*>(route.piece + bytes_on);  // NOLINT(performance-no-int-to-ptr)
    std::byte* const place = shared_ + first_owner * pitch + offset;
    SPECWAVE_UNROLL
    for (int skip = 0; skip < warp_size; skip += warp_size / lanes_per_run<Piece>) {
      __builtin_assume(__isGlobal(piece));
      copy((moves >> skip & 1U) != 0, reinterpret_cast<Like<Element, Piece>*>(piece),
           reinterpret_cast<Piece*>(place + skip * pitch));
      piece += route.step;
      asm("" : "+l"(piece));  // keeps the addition, which the compiler would turn into a 64-bit multiplication
    }
  }

  /// Moves the runs of the `waiting` lanes wherever they lie, in units that are pieces or else divide a value.
  template <class Unit, class Element, class Copy>
  __device__ SPECWAVE_INLINE void move_each(Element* own_run, Index stride, int rows, unsigned waiting,
                                            const Copy& copy) const {
    constexpr int units = ceil_div(run_bytes, sizeof(Unit));
    constexpr int per_value = std::is_same_v<Unit, Piece> ? units : sizeof(T) / alignof(Unit);
    constexpr int sharing = lanes_per_run<Unit>;
    constexpr int runs_at_once = warp_size / sharing;
    constexpr int runs_in_flight = std::min(runs_at_once * tuning::gpu::irregular_moves_in_flight, int{warp_size});
    const int lane = this_lane();
    const int own_units =
        (waiting >> lane & 1U) != 0 ? rows * static_cast<int>(sizeof(T)) / static_cast<int>(sizeof(Unit)) : 0;

#pragma unroll 1
    for (int first_owner = 0; first_owner < warp_size; first_owner += runs_in_flight) {
      if ((waiting >> first_owner) << (warp_size - runs_in_flight) == 0) continue;
      SPECWAVE_UNROLL
      for (int skip = 0; skip < runs_in_flight; skip += runs_at_once) {
        const int owner = first_owner + skip + lane / sharing;
        auto* const bytes = value_in_lane(reinterpret_cast<Like<Element, char>*>(own_run), owner);
        __builtin_assume(__isGlobal(bytes));
        auto* const run = reinterpret_cast<Like<Element, Unit>*>(bytes);
        const int count = value_in_lane(own_units, owner);
        SPECWAVE_UNROLL
        for (int first = 0; first < units; first += sharing) {
          const int unit = first + lane % sharing;
          copy(unit < count, run + (unit / per_value * per_value * stride + unit % per_value),
               reinterpret_cast<Unit*>(shared_ + owner * pitch) + unit);
        }
      }
    }
  }

  std::byte* shared_;
};

}  // namespace specwave::detail::gpu
