// The grids of a wavefront: two sequences or two batches of them, and a band.
#pragma once

#include <specwave/engine/buffer.hpp>
#include <specwave/engine/cpu.hpp>
#include <specwave/engine/host.hpp>
#include <specwave/engine/inputs.hpp>
#include <specwave/engine/layout.hpp>
#include <specwave/engine/offsets.hpp>
#include <specwave/engine/sources.hpp>
#include <specwave/kernels/wavefront/letter_table.hpp>
#include <specwave/kernels/wavefront/region.hpp>

#include <algorithm>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace specwave {

/// The diagonals from that of the first cell to that of the last, and so many more on either side. In a square grid,
/// `Band{w, w}` holds the cells with |row - column| <= w.
struct Band {
  Index below = 0;
  Index above = 0;
};

namespace detail::wave {

/// One sequence, which every grid reads, or a batch with one for each.
class Side {
 public:
  Side(const Extent& sequence, bool is_shared);

  template <class View, class Lengths>
  explicit Side(const Arranged<Zip<false, View>, Lengths>& given)
      : values_(std::get<0>(given.zip.parts).extent), layout_(layout_of(given)) {
    if constexpr (is_view<Lengths>) {
      static_assert(!Lengths::on_device, "specwave: a wavefront is planned on the host, so its offsets must lie there");
      Serial serial;
      HostWorkspace host(serial);
      measure_offsets<typename Lengths::Value>(host, layout_, converted_);
    }
    check();
  }

  const Extent& values() const { return values_; }
  bool is_batch() const { return layout_.is_batch; }
  bool is_shared() const { return is_shared_; }
  Index count() const { return layout_.series; }
  Index longest() const { return layout_.longest; }

  /// Null if all series are equally long.
  const Index* offsets() const {
    const Index* const given = layout_.offsets.column<const Index>().data;
    return given == nullptr || converted_.empty() ? given : converted_.data();  // which a copy has for itself
  }

  Index begin(Index grid) const {
    if (!is_batch()) return 0;
    return offsets() == nullptr ? grid * longest() : offsets()[grid];
  }
  Index end(Index grid) const { return is_batch() ? begin(grid + 1) : longest(); }

 private:
  void check() const;

  Extent values_;
  Layout layout_;
  Buffer<Index> converted_;  ///< offsets that were of another type
  bool is_shared_ = false;
};

class GridList {
 public:
  GridList(Side rows, Side columns, std::optional<Band> band);

  const Side& rows() const { return rows_; }
  const Side& columns() const { return columns_; }
  bool has_band() const { return band_.has_value(); }
  bool is_picked() const { return picked_.has_value(); }
  Index count() const { return picked_ ? std::ssize(*picked_) : (rows_.is_batch() ? rows_ : columns_).count(); }

  /// Of the grid's series in their sides.
  Index number(Index grid) const { return picked_ ? (*picked_)[static_cast<std::size_t>(grid)] : grid; }

  /// See `only`.
  void pick(std::span<const Index> grids);

  /// The longest of all their sides.
  Index longest() const { return std::max(rows_.longest(), columns_.longest()); }

  Region region(Index grid) const;

 private:
  Side rows_;
  Side columns_;
  std::optional<Band> band_;
  std::optional<std::vector<Index>> picked_;
};

template <Viewable Range>
auto side_view(const Range& range) {
  return view_of(range);
}
template <class View>
View side_view(const Shared<View>& shared) {
  return shared.view;
}
template <class View, class Lengths>
  requires is_view<View>
View side_view(const Arranged<Zip<false, View>, Lengths>& batch) {
  return std::get<0>(batch.zip.parts);
}

template <class Given>
Side side_of(const Given& given) {
  if constexpr (is_arranged<Given>) {
    return Side(given);
  } else {
    return Side(side_view(given).extent, !Viewable<const Given>);
  }
}

template <class Given>
constexpr bool is_batch_side = requires { requires Given::is_batch; };

}  // namespace detail::wave

/// What `against` returns. It is a view: it owns neither the sequences nor their offsets.
template <class RowViewType, class ColumnViewType, bool kIsBatch>
struct Grids : detail::wave::GridList {
  using RowView = RowViewType;
  using ColumnView = ColumnViewType;
  static constexpr bool is_batch = kIsBatch;
  static constexpr bool on_device = RowView::on_device || ColumnView::on_device;
  static constexpr bool has_table = false;
  using GridList::GridList;
};

/// The grid with a row for each value of `rows` and a column for each of `columns`, which are host or device ranges.
/// Two `batch`es of as many series make one grid for each pair, and so does a `batch` against a `shared` range. Throws
/// std::invalid_argument if they do not fit together, or a sequence has over 10^9 values.
template <class Rows, class Columns>
auto against(const Rows& rows, const Columns& columns, std::optional<Band> band = std::nullopt) {
  namespace wave = detail::wave;
  constexpr bool are_sides = requires {
    wave::side_view(rows);
    wave::side_view(columns);
  };
  static_assert(are_sides, "specwave: a side of a grid is a range, a batch of one range, or a shared range");
  static_assert(!std::is_array_v<Rows> && !std::is_array_v<Columns>,
                "specwave: a string literal would bring its final zero; pass a std::string_view or a std::span");
  if constexpr (are_sides) {
    return Grids<decltype(wave::side_view(rows)), decltype(wave::side_view(columns)),
                 (wave::is_batch_side<Rows> || wave::is_batch_side<Columns>)>(wave::side_of(rows),
                                                                              wave::side_of(columns), band);
  }
}

/// The grids of a batch that have these numbers, without copying their sequences. Throws std::invalid_argument unless
/// the numbers ascend and lie in the batch.
template <class GridsType>
  requires GridsType::is_batch
GridsType only(GridsType grids, std::span<const Index> numbers) {
  grids.pick(numbers);
  return grids;
}

/// What `scored` returns.
template <class GridsType>
struct Scored : GridsType {
  static constexpr bool has_table = true;
  LetterTable table;
};

/// Grids of letters whose cell function takes the two letters' score, as a std::int8_t, in their place. That is several
/// times faster than a cell function that looks the score up itself.
template <class RowView, class ColumnView, bool kIsBatch>
auto scored(Grids<RowView, ColumnView, kIsBatch> grids, const LetterTable& table) {
  static_assert(sizeof(typename RowView::Value) == 1 && sizeof(typename ColumnView::Value) == 1,
                "specwave: a letter table scores bytes");
  return Scored<Grids<RowView, ColumnView, kIsBatch>>{std::move(grids), table};
}

}  // namespace specwave
