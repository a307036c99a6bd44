// A user's recurrence at work: all that the processors' kernels have in common.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/wavefront/tuning.hpp>
#include <specwave/kernels/wavefront/work.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

namespace specwave {

/// A cell, and the three that it was computed from.
template <class Cell>
struct Around {
  Cell cell;
  Cell above;
  Cell left;
  Cell diagonal;
};

}  // namespace specwave

namespace specwave::detail::wave {

template <class Recurrence>
using CellOf = std::remove_cvref_t<decltype(std::declval<const Recurrence&>().border(0, 0))>;

template <class Recurrence>
concept HasOutside = requires(const Recurrence& recurrence) { recurrence.outside(); };
template <class Recurrence>
concept HasGuess = requires(const Recurrence& recurrence) { recurrence.guess(0, 0); };
template <class Recurrence>
concept HasScore = requires(const Recurrence& recurrence, CellOf<Recurrence> cell) {
  requires std::is_arithmetic_v<std::remove_cvref_t<decltype(recurrence.score(cell))>>;
};
template <class Recurrence>
concept HasIncrement = requires(const Recurrence& recurrence, CellOf<Recurrence> cell) {
  { recurrence.increment(cell) } -> std::integral;
};
template <class Recurrence, class... Inputs>
concept TracesBack = requires(const Recurrence& recurrence, int layer, const Around<CellOf<Recurrence>>& cells,
                              const Inputs&... inputs) {
  { recurrence.back(layer, cells, inputs...) } -> std::same_as<Move>;
};

template <class Recurrence>
concept Forgets = requires { requires Recurrence::forgets; };

template <class Recurrence>
concept HasStages = requires { Recurrence::stages; };

template <class Recurrence>
constexpr int operations_of = tuning::wave::usual_operations;
template <class Recurrence>
  requires requires { Recurrence::operations; }
constexpr int operations_of<Recurrence> = Recurrence::operations;

/// What makes a cell the best. It is 0 where the recurrence has no such thing.
SPECWAVE_CALLS_USER_CODE
template <class Recurrence>
SPECWAVE_FN SPECWAVE_INLINE auto score_of([[maybe_unused]] const Recurrence& recurrence,
                                          [[maybe_unused]] const CellOf<Recurrence>& cell) {
  if constexpr (HasScore<Recurrence>) {
    return recurrence.score(cell);
  } else if constexpr (std::is_arithmetic_v<CellOf<Recurrence>>) {
    return cell;
  } else {
    return 0;
  }
}

/// What a strip has found; see Seek.
template <class Recurrence>
struct Summary {
  using Cell = CellOf<Recurrence>;
  using Score = decltype(score_of(std::declval<const Recurrence&>(), std::declval<const Cell&>()));
  using Limits = std::numeric_limits<Score>;
  static constexpr Score least_score =
      Limits::has_infinity ? static_cast<Score>(-Limits::infinity()) : Limits::lowest();

  Cell cell{};
  Score score = least_score;
  int row = max_side + 1;
  int column = max_side + 1;
  std::uint64_t sum = 0;

  SPECWAVE_FN bool has_cell() const { return row <= max_side; }

  /// Of equal scores the one nearest to the origin wins, and of those the highest. A NaN never does.
  SPECWAVE_FN SPECWAVE_INLINE bool is_beaten_by(Score other, int other_row, int other_column) const {
    const int nearer_by = row + column - (other_row + other_column);
    const bool wins_tie = nearer_by > (other_row < row ? -1 : 0);
    return other == score ? wins_tie : other > score;
  }

  SPECWAVE_FN SPECWAVE_INLINE void offer(const Cell& other, Score other_score, int other_row, int other_column) {
    if (is_beaten_by(other_score, other_row, other_column)) *this = {other, other_score, other_row, other_column, sum};
  }

  SPECWAVE_FN SPECWAVE_INLINE void merge(const Summary& other) {
    offer(other.cell, other.score, other.row, other.column);
    sum += other.sum;
  }
};

/// The types of one call. With a table, the cell function takes the inputs' score in their place.
template <class RecurrenceType, class RowType, class ColumnType, bool kHasTable, bool kSeeksBest>
struct Sweep {
  using Recurrence = RecurrenceType;
  using RowInput = RowType;
  using ColumnInput = ColumnType;
  using Cell = CellOf<Recurrence>;
  static constexpr bool has_table = kHasTable;
  static constexpr bool seeks_best = kSeeksBest;
  static constexpr bool traces =
      kHasTable ? TracesBack<Recurrence, std::int8_t> : TracesBack<Recurrence, RowInput, ColumnInput>;
  static constexpr CellKind kind{sizeof(Cell), sizeof(RowInput), operations_of<Recurrence>, kHasTable,
                                 Forgets<Recurrence>};

  Recurrence recurrence;
  Work work;
};

/// One pane of a sweep: its inputs, the cells around it, and those that it keeps.
template <class Sweep>
class PaneView {
 public:
  using Recurrence = typename Sweep::Recurrence;
  using Cell = typename Sweep::Cell;

  /// A kernel may pass its own copy of the recurrence.
  SPECWAVE_FN PaneView(const Recurrence& own_recurrence, const Work& given_work, Index pane)
      : recurrence(own_recurrence), work(given_work), region(work.panes[pane].region), pane_(work.panes[pane]) {}

  SPECWAVE_FN SPECWAVE_INLINE const auto& row_input(int row) const {
    return input<typename Sweep::RowInput>(work.row_inputs, pane_.row_input + row - 1);
  }
  SPECWAVE_FN SPECWAVE_INLINE const auto& column_input(int column) const {
    return input<typename Sweep::ColumnInput>(work.column_inputs, pane_.column_input + column - 1);
  }

  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN SPECWAVE_INLINE Cell compute(const Cell& above, const Cell& left, const Cell& diagonal, int row,
                                           int column) const {
    if constexpr (Sweep::has_table) {
      return recurrence(above, left, diagonal, looked_up(row, column));
    } else {
      return recurrence(above, left, diagonal, row_input(row), column_input(column));
    }
  }

  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN SPECWAVE_INLINE Move back(int& layer, const Around<Cell>& cells, int row, int column) const {
    if constexpr (Sweep::has_table) {
      return recurrence.back(layer, cells, looked_up(row, column));
    } else {
      return recurrence.back(layer, cells, row_input(row), column_input(column));
    }
  }

  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN SPECWAVE_INLINE Cell outside() const {
    if constexpr (HasOutside<Recurrence>) {
      return recurrence.outside();
    } else {
      return recurrence.border(0, 0);  // there is no band then, so no result depends on it
    }
  }

  /// A cell that lies outside the band, or in the row above the pane, or in the column to its left.
  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN SPECWAVE_INLINE Cell edge(int row, int column) const {
    if (!region.is_in_band(row, column)) return outside();
    if (work.edges == nullptr) return recurrence.border(row, column);
    return reinterpret_cast<const Cell*>(
        work.edges)[row == region.top ? column - region.left : region.columns() + row - region.top];
  }

  /// A cell of the edges or of the lattice.
  SPECWAVE_FN SPECWAVE_INLINE Cell known(int row, int column) const {
    if (row == region.top || column == region.left || !region.is_in_band(row, column)) return edge(row, column);
    return is_kept_row(row) ? in_row(row, column) : in_column(row, column);
  }

  SPECWAVE_FN SPECWAVE_INLINE bool is_kept_row(int row) const {
    return ((row - region.top) & (work.spacing() - 1)) == 0;
  }
  SPECWAVE_FN SPECWAVE_INLINE bool is_kept_column(int column) const {
    return ((column - region.left) & (work.spacing() - 1)) == 0;
  }
  SPECWAVE_FN SPECWAVE_INLINE Cell& in_row(int row, int column) const {
    return kept(work.place_in_row(region, row, column));
  }
  SPECWAVE_FN SPECWAVE_INLINE Cell& in_column(int row, int column) const {
    return kept(work.place_in_column(region, row, column));
  }

  const Recurrence& recurrence;
  const Work& work;
  const Region region;

 protected:
  SPECWAVE_FN SPECWAVE_INLINE Cell& kept(Index place) const {
    return reinterpret_cast<Cell*>(work.kept)[pane_.first_kept + place];
  }
  SPECWAVE_FN Index first_summary() const { return pane_.first_summary; }

 private:
  SPECWAVE_FN SPECWAVE_INLINE std::int8_t looked_up(int row, int column) const {
    return (*work.table)(static_cast<char>(row_input(row)), static_cast<char>(column_input(column)));
  }

  template <class T>
  SPECWAVE_FN SPECWAVE_INLINE static const T& input(const Extent& inputs, Index i) {
    return *reinterpret_cast<const T*>(inputs.first + i * inputs.stride_bytes);
  }

  const Pane& pane_;
};

/// Rows (top, bottom] of a task. A kernel computes their cells in its own order, and shows here those that may matter.
/// The threads of a team each have one, and merge their summaries.
template <class Sweep>
class Strip : public PaneView<Sweep> {
  using View = PaneView<Sweep>;

 public:
  using Cell = typename Sweep::Cell;
  using Summary = wave::Summary<typename Sweep::Recurrence>;
  using View::region;
  using View::work;

  SPECWAVE_FN Strip(const typename Sweep::Recurrence& own_recurrence, const Work& given_work, const Task& task,
                    int first_top)
      : View(own_recurrence, given_work, task.pane),
        top(first_top),
        bottom(std::min(top + work.strip_rows, task.bottom)),
        seek(task.writes && top >= task.origin ? work.seek : Seek::nothing),
        keep(task.writes && top >= task.origin ? work.keep : Keep::nothing),
        leaves_front(bottom < task.bottom || task.leaves_front),
        front(front_of(task, bottom)),
        front_above_(front_of(task, top)) {}

  SPECWAVE_FN bool begins_leg() const { return front != front_above_; }

  SPECWAVE_FN int first_column() const { return region.first_column(top + 1); }
  SPECWAVE_FN int last_column() const { return region.last_column(bottom); }
  SPECWAVE_FN int summed_diagonal() const { return region.right - region.bottom; }

  SPECWAVE_FN bool keeps_rows() const { return keep == Keep::all_cells || keep == Keep::lattice; }

  /// Whether `at_bottom` has anything to do.
  SPECWAVE_FN bool needs_bottom() const {
    return leaves_front || keep == Keep::last_row || seek == Seek::best_edge_cell;
  }

  /// Whether `at_right` has, above the last row.
  SPECWAVE_FN bool needs_right() const { return keep == Keep::last_column || seek == Seek::best_edge_cell; }

  /// A cell of the row before `row`, which is what the front holds.
  SPECWAVE_FN SPECWAVE_INLINE Cell above(int row, int column) const {
    const int first = region.first_column(row - 1);
    const bool is_computed = row - 1 > region.top && first <= column && column <= region.last_column(row - 1);
    return is_computed ? (row - 1 == top ? front_above_ : front)[column - first] : this->edge(row - 1, column);
  }

  /// Takes each cell of the last row, once the one above the strip in the same column has been read.
  SPECWAVE_FN SPECWAVE_INLINE void at_bottom(int column, const Cell& cell) {
    const int place = column - region.first_column(bottom);
    if (leaves_front) front[place] = cell;
    if (bottom != region.bottom) return;
    if (keep == Keep::last_row) this->kept(place) = cell;
    if (seek == Seek::best_edge_cell) offer(bottom, column, cell);
  }

  SPECWAVE_FN SPECWAVE_INLINE void at_right(int row, const Cell& cell) {
    if (keep == Keep::last_column) this->kept(row - region.first_row(region.right)) = cell;
    if (seek == Seek::best_edge_cell) offer(row, region.right, cell);
    if (seek == Seek::last_cell && row == region.bottom) summary.offer(cell, Summary::least_score, row, region.right);
  }

  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN SPECWAVE_INLINE void on_summed_diagonal([[maybe_unused]] const Cell& cell) {
    if constexpr (HasIncrement<typename Sweep::Recurrence>)
      summary.sum += static_cast<std::uint64_t>(this->recurrence.increment(cell));
  }

  SPECWAVE_FN SPECWAVE_INLINE void offer(int row, int column, const Cell& cell) {
    summary.offer(cell, score_of(this->recurrence, cell), row, column);
  }

  SPECWAVE_FN void store_summary() const {
    if (seek == Seek::nothing) return;
    reinterpret_cast<Summary*>(work.summaries)[this->first_summary() + (top - region.top) / work.strip_rows] = summary;
  }

  const int top;
  const int bottom;
  const Seek seek;
  const Keep keep;
  const bool leaves_front;
  Cell* const front;
  Summary summary;

 private:
  SPECWAVE_FN Cell* front_of(const Task& task, int row) const {
    return reinterpret_cast<Cell*>(work.fronts) + task.front + work.leg_of(row - task.origin) * work.leg_cells;
  }

  const Cell* const front_above_;
};

}  // namespace specwave::detail::wave
