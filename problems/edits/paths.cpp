#include <specwave/problems/edits/paths.hpp>

#include <specwave/problems/edits/tuning.hpp>
#include <specwave/problems/edits/word_band.hpp>

#include <algorithm>
#include <cassert>
#include <utility>
#include <vector>

namespace specwave::detail::edits {
namespace {

/// Whether the part is traced as it is. This is no tuning: it decides which of several best paths is found.
bool is_leaf(const Part& part) {
  constexpr int most_rows = 1 << 16;
  return TraceParts::is_thin(part) ||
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

/// Gives a last row's distance in any of its columns, the faster the nearer that is to the one before.
class RowReader {
 public:
  explicit RowReader(const LastRow& row)
      : word_(row.words), column_(row.outcome.columns.first), value_(row.outcome.value) {}

  int at(int column) {
    for (; column < column_; column_ -= word_letters) value_ -= total(*--word_);
    for (; column >= column_ + word_letters; column_ += word_letters) value_ += total(*word_++);
    return column == column_ ? value_ : value_ + total(*word_, ~(~Bits{0} << (column - column_)));
  }

 private:
  const Deltas* word_;
  int column_;  ///< where that word begins
  int value_;
};

/// The part's upper half, up to the first column through which a best path passes.
Part upper_half(const Part& part, const LastRow& upper, const LastRow& lower) {
  RowReader before(upper);
  RowReader after(lower);
  for (int column = std::max({upper.outcome.columns.first, part.columns - lower.outcome.columns.last, 0});;) {
    assert(column <= upper.outcome.columns.last && part.columns - column >= lower.outcome.columns.first);
    const int distance = before.at(column);
    const int excess = distance + after.at(part.columns - column) - part.distance;
    if (excess == 0) return {part.query, part.target, part.rows / 2, column, distance, part.first_row, part.first_edit};
    column += ceil_div(excess, 2);  // each half changes by one at most
  }
}

/// Cuts each part in two at its middle row (Hirschberg 1975).
Buffer<Part> halves_of(Solver& solver, std::span<const Part> parts) {
  Buffer<Task> tasks(2 * parts.size());
  solver.kernels.on_host(parts.size(), {tuning::edits::planning_nanoseconds},
                         [&](std::size_t i, std::byte* /*scratch*/) {
                           const Part& part = parts[i];
                           (tasks[2 * i] = task_of(part, Mode::global)).rows = part.rows / 2;
                           (tasks[2 * i + 1] = from_end(task_of(part, Mode::global))).rows = part.rows - part.rows / 2;
                         });
  const LastRows kept = solver.last_rows(tasks, Mode::global);

  Buffer<Part> halves(2 * parts.size());
  solver.kernels.on_host(
      parts.size(), {tuning::edits::halving_nanoseconds}, [&](std::size_t i, std::byte* /*scratch*/) {
        const Part& part = parts[i];
        const Part half = halves[2 * i] = upper_half(part, kept.rows[2 * i], kept.rows[2 * i + 1]);
        halves[2 * i + 1] = {part.query + half.rows,         part.target + half.columns,    part.rows - half.rows,
                             part.columns - half.columns,    part.distance - half.distance, part.first_row + half.rows,
                             part.first_edit + half.distance};
      });
  return halves;
}

std::vector<Part> leaves_of(Solver& solver, std::span<const Part> parts) {
  std::vector<Part> leaves;
  std::vector<Part> others;
  for (Buffer<Part> halves; !parts.empty(); parts = halves = halves_of(solver, others)) {
    others.clear();
    others.reserve(parts.size());
    leaves.reserve(leaves.size() + parts.size());
    for (const Part& part : parts) (is_leaf(part) ? leaves : others).push_back(part);
  }
  return leaves;
}

/// What tracing some parts as they are will take.
struct LeafWork {
  Index most_cells = 0;
  double nanoseconds = 0;

  void add(const Part& leaf) {
    const Index cells = TraceParts::cells(leaf);
    most_cells = std::max(most_cells, cells);
    nanoseconds += tuning::edits::tracing_nanoseconds(cells, leaf.rows);
  }
};

}  // namespace

void find_beginnings(Solver& solver, std::span<Part> parts) {
  std::vector<Task> tasks;
  for (Part& part : parts) {
    if (part.distance == over_limit) continue;
    const int columns = static_cast<int>(std::min<Index>(part.columns, Index{part.rows} + part.distance));
    part.target += std::exchange(part.columns, columns) - columns;
    tasks.emplace_back(from_end(task_of(part, Mode::prefix))).expected = part.distance;
  }
  const Buffer<Outcome> outcomes = solver.measure(tasks, Mode::prefix, Want::least);
  const Outcome* outcome = outcomes.begin();
  for (Part& part : parts) {
    if (part.distance == over_limit) continue;
    const int columns = outcome++->columns.last;
    part.target += std::exchange(part.columns, columns) - columns;
  }
}

Buffer<Edit> trace(Solver& solver, std::span<Part> parts) {
  Index count = 0;
  bool are_leaves = true;
  LeafWork work;
  for (Part& part : parts) {
    part.first_edit = std::exchange(count, count + std::max(part.distance, 0));
    are_leaves = are_leaves && is_leaf(part);
    work.add(part);
  }
  std::vector<Part> leaves;
  if (!are_leaves) {
    work = {};
    for (const Part& leaf : parts = leaves = leaves_of(solver, parts)) work.add(leaf);
  }
  Buffer<Edit> edits(static_cast<std::size_t>(count));
  if (count == 0) return edits;
  Kernels& kernels = solver.kernels;
  const TraceParts job{solver.sides.texts(), kernels.bring<Part>(Room::items, parts),
                       kernels.outlet<Edit>(Room::results, edits)};
  trace_leaves(
      kernels, solver.sides, job, std::ssize(parts),
      {work.nanoseconds / static_cast<double>(parts.size()), static_cast<std::size_t>(work.most_cells) * sizeof(int)});
  kernels.collect<Edit>(job.edits, edits);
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
    const LastRows kept = solver.last_rows(tasks, mode);
    const LastRow* row = kept.rows.begin();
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
