#include <specwave/problems/edits/paths.hpp>

#include <specwave/problems/edits/tuning.hpp>

#include <algorithm>
#include <cassert>
#include <climits>
#include <utility>
#include <vector>

namespace specwave::detail::edits {
namespace {

/// Whether the part is traced as it is. This is no tuning: it decides which of several best paths is found.
bool is_leaf(const Part& part) {
  constexpr int most_rows = 1 << 16;
  return part.distance <= 0 || part.rows <= 1 || part.columns == 0 ||
         (part.rows <= most_rows && TraceParts::cells(part) <= 2 * (Index{part.rows} + part.columns) + 2048);
}

Task task_of(const Part& part, Mode mode) {
  return Task::of(mode, part.query, part.rows, part.target, part.columns, part.distance);
}

Task from_end(Task task) {
  task.query += task.rows;
  task.target += task.columns;
  task.is_backward = true;
  return task;
}

/// Cuts each part in two at its middle row, in the first column through which a best path passes (Hirschberg 1975).
std::vector<Part> halves_of(Solver& solver, std::span<const Part> parts) {
  std::vector<Task> tasks;
  tasks.reserve(2 * parts.size());
  for (const Part& part : parts) {
    tasks.emplace_back(task_of(part, Mode::global)).rows = part.rows / 2;
    tasks.emplace_back(from_end(task_of(part, Mode::global))).rows = part.rows - part.rows / 2;
  }
  const LastRows kept = solver.last_rows(std::move(tasks), Mode::global);

  std::vector<Part> halves;
  halves.reserve(2 * parts.size());
  std::vector<int> before;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Part& part = parts[i];
    const LastRow& upper = kept.rows[2 * i];
    const int first = upper.outcome.columns.first;
    before.assign(static_cast<std::size_t>(upper.outcome.columns.last - first + 1), INT_MAX / 2);
    upper.for_each_within(part.distance,
                          [&](int column, int value) { before[static_cast<std::size_t>(column - first)] = value; });
    Part half{part.query, part.target, part.rows / 2, -1, 0, part.first_row, part.first_edit};
    kept.rows[2 * i + 1].for_each_within(part.distance, [&](int from_right, int after) {
      const auto place = static_cast<std::size_t>(part.columns - from_right - first);
      if (place >= before.size() || before[place] + after != part.distance) return;
      half.columns = part.columns - from_right;
      half.distance = before[place];
    });
    assert(half.columns >= 0);
    halves.push_back(half);
    halves.push_back({part.query + half.rows, part.target + half.columns, part.rows - half.rows,
                      part.columns - half.columns, part.distance - half.distance, part.first_row + half.rows,
                      part.first_edit + half.distance});
  }
  return halves;
}

void trace_leaves(Solver& solver, std::span<const Part> leaves, Edit* edits) {
  Index most_cells = 0;
  double work = 0;
  for (const Part& leaf : leaves) {
    const Index cells = leaf.distance > 0 ? TraceParts::cells(leaf) : 0;
    most_cells = std::max(most_cells, cells);
    work += static_cast<double>(cells + leaf.rows / 8 + 10);
  }
  Kernels& kernels = solver.kernels;
  if (most_cells == 0) return;
  kernels.run(TraceParts{solver.sides.texts(), kernels.bring(Room::items, leaves), edits}, std::ssize(leaves),
              {work / static_cast<double>(leaves.size()), static_cast<std::size_t>(most_cells) * sizeof(int)});
}

}  // namespace

void find_beginnings(Solver& solver, std::span<Part> parts) {
  std::vector<Task> tasks;
  for (Part& part : parts) {
    if (part.distance == over_limit) continue;
    const int columns = static_cast<int>(std::min<Index>(part.columns, Index{part.rows} + part.distance));
    part.target += std::exchange(part.columns, columns) - columns;
    tasks.emplace_back(from_end(task_of(part, Mode::prefix))).expected = part.distance;
  }
  const std::vector<Outcome> outcomes = solver.measure(tasks, Mode::prefix, Want::least);
  auto outcome = outcomes.begin();
  for (Part& part : parts) {
    if (part.distance == over_limit) continue;
    const int columns = outcome++->columns.last;
    part.target += std::exchange(part.columns, columns) - columns;
  }
}

Buffer<Edit> trace(Solver& solver, std::span<Part> parts) {
  Index count = 0;
  bool are_leaves = true;
  for (Part& part : parts) {
    part.first_edit = std::exchange(count, count + std::max(part.distance, 0));
    are_leaves = are_leaves && is_leaf(part);
  }
  std::vector<Part> leaves;
  std::vector<Part> open;
  if (!are_leaves) open.assign(parts.begin(), parts.end());
  while (!open.empty()) {
    const auto first_leaf = std::partition(open.begin(), open.end(), std::not_fn(is_leaf));
    leaves.insert(leaves.end(), first_leaf, open.end());
    open = halves_of(solver, {open.begin(), first_leaf});
  }
  Buffer<Edit> edits(static_cast<std::size_t>(count));
  Edit* const outlet = solver.kernels.outlet<Edit>(Room::results, edits);
  trace_leaves(solver, are_leaves ? parts : leaves, outlet);
  solver.kernels.collect<Edit>(outlet, edits);
  return edits;
}

void for_each_end(Solver& solver, std::span<const Part> parts, Mode mode,
                  const std::function<void(std::size_t, int, int)>& visit) {
  for (std::size_t first = 0, end = 0; first < parts.size(); first = end) {
    std::vector<Task> tasks;
    for (Index letters = 0; end < parts.size() && letters < tuning::edits::chunk_letters; ++end) {
      if (parts[end].rows > 0) tasks.push_back(task_of(parts[end], mode));
      letters += parts[end].columns + tuning::edits::chunk_letters / tuning::edits::chunk_pairs;
    }
    const LastRows kept = solver.last_rows(std::move(tasks), mode);
    auto row = kept.rows.begin();
    for (std::size_t i = first; i < end; ++i) {
      if (parts[i].rows > 0) {
        row++->for_each_within(parts[i].distance, [&](int column, int value) { visit(i, column, value); });
      } else {
        for (int column = 0; column <= (mode == Mode::infix ? parts[i].columns : 0); ++column) visit(i, column, 0);
      }
    }
  }
}

}  // namespace specwave::detail::edits
