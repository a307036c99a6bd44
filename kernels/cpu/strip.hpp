// Computes a strip of a wavefront: in SIMD lanes, along its anti-diagonals or in stripes; or cell by cell.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/diagonal_inputs.hpp>
#include <specwave/kernels/cpu/instruction_set.hpp>
#include <specwave/kernels/cpu/lanes.hpp>
#include <specwave/kernels/cpu/lockstep.hpp>
#include <specwave/kernels/cpu/peaks.hpp>
#include <specwave/kernels/cpu/relay.hpp>
#include <specwave/kernels/cpu/stripes.hpp>
#include <specwave/kernels/wavefront/sweep.hpp>
#include <specwave/kernels/wavefront/tuning.hpp>

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace specwave::detail::cpu {

/// The plain loops.
template <class Sweep>
SPECWAVE_INLINE void run_row_by_row(wave::Strip<Sweep>& strip) {
  using wave::Keep;
  using wave::Seek;
  const wave::Region& region = strip.region;
  for (int row = strip.top + 1; row <= strip.bottom; ++row) {
    const int first = region.first_column(row);
    const int last = region.last_column(row);
    auto diagonal = strip.above(row, first - 1);
    auto left = strip.edge(row, first - 1);
    for (int column = first; column <= last; ++column) {
      const auto above = strip.above(row, column);
      strip.front[column - first] = left = strip.compute(above, left, diagonal, row, column);
      diagonal = above;
    }

    const auto for_each_cell = [&](const auto& take) SPECWAVE_INLINE_LAMBDA {
      for (int column = first; column <= last; ++column) take(column, strip.front[column - first]);
    };
    if (Sweep::seeks_best) for_each_cell([&](int column, const auto& cell) { strip.offer(row, column, cell); });
    if (strip.keeps_rows() && strip.is_kept_row(row))
      for_each_cell([&](int column, const auto& cell) { strip.in_row(row, column) = cell; });
    if (strip.keep == Keep::lattice) {
      for_each_cell([&](int column, const auto& cell) {
        if (strip.is_kept_column(column)) strip.in_column(row, column) = cell;
      });
    }
    if (const int column = row + strip.summed_diagonal(); strip.seek == Seek::diagonal_sum && column >= first)
      strip.on_summed_diagonal(strip.front[column - first]);
    if (last == region.right) strip.at_right(row, left);
    if (row == strip.bottom) for_each_cell([&](int column, const auto& cell) { strip.at_bottom(column, cell); });
  }
}

/// Row i of the strip meets its column d - i on diagonal d, so a diagonal needs only the two before it. Whole groups of
/// lanes run, and the cells just beyond the diagonal's ends are then put right.
template <class Sweep>
class Diagonals {
  using Cell = typename Sweep::Cell;
  using Strip = wave::Strip<Sweep>;

  static constexpr int lanes = diagonal_lanes<Sweep>;

  /// A cell with stages takes far longer than an unaligned load. So its groups begin at the diagonal's first row, and
  /// the last may run on into spare rows.
  static constexpr bool is_staged =
      wave::HasStages<typename Sweep::Recurrence> && !Sweep::has_table && !Sweep::seeks_best;
  static constexpr int spare_rows = is_staged ? lanes : 0;
  static constexpr int max_rows = tuning::wave::cpu_strip_rows(Sweep::kind) + spare_rows;
  static constexpr int chunk = tuning::wave::cpu_diagonals_per_chunk;

  /// Before row 0 comes the row above the strip, and room that keeps the groups aligned.
  static constexpr Index margin = 64;
  using Diagonal = Lanes<Cell, margin + max_rows>;
  using Inputs = std::conditional_t<Sweep::has_table, ScoredInputs<Sweep, max_rows>, PairedInputs<Sweep, max_rows>>;

 public:
  /// It lies apart, so that the compiler knows that no store to it changes the rest.
  struct Memory {
    alignas(64) Diagonal diagonals[3];
    Inputs inputs;
  };

  SPECWAVE_INLINE Diagonals(Strip& strip, Memory& memory)
      : strip_(strip),
        inputs_(memory.inputs),
        older_(memory.diagonals),
        old_(memory.diagonals + 1),
        current_(memory.diagonals + 2),
        rows_(strip.bottom - strip.top),
        first_row_(strip.top + 1),
        first_column_(strip.first_column()),
        window_{round_up(rows_, int{lanes}) + spare_rows, strip.last_column() - first_column_ + rows_} {}

  SPECWAVE_INLINE void run(InstructionSet set, const Relay& relay) {
    const auto wait_for = [&](int column) SPECWAVE_INLINE_LAMBDA {
      relay.wait_for(std::min(column, strip_.region.last_column(strip_.top)));
    };
    inputs_.begin(set, strip_, window_.rows, [](int i) SPECWAVE_INLINE_LAMBDA { return RowAt{i, i}; });
    const Cell filler = strip_.edge(first_row_, first_column_ - 1);
    for (Diagonal* const diagonal : {older_, old_, current_}) {
      for (Index group = 0; group < window_.rows; group += lanes)
        for_each_lane<lanes>([&](int lane) SPECWAVE_INLINE_LAMBDA { diagonal->set(margin + group + lane, filler); });
    }
    wait_for(first_column_);
    older_->set(margin - 1, strip_.above(first_row_, first_column_ - 1));
    old_->set(margin - 1, strip_.above(first_row_, first_column_));
    current_->set(margin - 1, filler);

    for (int begin = 0; begin < window_.all_diagonals; begin += chunk) {
      const int end = std::min(begin + chunk, window_.all_diagonals);
      wait_for(first_column_ + end);
      inputs_.prepare(strip_, window_, begin, first_on(begin), last_on(end - 1));
      run_chunk(begin, end);
      relay.announce(std::max(first_column_ + end - rows_, 0));
    }
  }

 private:
  /// The rows at the ends of a diagonal, within the pane and the band.
  SPECWAVE_INLINE int first_on(int d) const {
    const int column = first_column_ + d;
    return std::max(std::max(0, column - strip_.region.right), (column - strip_.top - strip_.region.high) >> 1);
  }
  SPECWAVE_INLINE int last_on(int d) const {
    const int column = first_column_ + d;
    return std::min(std::min(rows_ - 1, column - strip_.region.left - 1),
                    (column - first_row_ - strip_.region.low) >> 1);
  }

  SPECWAVE_INLINE void run_chunk(int begin, int end) {
    const int last_top = strip_.region.last_column(first_row_);
    const bool shows_more = strip_.keeps_rows() || strip_.seek == wave::Seek::diagonal_sum;
    const bool shows_bottom = strip_.needs_bottom();
    const int first_shown_right = strip_.needs_right() ? 0 : rows_ - 1;
    for (int d = begin; d < end; ++d) {
      const int column = first_column_ + d;  // of row 0
      const int first = first_on(d);
      const int last = last_on(d);
      if (column < last_top) current_->set(margin - 1, strip_.above(first_row_, column + 1));
      if constexpr (is_staged) {
        compute_in_stages<tuning::wave::cpu_staged_groups>(strip_.recurrence, inputs_, d, first, last, *older_, *old_,
                                                           *current_);
      } else {
        compute(strip_.recurrence, inputs_, d, first, last, *older_, *old_, *current_);
      }
      if (last + 1 < rows_) current_->set(margin + last + 1, strip_.edge(first_row_ + last + 1, column - last - 1));
      if (column - first < strip_.region.right) {
        if (first > 0) current_->set(margin + first - 1, strip_.outside());
      } else if (first_shown_right <= first && first <= last) {
        strip_.at_right(first_row_ + first, cell(first));
      }
      if (shows_bottom && last == rows_ - 1 && first <= last) strip_.at_bottom(column - last, cell(last));
      if (shows_more) show(column, first, last);
      older_ = std::exchange(old_, std::exchange(current_, older_));
    }
  }

  SPECWAVE_INLINE Cell cell(int i) const { return current_->get(margin + i); }

  SPECWAVE_INLINE void compute(const typename Sweep::Recurrence& given, const Inputs& __restrict inputs, int d,
                               int first, int last, const Diagonal& __restrict older, const Diagonal& __restrict old,
                               Diagonal& __restrict current) {
    Local<typename Sweep::Recurrence> recurrence = given;
    const Index place = Inputs::place(window_, d);
    Peaks<Sweep, lanes> peaks;
    for (Index group = first & -lanes; group <= last; group += lanes) {
      for_each_lane<lanes>([&](int lane) SPECWAVE_INLINE_LAMBDA {
        const Index i = margin + group + lane;
        const Cell computed =
            inputs.compute(recurrence, place, group, lane, old.get(i - 1), old.get(i), older.get(i - 1));
        current.set(i, computed);
        peaks.note(recurrence, lane, computed);
      });
    }
    // A later diagonal lies further from the origin, and so wins no tie.
    peaks.template for_each_rival<false>(strip_.summary, [&](int lane, auto /*peak*/) SPECWAVE_INLINE_LAMBDA {
      for (int i = first + ((lane - first) & (lanes - 1)); i <= last; i += lanes)
        strip_.offer(first_row_ + i, first_column_ + d - i, cell(i));
    });
  }

  /// Takes kGroups through each stage before the next, so that their chains of operations overlap; then fewer.
  template <int kGroups>
  SPECWAVE_INLINE void compute_in_stages(const typename Sweep::Recurrence& given, const Inputs& __restrict inputs,
                                         int d, int first, int last, const Diagonal& __restrict older,
                                         const Diagonal& __restrict old, Diagonal& __restrict current) {
    constexpr int count = kGroups * lanes;
    Local<typename Sweep::Recurrence> recurrence = given;
    const Index place = Inputs::place(window_, d);
    for (; first + count - lanes <= last; first += count) {
      const Index slot = margin + first;
      Lanes<Cell, count> cells;
      for_each_lane<count>([&](int lane) SPECWAVE_INLINE_LAMBDA {
        cells.set(lane, recurrence.start(old.get(slot + lane - 1), old.get(slot + lane), older.get(slot + lane - 1)));
      });
      SPECWAVE_KEEP_ROLLED
      for (int stage = 0; stage < Sweep::Recurrence::stages; ++stage) {
        const auto advance = [&](const auto&... all) SPECWAVE_INLINE_LAMBDA { return recurrence.stage(all...); };
        for_each_lane<count>([&](int lane) SPECWAVE_INLINE_LAMBDA {
          cells.set(lane, inputs.compute(advance, place, first, lane, cells.get(lane), stage));
        });
      }
      for_each_lane<count>([&](int lane) SPECWAVE_INLINE_LAMBDA { current.set(slot + lane, cells.get(lane)); });
    }
    if constexpr (kGroups > 1) compute_in_stages<kGroups - 1>(given, inputs, d, first, last, older, old, current);
  }

  /// Hands on the cells of the summed diagonal and of kept lines.
  SPECWAVE_INLINE void show(int column, int first, int last) {
    if (strip_.seek == wave::Seek::diagonal_sum) {
      const int twice = column - first_row_ - strip_.summed_diagonal();
      if (twice % 2 == 0 && 2 * first <= twice && twice <= 2 * last) strip_.on_summed_diagonal(cell(twice / 2));
    }
    if (!strip_.keeps_rows()) return;
    const int spacing = strip_.work.spacing();
    for (int i = first + ((strip_.region.top - first_row_ - first) & (spacing - 1)); i <= last; i += spacing)
      strip_.in_row(first_row_ + i, column - i) = cell(i);
    if (strip_.keep != wave::Keep::lattice) return;
    for (int i = first + ((column - first - strip_.region.left) & (spacing - 1)); i <= last; i += spacing)
      strip_.in_column(first_row_ + i, column - i) = cell(i);
  }

  Strip& strip_;
  Inputs& inputs_;
  Diagonal* older_;
  Diagonal* old_;
  Diagonal* current_;
  int rows_;
  int first_row_;
  int first_column_;
  ColumnWindow window_;
};

/// Runs a task's strips. Without `uses_lanes` their cells run in the order of the plain loops.
template <class Sweep>
void run_strips(InstructionSet set, bool uses_lanes, const Sweep& sweep, const wave::Task& task, const Relay& relay) {
  const wave::Region& region = sweep.work.panes[task.pane].region;
  const bool is_thin = std::min(region.width(), region.height()) < tuning::wave::cpu_least_vector_side;
  for (int top = task.top; top < task.bottom; top += sweep.work.strip_rows) {
    const auto with_strip = [&](const auto& run) SPECWAVE_INLINE_LAMBDA {
      Local<typename Sweep::Recurrence> recurrence = sweep.recurrence;
      const wave::Work work = sweep.work;
      wave::Strip<Sweep> strip(recurrence, work, task, top);
      run(strip);
      strip.store_summary();
    };
    const auto run_as = [&]<class Kernel>(std::type_identity<Kernel> /*kernel*/) SPECWAVE_INLINE_LAMBDA {
      typename Kernel::Memory memory;
      with_strip([&](auto& strip) SPECWAVE_INLINE_LAMBDA { Kernel(strip, memory).run(set, relay); });
    };
    if constexpr (Sweep::has_table && is_made_of_words<typename Sweep::Cell> &&
                  !std::is_floating_point_v<typename wave::Strip<Sweep>::Summary::Score>) {
      if (uses_lanes && suits_stripes(wave::Strip<Sweep>(sweep.recurrence, sweep.work, task, top), vector_bytes(set))) {
        run_with_vector_bytes(set, [&](auto lanes) SPECWAVE_INLINE_LAMBDA {
          run_as(std::type_identity<Stripes<Sweep, decltype(lanes)::value>>{});
        });
        continue;
      }
    }
    if (uses_lanes && !is_thin) {
      run_vectorised(set, [&]() SPECWAVE_INLINE_LAMBDA { run_as(std::type_identity<Diagonals<Sweep>>{}); });
    } else {
      relay.wait_for(region.last_column(top));
      run_scalar(set, [&]() SPECWAVE_INLINE_LAMBDA {
        with_strip([](auto& strip) SPECWAVE_INLINE_LAMBDA { run_row_by_row(strip); });
      });
      relay.announce(region.right);
    }
  }
}

}  // namespace specwave::detail::cpu
