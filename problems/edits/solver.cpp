#include <specwave/problems/edits/solver.hpp>

#include <specwave/problems/edits/lone_pair.hpp>
#include <specwave/problems/edits/long_pairs.hpp>
#include <specwave/problems/edits/pieces.hpp>
#include <specwave/problems/edits/tuning.hpp>
#include <specwave/problems/edits/word_band.hpp>

#include <algorithm>
#include <bit>
#include <climits>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

namespace specwave::detail::edits {
namespace {

namespace tuned = tuning::edits;

std::span<const Index> offsets_of(const Strings& strings) {
  return {strings.offsets, strings.offsets == nullptr ? 0 : static_cast<std::size_t>(strings.count) + 1};
}

Task longest_of(const PairList& pairs) {
  return Task::of(pairs.mode, 0, pairs.queries.longest(), 0, pairs.targets.longest(), pairs.most);
}

struct Timed {
  float nanoseconds;
  int number;
};

/// The lanes of a group then finish together. It sorts by counting, and so only to within a few percent.
void put_longest_first(Buffer<Timed>& tasks) {
  const auto [shortest, longest] = std::ranges::minmax(tasks, {}, &Timed::nanoseconds);
  if (longest.nanoseconds <= tuned::most_unsorted_spread * shortest.nanoseconds) return;
  const auto rank = [](const Timed& task) {
    return std::bit_cast<std::uint32_t>(task.nanoseconds) >> (std::numeric_limits<float>::digits - tuned::sorted_bits);
  };
  const auto class_of = [&, highest = rank(longest)](const Timed& task) -> std::size_t { return highest - rank(task); };
  std::vector<std::size_t> places(class_of(shortest) + 1);
  for (const Timed& task : tasks) ++places[class_of(task)];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
  Buffer<Timed> sorted(tasks.size());
  for (const Timed& task : tasks) sorted[places[class_of(task)]++] = task;
  tasks = std::move(sorted);
}

/// The report's rows are those of a wavefront's tiles.
void count_whole_pairs(Report& report, Index letters) {
  const Index rows = ceil_div<Index>(letters, word_letters);
  report += Counts{.rows = rows, .rows_executed = rows, .rows_by_series = rows};
}

}  // namespace

double Solver::lane_nanoseconds(const Task& task, Mode mode) const {
  const Diagonals band = Diagonals::for_limit(mode, task, task.first_limit_in_lane(mode));
  const double strips =
      std::clamp<double>(static_cast<double>(band.high) - band.low, 0, task.columns) / strip_letters + 1;
  return ((mode == Mode::infix ? rows_near(task) : task.rows) + word_letters) * strips *
         (kernels.is_gpu ? tuned::gpu_row_nanoseconds : tuned::cpu_row_nanoseconds);
}

bool Solver::needs_wavefront(double nanoseconds, double all_nanoseconds) const {
  const double least = kernels.is_gpu ? tuned::gpu_least_wavefront_nanoseconds
                                      : tuned::cpu_least_wavefront_nanoseconds(all_nanoseconds / nanoseconds);
  return nanoseconds > least &&
         nanoseconds > tuned::most_lane_imbalance * all_nanoseconds / static_cast<double>(kernels.lanes);
}

bool Solver::are_faster_alone(std::span<const Task> tasks, Mode mode) {
  if (kernels.is_gpu || std::ssize(tasks) > tuned::most_lone_pairs) return false;
  double alone = 0;
  double in_lanes = 0;
  for (const Task& task : tasks) {
    alone += lone_nanoseconds(sides.texts(), task, mode);
    in_lanes = std::max(in_lanes, lane_nanoseconds(task, mode));
  }
  return alone < std::min(in_lanes + tuned::lane_setup_nanoseconds, tuned::most_lone_nanoseconds);
}

/// Whether the pairs need no sorting, and none a wavefront.
bool Solver::suits_lanes_as_listed(const PairList& pairs) const {
  const bool are_alike = pairs.targets.offsets == nullptr &&
                         (pairs.queries.offsets == nullptr || (pairs.is_all && pairs.targets.count >= kernels.lanes));
  const double longest = lane_nanoseconds(longest_of(pairs), pairs.mode);
  if (are_alike) return !needs_wavefront(longest, longest * static_cast<double>(pairs.count()));
  return kernels.is_gpu && !needs_wavefront(longest, 0);
}

void Solver::measure(const PairList& pairs, Want want, std::span<int> values, std::span<Columns> columns) {
  const Index count = pairs.count();
  const Task longest = longest_of(pairs);
  const bool tries_near = pairs.mode == Mode::global && !kernels.is_gpu;
  const Index letters = pairs.queries.letters * (pairs.is_all ? pairs.targets.count : 1);
  const bool may_run_alone = count <= tuned::most_lone_pairs && are_faster_alone({&longest, 1}, pairs.mode);
  if (tries_near) {
    const int second_reach = may_run_alone ? 0 : tuned::second_near_reach(count, longest.rows, kernels.threads);
    const MeasureNear job{sides.texts(), pairs, values.data(), second_reach};
    const ItemCost cost{tuned::near_pair_nanoseconds(longest.rows), job.scratch_bytes(longest), true};
    count_whole_pairs(kernels.report, letters);
    if (measure_near(kernels, sides, job, cost)) return;
  } else if (suits_pieces(kernels, sides, pairs)) {
    count_whole_pairs(kernels.report, letters);
    return measure_around_pieces(pairs, want, values, columns);
  } else if (!may_run_alone && suits_lanes_as_listed(pairs)) {
    LaneWork work{.mode = pairs.mode, .want = want, .pairs = pairs};
    if (pairs.queries.offsets != nullptr)
      work.pairs.queries.offsets = kernels.bring({Room::offsets, 0}, offsets_of(pairs.queries));
    if (pairs.targets.offsets != nullptr)
      work.pairs.targets.offsets = kernels.bring({Room::offsets, 1}, offsets_of(pairs.targets));
    count_whole_pairs(kernels.report, letters);
    return launch_lanes(work, count, longest.rows, lane_nanoseconds(longest, pairs.mode), values, columns);
  }

  for (Index first = 0; first < count; first += tuned::chunk_pairs) {
    std::vector<Task> tasks;
    std::vector<std::size_t> places;
    for (Index pair = first; pair < std::min(first + tuned::chunk_pairs, count); ++pair) {
      const auto place = static_cast<std::size_t>(pair);
      if (tries_near && values[place] > MeasureNear::far) continue;
      tasks.emplace_back(pairs[pair]).expected = tries_near ? MeasureNear::far - values[place] : 0;
      places.push_back(place);
    }
    const Buffer<Outcome> outcomes = measure(tasks, pairs.mode, want);
    for (std::size_t i = 0; i < places.size(); ++i) {
      values[places[i]] = outcomes[i].value;
      if (!columns.empty()) columns[places[i]] = outcomes[i].columns;
    }
  }
}

void Solver::measure_around_pieces(const PairList& pairs, Want want, std::span<int> values,
                                   std::span<Columns> columns) {
  std::ranges::fill(values, over_limit);
  std::ranges::fill(columns, Columns{});
  constexpr Index at_once = tuned::chunk_pairs / tuned::most_sightings;
  for (Index first = 0; first < pairs.count(); first += at_once) {
    const std::vector<Vicinity> vicinities =
        find_vicinities(kernels, sides.packed(), pairs, first, std::min(first + at_once, pairs.count()));
    std::vector<Task> tasks;
    tasks.reserve(vicinities.size());
    for (const auto& [pair, own] : vicinities) {
      const Task whole = pairs[pair];
      tasks.push_back(
          Task::of(Mode::infix, whole.query, whole.rows, whole.target + own.first, own.last - own.first, whole.most));
    }
    const Buffer<Outcome> outcomes = measure(tasks, Mode::infix, want);
    Outcome all;
    for (std::size_t i = 0; i < vicinities.size(); ++i) {
      if (outcomes[i].value == over_limit) continue;
      const auto place = static_cast<std::size_t>(vicinities[i].pair);
      if (values[place] == over_limit) all = {INT_MAX, {}};
      for (const int column : {outcomes[i].columns.first, outcomes[i].columns.last})
        all.offer(want, tasks[i].most, vicinities[i].columns.first + column, outcomes[i].value);
      values[place] = all.value;
      if (!columns.empty()) columns[place] = all.columns;
    }
  }
}

Buffer<Outcome> Solver::measure(std::span<const Task> tasks, Mode mode, Want want) {
  if (want != Want::least || !are_faster_alone(tasks, mode)) return run(tasks, mode, want, {});
  Buffer<Outcome> outcomes(tasks.size());
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    outcomes[i] = measure_alone(kernels, sides.texts(), tasks[i], mode);
    count_whole_pairs(kernels.report, tasks[i].rows);
  }
  return outcomes;
}

LastRows Solver::last_rows(std::span<Task> tasks, Mode mode) {
  Index words = 0;
  for (Task& task : tasks) {
    const Diagonals band = Diagonals::for_limit(mode, task, task.expected = task.most);
    task.first_kept =
        std::exchange(words, words + (band.last_column(task) - first_kept_column(task, band)) / word_letters + 2);
  }
  LastRows kept{Buffer<Deltas>(static_cast<std::size_t>(words)), Buffer<LastRow>(tasks.size())};
  const Buffer<Outcome> outcomes = run(tasks, mode, Want::last_row, kept.words);
  for (std::size_t i = 0; i < tasks.size(); ++i) kept.rows[i] = {outcomes[i], kept.words.data() + tasks[i].first_kept};
  return kept;
}

Buffer<Outcome> Solver::run(std::span<const Task> tasks, Mode mode, Want want, std::span<Deltas> kept) {
  if (tasks.empty()) return {};
  const ItemCost planning{tuned::planning_nanoseconds};
  Buffer<Timed> order(tasks.size());
  kernels.on_host(tasks.size(), planning, [&](std::size_t i, std::byte* /*scratch*/) {
    order[i] = {static_cast<float>(lane_nanoseconds(tasks[i], mode)), static_cast<int>(i)};
  });
  put_longest_first(order);
  double rest = 0;
  for (const Timed& task : order) rest += task.nanoseconds;

  const auto task_of = [&](const auto& entry) -> const Task& { return tasks[static_cast<std::size_t>(entry.number)]; };
  Timed* in_lanes = order.begin();
  const bool has_wavefront = sides.packed().alphabet != Alphabet::code_points;
  for (; has_wavefront && in_lanes != order.end() && needs_wavefront(in_lanes->nanoseconds, rest); ++in_lanes)
    rest -= in_lanes->nanoseconds;
  in_lanes = std::stable_partition(order.begin(), in_lanes,
                                   [&](const auto& entry) { return suits_wavefront(kernels, task_of(entry), mode); });

  Buffer<Task> sorted(tasks.size());
  kernels.on_host(tasks.size(), planning,
                  [&](std::size_t i, std::byte* /*scratch*/) { sorted[i] = task_of(order[i]); });
  Buffer<Outcome> found(tasks.size());
  const auto long_count = static_cast<std::size_t>(in_lanes - order.begin());
  run_in_lanes(std::span(sorted).subspan(long_count), mode, want, std::span(found).subspan(long_count), kept);
  run_long_pairs(*this, std::span(sorted).first(long_count), mode, want, std::span(found).first(long_count), kept);

  Buffer<Outcome> outcomes(tasks.size());
  for (std::size_t i = 0; i < tasks.size(); ++i) outcomes[static_cast<std::size_t>(order[i].number)] = found[i];
  return outcomes;
}

void Solver::run_in_lanes(std::span<const Task> tasks, Mode mode, Want want, std::span<Outcome> outcomes,
                          std::span<Deltas> kept) {
  if (tasks.empty()) return;
  const LaneWork work{.mode = mode,
                      .want = want,
                      .tasks = kernels.bring(Room::items, tasks),
                      .kept = kernels.outlet(Room::results, kept)};
  Buffer<int> values(tasks.size());
  Buffer<Columns> columns(tasks.size());
  launch_lanes(work, std::ssize(tasks), std::ranges::max(tasks, {}, &Task::rows).rows,
               lane_nanoseconds(tasks[tasks.size() / 2], mode), values, columns);
  kernels.collect(work.kept, kept);
  Index letters = 0;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    outcomes[i] = {values[i], columns[i]};
    letters += tasks[i].rows;
  }
  count_whole_pairs(kernels.report, letters);
}

void Solver::launch_lanes(LaneWork work, Index count, Index most_rows, double nanoseconds, std::span<int> values,
                          std::span<Columns> columns) {
  const Packed& packed = sides.packed();
  work.queries = packed.sides[0];
  work.targets = packed.sides[1];
  work.values = kernels.outlet(Room::values, values);
  work.columns = columns.empty() ? nullptr : kernels.outlet(Room::columns, columns);
  const ItemCost cost{nanoseconds * kernels.threads / static_cast<double>(kernels.lanes),
                      LaneWork::scratch_bytes(most_rows)};
  with_letters(packed.alphabet,
               [&]<class Letters>(Letters /*letters*/) { kernels.run(RunLanes<Letters>{work}, count, cost); });
  kernels.collect(work.values, values);
  kernels.collect(work.columns, columns);
}

}  // namespace specwave::detail::edits
