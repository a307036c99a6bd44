// Takes one block in each SIMD lane through a stretch of rows: tile by tile, and within a tile from stop to stop.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/instruction_set.hpp>
#include <specwave/kernels/cpu/kernel.hpp>
#include <specwave/kernels/cpu/lane_source.hpp>
#include <specwave/kernels/loop.hpp>
#include <specwave/kernels/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace specwave::detail::cpu {

/// The rows of a tile whose widest value has `bytes` bytes.
constexpr int tile_rows_for(std::size_t bytes) {
  return static_cast<int>(std::clamp<std::size_t>(tuning::cpu::tile_bytes / bytes, 1, 64));
}

/// g++ gives all values in a loop vectors of one size, so the narrowest decides how wide they can be.
template <class... Values>
constexpr int lanes_for =
    ((sizeof(Values) < 4 && !std::is_empty_v<Values>) || ...) ? tuning::cpu::more_lanes : tuning::cpu::lanes;

/// A small functor is copied, so that the compiler knows that no store changes it and keeps its fields in registers.
template <class Functor>
using Local = std::conditional_t<sizeof(Functor) <= 64 && std::is_trivially_copy_constructible_v<Functor>,
                                 const Functor, const Functor&>;

/// Which lanes stop after which rows of a tile. Short series stop every few rows, so finding the next takes no search.
class StopCalendar {
 public:
  /// The lane stops after `rows` more rows of a tile that has `tile_rows`.
  SPECWAVE_INLINE void add(int lane, Index rows, int tile_rows) {
    if (rows > tile_rows) return;
    rows_ |= std::uint64_t{1} << (rows - 1);
    lanes_[rows - 1] |= std::uint64_t{1} << lane;
  }

  SPECWAVE_INLINE int next(int tile_rows) const { return rows_ == 0 ? tile_rows : std::countr_zero(rows_) + 1; }

  /// Removes and returns the lanes that stop after `rows`, which is what `next` gave.
  SPECWAVE_INLINE std::uint64_t take(int rows) {
    rows_ &= rows_ - 1;
    return std::exchange(lanes_[rows - 1], 0);
  }

 private:
  std::uint64_t rows_ = 0;
  std::uint64_t lanes_[64] = {};
};

/// `Body` holds the lanes' states and computes their rows:
///   load(states), store(states), get(lane), set(lane, state), run(reader, piece), finish_tile(tile_row, rows).
/// Unless `is_compiled_apart`, `run` is inlined into a kernel here.
template <class Loop, class Body>
void run_in_lockstep(InstructionSet set, const Loop& loop, const Stretch& stretch, Body& body) {
  constexpr int lanes = Body::lanes;
  Cursor cursors[lanes];
  for (int lane = 0; lane < lanes; ++lane) cursors[lane] = loop.cursor_at(stretch.first_rows[lane]);
  SourceReader<typename Loop::Source, lanes, Body::tile_rows> reader(loop.source, {set, stretch.first_rows, cursors});
  [[maybe_unused]] std::conditional_t<Loop::has_stops, StopCalendar, Discard> calendar;

  body.load(stretch.states);
  for (Index tile_row = 0; tile_row < stretch.rows; tile_row += Body::tile_rows) {
    const int rows = static_cast<int>(std::min<Index>(Body::tile_rows, stretch.rows - tile_row));
    const auto run_piece = [&](int begin, int end) SPECWAVE_INLINE_LAMBDA {
      reader.read_piece({tile_row, begin, end});
      body.run(reader, {tile_row, begin, end});
    };
    const auto run_tile = [&]() SPECWAVE_INLINE_LAMBDA {
      if constexpr (Loop::has_stops) {
        const auto note_stop = [&](int lane) SPECWAVE_INLINE_LAMBDA {
          calendar.add(lane, cursors[lane].stop - stretch.first_rows[lane] - tile_row, rows);
        };
        for (int lane = 0; lane < lanes; ++lane) note_stop(lane);
        for (int begin = 0, end = 0; begin < rows; begin = end) {
          end = calendar.next(rows);
          run_piece(begin, end);
          for (std::uint64_t stopped = calendar.take(end); stopped != 0; stopped &= stopped - 1) {
            const int lane = std::countr_zero(stopped);
            auto carried = body.get(lane);
            loop.cross(cursors[lane], carried, stretch.store);
            body.set(lane, carried);
            reader.enter(lane);
            note_stop(lane);
          }
        }
      } else {
        run_piece(0, rows);
      }
    };
    reader.read_tile(tile_row, rows);
    if constexpr (Body::is_compiled_apart) {
      run_tile();
    } else {
      run_vectorised(set, run_tile);
    }
    body.finish_tile(tile_row, rows);
  }
  body.store(stretch.states);
}

}  // namespace specwave::detail::cpu
