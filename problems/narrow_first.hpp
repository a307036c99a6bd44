// Solves a batch with cells that are fast but may overflow, and again with wider ones where they have.
#pragma once

#include <specwave/problems/tuning.hpp>
#include <specwave/specwave.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace specwave::detail {

/// Returns what `wide(grids)` would. `narrow` gives the same values, except where they fail `is_exact`. It gets a
/// sample of the grids first, and the others only if it does well on that.
template <class GridsType, class Narrow, class IsExact, class Wide>
auto narrow_first(const GridsType& grids, const Narrow& narrow, const IsExact& is_exact, const Wide& wide) {
  namespace tuned = tuning::narrow_cells;
  const Index stride = std::max(tuned::grids_per_sample, grids.count() / tuned::most_samples);
  if (grids.count() < stride) return wide(grids);

  decltype(wide(grids)) all;
  all.value.resize(static_cast<std::size_t>(grids.count()));
  std::vector<Index> overflowed;
  const auto solve = [&](const auto& way, const std::vector<Index>& numbers, bool is_sure) {
    if (numbers.empty()) return;
    auto [values, report] = way(only(grids, numbers));
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (is_sure || is_exact(values[i])) {
        all.value[static_cast<std::size_t>(numbers[i])] = std::move(values[i]);
      } else {
        overflowed.push_back(numbers[i]);
        report.rows -= grids.region(numbers[i]).rows();
      }
    }
    report.rows_by_wavefront = std::min(report.rows_by_wavefront, report.rows);
    all.report = report.after(all.report);
  };

  std::vector<Index> sample;
  std::vector<Index> others;
  for (Index grid = 0; grid < grids.count(); ++grid) (grid % stride == stride / 2 ? sample : others).push_back(grid);
  solve(narrow, sample, false);
  if (tuned::grids_per_overflow * overflowed.size() < sample.size()) {
    solve(narrow, others, false);
  } else {
    overflowed.insert(overflowed.end(), others.begin(), others.end());
  }
  std::ranges::sort(overflowed);
  solve(wide, std::exchange(overflowed, {}), true);
  return all;
}

}  // namespace specwave::detail
