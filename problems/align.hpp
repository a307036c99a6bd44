// Alignment with a substitution matrix and affine gaps (Gotoh 1982).
#pragma once

#include <specwave/problems/alignment.hpp>
#include <specwave/problems/blosum62.hpp>
#include <specwave/problems/narrow_first.hpp>
#include <specwave/specwave.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>

namespace specwave::problems {

/// A gap of n letters costs `gap_open + n * gap_extend`. Each is from 0 to a million.
struct Scoring {
  LetterTable letters = blosum62();
  int gap_open = 11;
  int gap_extend = 1;
};

template <class Score, bool kIsLocal>
struct AlignRecurrence {
  static constexpr bool runs_on_device = true;

  /// The best score, and the best of those that end in either kind of gap, before its first letter is paid for.
  struct Cell {
    Score best;
    Score down;
    Score right;
  };
  enum Layer { anywhere, in_gap_down, in_gap_right };

  /// Below every real score, with room for what is subtracted from it.
  static constexpr Score unreachable = std::numeric_limits<Score>::min() / 8 * 7;

  Score first_letter;  ///< of a gap
  Score next_letter;
  bool has_free_borders;

  SPECWAVE_FN Cell operator()(Cell above, Cell left, Cell diagonal, std::int8_t pair) const {
    const Score down = std::max(minus(above.down, next_letter), above.best);
    const Score right = std::max(minus(left.right, next_letter), left.best);
    const Score best = std::max(minus(std::max(down, right), first_letter), static_cast<Score>(diagonal.best + pair));
    return {kIsLocal ? std::max(best, Score{0}) : best, down, right};
  }

  SPECWAVE_FN Cell border(int row, int column) const {
    const int gap = has_free_borders || row + column == 0 ? 0 : first_letter + (row + column - 1) * next_letter;
    return {static_cast<Score>(-gap), unreachable, unreachable};
  }
  SPECWAVE_FN static Cell outside() { return {unreachable, unreachable, unreachable}; }
  SPECWAVE_FN static Score score(Cell cell) { return cell.best; }

  SPECWAVE_FN Move back(int& layer, const Around<Cell>& at, std::int8_t pair) const {
    if (layer == anywhere) {
      if (kIsLocal && at.cell.best == 0) return Move::none;
      if (at.cell.best == at.diagonal.best + pair) return Move::diagonal;
      layer = at.cell.down >= at.cell.right ? in_gap_down : in_gap_right;
    }
    const bool is_down = layer == in_gap_down;
    if (is_down ? at.cell.down == at.above.best : at.cell.right == at.left.best) layer = anywhere;
    return is_down ? Move::down : Move::right;
  }

  SPECWAVE_FN static Score minus(Score a, Score b) { return static_cast<Score>(a - b); }

  /// Whether no score of a grid with such a side can reach `unreachable`: a diagonal and one gap lead to any cell.
  static bool holds(const Scoring& scoring, Index side) {
    const Index gap = scoring.gap_open + scoring.gap_extend;
    const Index step = std::max(scoring.letters.largest_magnitude(), scoring.gap_extend);
    return 3 * gap + (side + 1) * step < -Index{unreachable} &&
           2 * gap + 128 < unreachable - Index{std::numeric_limits<Score>::min()};
  }

  /// A local alignment whose best score is no higher has not overflowed. Negative if that cannot be told.
  static int highest_exact(const Scoring& scoring) {
    using Limits = std::numeric_limits<Score>;
    const bool gaps_fit = unreachable - scoring.gap_open - scoring.gap_extend >= Limits::min();
    return gaps_fit ? Limits::max() - scoring.letters.largest_magnitude() : -1;
  }
};

}  // namespace specwave::problems

// specwave::problems holds the kernels.
namespace specwave::detail::wave {

template <class Score, bool kIsLocal>
using AlignSweep = Sweep<problems::AlignRecurrence<Score, kIsLocal>, char, char, true, kIsLocal>;

extern template class CpuKernels<AlignSweep<std::int8_t, true>>;
extern template class CpuKernels<AlignSweep<std::int16_t, false>>;
extern template class CpuKernels<AlignSweep<std::int16_t, true>>;
extern template class CpuKernels<AlignSweep<int, false>>;
extern template class CpuKernels<AlignSweep<int, true>>;
extern template struct OnGpu<AlignSweep<int, false>>;
extern template struct OnGpu<AlignSweep<int, true>>;
template <bool kIsLocal>
constexpr bool is_prebuilt<AlignSweep<int, kIsLocal>> = true;

}  // namespace specwave::detail::wave

namespace specwave::problems {
inline namespace SPECWAVE_DIALECT {

/// Returns `solve(processor, recurrence, letters, end)`, with the narrowest scores that cannot overflow and that the
/// processor gains by.
template <class Backend, class GridsType, class Solve>
auto with_align_recurrence(Backend& backend, const GridsType& grids, Ends ends, const Scoring& scoring,
                           const Solve& solve) {
  using Narrow = AlignRecurrence<std::int16_t, false>;
  using Wide = AlignRecurrence<int, false>;
  for (const int cost : {scoring.gap_open, scoring.gap_extend}) {
    if (cost < 0 || cost > 1'000'000)
      detail::refuse("a gap's costs are from 0 to a million, got " + std::to_string(cost));
  }
  // With free borders the diagonal alone leads to any cell.
  const Index side =
      ends == Ends::global ? grids.longest() : std::min(grids.rows().longest(), grids.columns().longest());
  if (!Wide::holds(scoring, side))
    detail::refuse("with this scoring, an alignment of " + std::to_string(side) + " letters could overflow 32 bits");

  const auto letters = scored(grids, scoring.letters);
  return choose_processor<Narrow, Wide>(backend, letters, [&]<class Processor>(Processor& processor) {
    const auto with = [&]<class Score>(Score next_letter) {
      const auto first_letter = static_cast<Score>(scoring.gap_open + next_letter);
      if (ends == Ends::local)
        return solve(processor, AlignRecurrence<Score, true>{first_letter, next_letter, true}, letters, best_cell);
      const AlignRecurrence<Score, false> recurrence{first_letter, next_letter, ends == Ends::semi_global};
      return ends == Ends::global ? solve(processor, recurrence, letters, last_cell)
                                  : solve(processor, recurrence, letters, best_edge_cell);
    };
    if constexpr (!std::is_same_v<Processor, Cuda>) {
      if (Narrow::holds(scoring, side)) return with(static_cast<std::int16_t>(scoring.gap_extend));
    }
    return with(scoring.gap_extend);
  });
}

/// The best score, as a Found<int> with the place where that alignment ends. The sequences are bytes.
template <class Backend, class GridsType>
auto align_score(Backend&& backend, const GridsType& grids, Ends ends, const Scoring& scoring = {},
                 const Options& options = {}) {
  const auto solve = [&]<class Processor, class End>(Processor& processor, const auto& recurrence, const auto& letters,
                                                     End end) {
    const auto scores_by = [&](const auto& cells) {
      return [&, cells](const auto& some) {
        return wavefront(processor, cells, some, end, options).map([](const auto& found) {
          return Found<int>{found.value.best, found.row, found.column};
        });
      };
    };
    // Unrelated sequences, which are most of a search, have local scores that fit a byte.
    if constexpr (std::is_same_v<Processor, Cpu> && GridsType::is_batch &&
                  std::is_same_v<const End, decltype(best_cell)>) {
      using Bytes = AlignRecurrence<std::int8_t, true>;
      if (const int highest = Bytes::highest_exact(scoring); highest >= 0) {
        const Bytes bytes{static_cast<std::int8_t>(recurrence.first_letter),
                          static_cast<std::int8_t>(recurrence.next_letter), true};
        const auto is_exact = [highest](const Found<int>& found) { return found.value <= highest; };
        return detail::narrow_first(letters, scores_by(bytes), is_exact, scores_by(recurrence));
      }
    }
    return scores_by(recurrence)(letters);
  };
  return with_align_recurrence(backend, grids, ends, scoring, solve);
}

/// The same as an Alignment. From its end back, it takes a diagonal where it can, and else a move down; it leaves a
/// gap, and a local one stops, as soon as it can.
template <class Backend, class GridsType>
auto align(Backend&& backend, const GridsType& grids, Ends ends, const Scoring& scoring = {},
           const Options& options = {}) {
  const auto solve = [&](auto& processor, const auto& recurrence, const auto& letters, auto end) {
    return wavefront(processor, recurrence, letters, path_to(end), options).map([&](auto path) {
      if (ends == Ends::global) path.extend_to_origin();
      const int score = path.end.value.best;
      return Alignment<int>::of(score, std::move(path));
    });
  };
  return with_align_recurrence(backend, grids, ends, scoring, solve);
}

}  // namespace SPECWAVE_DIALECT
}  // namespace specwave::problems
