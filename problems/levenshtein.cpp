#include <specwave/problems/levenshtein.hpp>

#include <specwave/problems/edits/call.hpp>
#include <specwave/problems/edits/paths.hpp>
#include <specwave/problems/edits/tuning.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

namespace specwave::detail::edits {
namespace {

using problems::Detail;

/// The best infix of each pair. A lone target is cut into windows, and a long query tried with ever higher limits.
class Infixes {
 public:
  Infixes(Solver& solver, const PairList& pairs, std::span<int> values, std::span<Columns> columns)
      : solver_(solver), items_(pairs), values_(values), columns_(columns) {
    if (pairs.targets.count != 1) return;
    items_.targets = windows_of(pairs.targets.letters, pairs.queries, pairs.most, solver.kernels);
    items_.is_all = true;
    windows_ = items_.targets.count;
  }

  void measure() {
    const bool are_short = std::min(items_.queries.longest() / 2, items_.most) <= strip_letters;
    if (are_short && windows_ == 1) return solver_.measure(items_, Want::least, values_, columns_);
    std::ranges::fill(values_, over_limit);
    are_short ? measure_at_once() : measure_in_rounds();
  }

 private:
  void measure_at_once() {
    Buffer<int> found(static_cast<std::size_t>(items_.count()));
    Buffer<Columns> places(columns_.empty() ? 0 : found.size());
    solver_.measure(items_, Want::least, found, places);
    for (std::size_t i = 0; i < found.size(); ++i)
      take(static_cast<Index>(i), {found[i], places.empty() ? Columns{} : places[i]});
  }

  void measure_in_rounds() {
    std::vector<Index> open(static_cast<std::size_t>(items_.count()));
    std::ranges::iota(open, 0);
    for (Index limit = tuning::edits::first_infix_limit; !open.empty(); limit *= tuning::edits::infix_limit_growth) {
      const auto is_last_try = [&](const Task& task) {
        return limit >= task.most || tuning::edits::infix_limit_growth * limit >= task.rows;
      };
      std::vector<Task> tasks;
      tasks.reserve(open.size());
      for (const Index item : open) {
        if (Task& task = tasks.emplace_back(items_[item]); !is_last_try(task)) task.most = static_cast<int>(limit);
      }
      const Buffer<Outcome> outcomes = solver_.measure(tasks, Mode::infix, Want::least);
      for (std::size_t i = 0; i < open.size(); ++i) take(open[i], outcomes[i]);
      std::erase_if(open,
                    [&](Index item) { return values_[pair_of(item)] != over_limit || is_last_try(items_[item]); });
    }
  }

  std::size_t pair_of(Index item) const { return static_cast<std::size_t>(item / windows_); }

  void take(Index item, const Outcome& outcome) {
    const std::size_t pair = pair_of(item);
    if (outcome.value == over_limit || (values_[pair] != over_limit && outcome.value > values_[pair])) return;
    const bool is_better = std::exchange(values_[pair], outcome.value) != outcome.value;
    if (columns_.empty()) return;
    const auto begin = static_cast<int>(windows_ == 1 ? 0 : items_.targets.begin(item % windows_));
    const Columns own{begin + outcome.columns.first, begin + outcome.columns.last};
    Columns& all = columns_[pair];
    all = is_better ? own : Columns{std::min(all.first, own.first), std::max(all.last, own.last)};
  }

  Solver& solver_;
  PairList items_;
  Index windows_ = 1;
  std::span<int> values_;
  std::span<Columns> columns_;
};

/// Looks again only between the first and the last, where those differ.
void list_all_ends(Solver& solver, const PairList& pairs, std::span<const Columns> columns, Findings& found) {
  const std::size_t count = found.distances.size();
  std::vector<Part> parts;
  std::vector<std::size_t> owners;
  std::vector<std::pair<std::size_t, Index>> ends;
  for (std::size_t i = 0; i < count; ++i) {
    const Task task = pairs[static_cast<Index>(i)];
    const int distance = found.distances[i];
    if (distance == over_limit) continue;
    auto [first, last] = pairs.mode == Mode::global ? Columns{task.columns, task.columns} : columns[i];
    if (pairs.mode == Mode::infix && task.rows == 0) last = task.columns;
    if (first == last) {
      ends.emplace_back(i, first);
    } else {
      const int skipped = pairs.mode == Mode::infix ? std::max(first - task.rows - distance, 0) : 0;
      parts.push_back({task.query, task.target + skipped, task.rows, last - skipped, distance});
      owners.push_back(i);
    }
  }
  const auto single = std::ssize(ends);
  for_each_end(solver, parts, pairs.mode, [&](std::size_t i, int column, int /*distance*/) {
    ends.emplace_back(owners[i], parts[i].target + column - pairs[static_cast<Index>(owners[i])].target);
  });
  std::ranges::inplace_merge(ends, ends.begin() + single);
  found.first_ends.assign(count + 1, 0);
  for (const auto& [owner, end] : ends) {
    ++found.first_ends[owner + 1];
    found.all_ends.push_back(end);
  }
  std::partial_sum(found.first_ends.begin(), found.first_ends.end(), found.first_ends.begin());
}

Findings compare(Solver& solver, const PairList& pairs, const problems::LevenshteinOptions& options) {
  const auto count = static_cast<std::size_t>(pairs.count());
  Findings found{.distances = Buffer<int>(count)};
  const bool has_places = options.detail != Detail::distance;
  Buffer<Columns> columns(pairs.mode != Mode::global && (has_places || options.all_ends) ? count : 0);
  if (pairs.mode == Mode::infix) {
    Infixes(solver, pairs, found.distances, columns).measure();
  } else {
    solver.measure(pairs, Want::least, found.distances, columns);
  }
  if (options.all_ends) list_all_ends(solver, pairs, columns, found);
  if (!has_places) return found;

  found.parts = Buffer<Part>(count);
  solver.kernels.on_host(count, {10}, [&](std::size_t i, std::byte* /*scratch*/) {
    const Task task = pairs[static_cast<Index>(i)];
    const bool has_end = pairs.mode != Mode::global && found.distances[i] != over_limit;
    found.parts[i] = {task.query, task.target, task.rows, has_end ? columns[i].first : task.columns,
                      found.distances[i]};
  });
  if (pairs.mode == Mode::infix) find_beginnings(solver, found.parts);
  if (options.detail == Detail::path) found.edits = trace(solver, found.parts);
  solver.kernels.on_host(count, {5}, [&](std::size_t i, std::byte* /*scratch*/) {
    found.parts[i].target -= pairs.targets.begin(pairs.target_of(static_cast<Index>(i)));
  });
  return found;
}

}  // namespace
}  // namespace specwave::detail::edits

namespace specwave::problems {

Matches levenshtein(AnyBackend backend, const Pairs& pairs, const LevenshteinOptions& options) {
  namespace edits = detail::edits;
  const edits::PairList list{edits::strings_of(pairs.queries), edits::strings_of(pairs.targets), pairs.is_all,
                             options.mode, edits::checked_limit(options.max_distance)};
  if (list.is_all && list.queries.count > detail::max_rows / std::max(list.targets.count, Index{1}))
    detail::refuse(std::to_string(list.queries.count) + " queries and " + std::to_string(list.targets.count) +
                   " targets make too many pairs");
  const std::array letters{pairs.queries.values(), pairs.targets.values()};
  Report report;
  edits::Findings found;
  edits::run_on(backend, list, letters, report, [&](edits::Kernels& kernels) {
    edits::Solver solver(kernels, letters, options.matching);
    found = edits::compare(solver, list, options);
  });
  return {std::move(found), std::move(report)};
}

}  // namespace specwave::problems
