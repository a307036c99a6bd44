// Brings the same rows of every lane's block from a source into tiles.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/kernel.hpp>
#include <specwave/kernels/cpu/lanes.hpp>
#include <specwave/kernels/loop.hpp>
#include <specwave/kernels/source.hpp>

#include <tuple>
#include <type_traits>
#include <utility>

namespace specwave::detail::cpu {

/// Rows [begin, end) of the tile that starts `tile_row` rows into a stretch. No lane has a stop inside them.
struct Piece {
  Index tile_row;
  int begin;
  int end;
};

/// What the readers of a source share.
struct LanePlaces {
  InstructionSet set;
  const Index* first_rows;
  const Cursor* cursors;
};

/// Reads one leaf. `get(i, lane)` is valid for row i of the tile once these have been called:
struct ReaderHooks {
  static void enter(int /*lane*/) {}  ///< when the lane's series changes
  static void read_tile(Index /*tile_row*/, int /*rows*/) {}
  static void read_piece(const Piece& /*piece*/) {}
};

template <class Leaf, int kLanes, int kRows>
class LeafReader;

template <class T, int kLanes, int kRows>
class LeafReader<ByRow<T>, kLanes, kRows> : public ReaderHooks {
 public:
  LeafReader(const ByRow<T>& leaf, const LanePlaces& places)
      : column_(leaf.column), mover_(places.set, leaf.column.stride, Ahead::tiles) {
    mover_.aim(places.first_rows);
  }

  void read_tile(Index tile_row, int rows) { mover_.load_column(&column_[tile_row], rows, tile_); }
  const Lanes<T, kLanes>& row(int i) const { return tile_[i]; }
  SPECWAVE_INLINE T get(int i, int lane) const { return tile_[i].get(lane); }

 private:
  alignas(64) Lanes<T, kLanes> tile_[kRows];
  Column<const T> column_;
  LaneMover<T, kLanes> mover_;
};

template <class T, int kLanes, int kRows>
class LeafReader<BySeries<T>, kLanes, kRows> : public ReaderHooks {
 public:
  LeafReader(const BySeries<T>& leaf, const LanePlaces& places) : leaf_(leaf), cursors_(places.cursors) {}

  SPECWAVE_INLINE void enter(int lane) { values_.set(lane, leaf_.at(cursors_[lane].series, 0)); }
  SPECWAVE_INLINE T get(int /*i*/, int lane) const { return values_.get(lane); }

 private:
  alignas(64) Lanes<T, kLanes> values_;
  BySeries<T> leaf_;
  const Cursor* cursors_;
};

template <int kLanes, int kRows>
class LeafReader<RowNumber, kLanes, kRows> : public ReaderHooks {
 public:
  LeafReader(const RowNumber& leaf, const LanePlaces& places)
      : leaf_(leaf), places_(places), direction_(leaf.backward ? -1 : 1) {}

  SPECWAVE_INLINE void enter(int lane) {
    firsts_[lane] = leaf_.at(places_.cursors[lane].series, places_.first_rows[lane]);
  }
  void read_tile(Index tile_row, int /*rows*/) { tile_row_ = tile_row; }
  SPECWAVE_INLINE Index get(int i, int lane) const { return firsts_[lane] + direction_ * (tile_row_ + i); }

 private:
  alignas(64) Index firsts_[kLanes];
  RowNumber leaf_;
  LanePlaces places_;
  Index direction_;
  Index tile_row_ = 0;
};

/// A column whose place depends on the series, and so is read piece by piece.
template <class Inner, int kLanes, int kRows>
class LeafReader<Lag<Inner>, kLanes, kRows> : public ReaderHooks {
 public:
  using T = typename Inner::Value;

  LeafReader(const Lag<Inner>& leaf, const LanePlaces& places)
      : leaf_(leaf), places_(places), mover_(places.set, leaf.inner.column.stride, Ahead::tiles) {}

  void read_piece(const Piece& piece) {
    bool reaches_before_series = false;
    for (int lane = 0; lane < kLanes; ++lane) {
      const Series& series = places_.cursors[lane].series;
      const Index row = places_.first_rows[lane] + piece.tile_row + piece.begin - leaf_.rows;
      reaches_before_series = reaches_before_series || row < series.begin;
      mover_.aim(lane, leaf_.inner.index_of(series, row));
    }
    if (!reaches_before_series)
      return mover_.load_column(leaf_.inner.column.data, piece.end - piece.begin, tile_ + piece.begin);
    for (int lane = 0; lane < kLanes; ++lane) {
      for (int i = piece.begin; i < piece.end; ++i)
        tile_[i].set(lane, leaf_.at(places_.cursors[lane].series, places_.first_rows[lane] + piece.tile_row + i));
    }
  }

  SPECWAVE_INLINE T get(int i, int lane) const { return tile_[i].get(lane); }

 private:
  alignas(64) Lanes<T, kLanes> tile_[kRows];
  Lag<Inner> leaf_;
  LanePlaces places_;
  LaneMover<T, kLanes> mover_;
};

template <class T, int kLanes, int kRows>
class LeafReader<ByRowInSeries<T>, kLanes, kRows> : public LeafReader<Lag<ByRowInSeries<T>>, kLanes, kRows> {
 public:
  LeafReader(const ByRowInSeries<T>& leaf, const LanePlaces& places)
      : LeafReader<Lag<ByRowInSeries<T>>, kLanes, kRows>({leaf, 0, T{}, {}}, places) {}
};

/// One of several base classes, told apart by number. Unlike an element of a std::tuple, it is built in place.
template <std::size_t kNumber, class Part>
struct Numbered : Part {
  using Part::Part;
};

template <class Source, int kLanes, int kRows,
          class Numbers = std::make_index_sequence<std::tuple_size_v<decltype(Source::leaves)>>>
class SourceReader;

template <bool kZipped, class... Leaves, int kLanes, int kRows, std::size_t... kLeaf>
class SourceReader<Source<kZipped, Leaves...>, kLanes, kRows, std::index_sequence<kLeaf...>>
    : Numbered<kLeaf, LeafReader<Leaves, kLanes, kRows>>... {
  template <std::size_t kNumber, class Leaf>
  using Of = Numbered<kNumber, LeafReader<Leaf, kLanes, kRows>>;

 public:
  using Input = typename Source<kZipped, Leaves...>::Value;

  SourceReader(const Source<kZipped, Leaves...>& source, const LanePlaces& places)
      : Numbered<kLeaf, LeafReader<Leaves, kLanes, kRows>>(std::get<kLeaf>(source.leaves), places)... {
    for (int lane = 0; lane < kLanes; ++lane) enter(lane);
  }

  SPECWAVE_INLINE void enter(int lane) { (static_cast<Of<kLeaf, Leaves>&>(*this).enter(lane), ...); }
  void read_tile(Index tile_row, int rows) { (static_cast<Of<kLeaf, Leaves>&>(*this).read_tile(tile_row, rows), ...); }
  SPECWAVE_INLINE void read_piece(const Piece& piece) {
    (static_cast<Of<kLeaf, Leaves>&>(*this).read_piece(piece), ...);
  }

  SPECWAVE_INLINE Input get(int i, int lane) const {
    return Input(static_cast<const Of<kLeaf, Leaves>&>(*this).get(i, lane)...);
  }

  /// Row i in all lanes, converted to T. It is put together in `spare` unless a tile holds it as it is.
  template <class T>
  const Lanes<T, kLanes>& row(int i, Lanes<T, kLanes>& spare) const {
    if constexpr (std::is_same_v<Source<kZipped, Leaves...>, Source<false, ByRow<T>>>) {
      return static_cast<const Of<0, ByRow<T>>&>(*this).row(i);
    } else {
      for (int lane = 0; lane < kLanes; ++lane) spare.set(lane, static_cast<T>(get(i, lane)));
      return spare;
    }
  }
};

}  // namespace specwave::detail::cpu
