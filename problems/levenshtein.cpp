#include <specwave/problems/levenshtein.hpp>

#include <specwave/problems/edits/call.hpp>
#include <specwave/problems/edits/paths.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

namespace specwave::detail::edits {
namespace {

using problems::Detail;

/// Infixes of one target: each query's best over the windows.
void measure_in_windows(Solver& solver, const PairList& pairs, const Strings& windows, std::span<int> values,
                        std::span<Columns> columns) {
  const PairList all{pairs.queries, windows, true, Mode::infix, pairs.most};
  Buffer<int> found(static_cast<std::size_t>(all.count()));
  Buffer<Columns> places(columns.empty() ? 0 : found.size());
  solver.measure(all, Want::least, found, places);
  std::ranges::fill(values, over_limit);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto query = static_cast<std::size_t>(all.query_of(static_cast<Index>(i)));
    if (found[i] == over_limit || (values[query] != over_limit && found[i] > values[query])) continue;
    const bool is_better = std::exchange(values[query], found[i]) != found[i];
    if (columns.empty()) continue;
    const auto begin = static_cast<int>(windows.begin(all.target_of(static_cast<Index>(i))));
    const Columns own{begin + places[i].first, begin + places[i].last};
    columns[query] =
        is_better ? own : Columns{std::min(columns[query].first, own.first), std::max(columns[query].last, own.last)};
  }
}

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
  std::inplace_merge(ends.begin(), ends.begin() + single, ends.end());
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
  const Strings windows = windows_of(pairs.targets.letters, pairs.queries, pairs.most, solver.kernels);
  if (pairs.mode == Mode::infix && pairs.targets.count == 1 && windows.count > 1) {
    measure_in_windows(solver, pairs, windows, found.distances, columns);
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
