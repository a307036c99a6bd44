#include <specwave/problems/edits/drift.hpp>

#include <specwave/problems/edits/tuning.hpp>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <vector>

namespace specwave::detail::edits {
namespace {

namespace tuned = tuning::edits;

/// For the sample at each of these rows, the least limit whose band holds an occurrence; or INT_MAX if that of `most`
/// has none.
std::vector<int> limits_to_reach(Solver& solver, const Task& task, std::span<const int> rows, int most) {
  constexpr int overlap = tuned::drift_sample_letters + tuned::drift_sample_edits;
  const Diagonals band = Diagonals::for_limit(Mode::global, task, most);
  std::vector<Task> windows;
  std::vector<std::size_t> samples;
  for (std::size_t sample = 0; sample < rows.size(); ++sample) {
    const int end = std::min(rows[sample] + band.high + overlap, task.columns);
    for (int first = std::max(rows[sample] + band.low, 0); first + overlap < end;
         first += tuned::drift_window_letters - overlap) {
      windows.push_back(Task::of(Mode::infix, task.query + rows[sample], tuned::drift_sample_letters,
                                 task.target + first, std::min(tuned::drift_window_letters, end - first),
                                 tuned::drift_sample_edits));
      samples.push_back(sample);
    }
  }
  Buffer<Outcome> outcomes(windows.size());
  solver.run_in_lanes(windows, Mode::infix, Want::least, outcomes, {});

  std::vector<int> limits(rows.size(), INT_MAX);
  for (std::size_t i = 0; i < windows.size(); ++i) {
    if (outcomes[i].value == over_limit) continue;
    const Index end = windows[i].target - task.target + outcomes[i].columns.first;
    const Index diagonal = end - tuned::drift_sample_letters - rows[samples[i]];
    limits[samples[i]] = static_cast<int>(std::min<Index>(limits[samples[i]], std::abs(2 * diagonal - task.skew)));
  }
  return limits;
}

}  // namespace

FirstTry try_around_path(Solver& solver, const Task& task, int margin) {
  int limit = task.first_limit(Mode::global, margin);
  if (task.rows < tuned::least_sampled_rows || limit == task.most || limit > tuned::most_sampled_band) return {limit};

  std::array<int, tuned::drift_samples> rows{};
  for (int last = 0; int& row : rows) row = last += task.rows / (tuned::drift_samples + 1);
  std::vector<int> limits = limits_to_reach(solver, task, rows, limit);
  std::vector<int> lost;
  for (std::size_t sample = 0; sample < rows.size(); ++sample) {
    if (limits[sample] == INT_MAX) lost.push_back(rows[sample]);
  }
  std::erase(limits, INT_MAX);
  for (const int needed : limits_to_reach(solver, task, lost, std::min(task.most, tuned::most_sampled_band))) {
    if (needed != INT_MAX) limits.push_back(needed);
  }
  for (const int needed : limits) limit = std::max(limit, std::min(needed + margin, task.most));
  return {limit, std::ssize(limits) >= tuned::least_trusted_samples};
}

}  // namespace specwave::detail::edits
