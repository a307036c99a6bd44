#include <specwave/problems/edits/long_pairs.hpp>

#include <specwave/problems/edits/drift.hpp>
#include <specwave/problems/edits/owed.hpp>
#include <specwave/problems/edits/tuning.hpp>

#include <algorithm>
#include <bit>
#include <climits>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

namespace specwave::detail::edits {
namespace {

namespace tuned = tuning::edits;

int tile_at(int letters) { return letters >> std::countr_zero(unsigned{word_letters}); }
int tiles_for(int letters) { return tile_at(letters + word_letters - 1); }

int total_of(std::span<const Deltas> words) {
  return std::accumulate(words.begin(), words.end(), 0, [](int sum, Deltas word) { return sum + total(word); });
}

/// Some tiles' worth of one row. Beyond them it rises.
struct Front {
  int first_tile = 0;
  int value = 0;
  std::vector<Deltas> words;

  int value_at(int tile) const {
    const int known = std::min(tile - first_tile, static_cast<int>(words.size()));
    return value + total_of(std::span(words).first(static_cast<std::size_t>(known))) +
           (tile - first_tile - known) * word_letters;
  }

  Deltas word(int tile) const {
    const auto place = static_cast<std::size_t>(tile - first_tile);
    return place < words.size() ? words[place] : Deltas::rising();
  }
};

/// A task on its way down. Tiles have 32 rows, so both sequences get the same few letters in front, which changes no
/// distance. An infix may not begin among those, so its first few rows are run apart.
struct Descent {
  Task task;
  std::size_t number;
  int limit;
  bool holds_path;  ///< see FirstTry
  int padding = 0;  ///< rows and columns count it
  int row = 0;
  Diagonals band{};
  Diagonals reach{INT_MIN, INT_MAX};  ///< of the paths that matter, in the next rows alone
  Front front{};

  int rows() const { return task.rows + padding; }
};

/// The tiles of a descent's next rows.
struct Slab {
  int rows;
  int first_column;
  int columns;
  Diagonals band;

  Slab(const Descent& descent, int most_tiles) : rows(std::min(tile_at(descent.rows() - descent.row), most_tiles)) {
    const int low = std::max(descent.band.low, descent.reach.low);
    const int high = std::min(descent.band.high, descent.reach.high);
    first_column = std::max(tile_at(descent.row + low), descent.front.first_tile);
    const int end = std::min(descent.row + rows * word_letters + high, descent.task.columns + descent.padding);
    columns = std::max(tiles_for(end) - first_column, 1);
    const int shift = first_column * word_letters - descent.row;
    band = {tile_at(low - shift), tiles_for(high - shift)};
  }

  int skew() const { return columns - rows; }
};

class LongPairs {
 public:
  LongPairs(Solver& solver, Mode mode) : solver_(solver), kernels_(solver.kernels), mode_(mode) {}

  /// Takes each to its last row, in a band for its limit.
  void descend(std::span<Descent> all) {
    for (Descent& descent : all) begin(descent);
    std::ranges::sort(all, std::greater{}, &Descent::limit);
    while (!all.empty()) {
      // A batch has one band, and one first row.
      const int parts = all.size() > 2 && kernels_.threads > 1 ? 1 : parts_of(all[0]);
      const auto is_alike = [&](const Descent& other) { return 2 * Index{other.limit} >= all[0].limit; };
      const auto count =
          parts > 1 || mode_ == Mode::infix ? 1 : static_cast<std::size_t>(std::ranges::count_if(all, is_alike));
      parts > 1 ? descend_in_parts(all[0], parts) : advance(all.first(count), tiles_for(wave::max_side));
      all = all.subspan(count);
    }
  }

 private:
  void begin(Descent& descent) {
    const Task& task = descent.task;
    descent = {task, descent.number, descent.limit, descent.holds_path};
    descent.band = Diagonals::for_limit(mode_, task, descent.limit);
    if (mode_ != Mode::infix) {
      descent.padding = -task.rows & (word_letters - 1);
      return;
    }
    Task head = task;
    head.rows = descent.row = (task.rows - 1) % word_letters + 1;
    head.most = descent.limit;
    head.first_kept = 0;
    descent.front.words.resize(static_cast<std::size_t>(tiles_for(std::max(descent.band.last_column(head), 1))));
    Outcome outcome;
    solver_.run_in_lanes({&head, 1}, mode_, Want::last_row, {&outcome, 1}, descent.front.words);
    descent.front.value = outcome.value;
  }

  /// A band that may be too narrow stays whole, so that it gives a bound.
  int parts_of(const Descent& descent) const {
    const bool pays = !kernels_.is_gpu && mode_ == Mode::global && descent.limit == descent.task.most &&
                      descent.limit >= tuned::least_parted_band;
    if (!pays) return 1;
    const int parts = std::min(descent.task.rows / tuned::least_part_rows, tuned::band_parts(kernels_.threads));
    return std::max(parts, ceil_div(descent.task.rows, tuned::most_part_rows(kernels_.threads)));
  }

  void descend_in_parts(Descent& descent, int parts) {
    const Packed& packed = solver_.sides.packed();
    const Task& task = descent.task;
    const bool is_owing = packed.alphabet != Alphabet::base_sets && descent.limit >= tuned::least_owing_band &&
                          descent.limit <= (task.columns - task.skew) / tuned::least_rows_per_owed_edit;
    std::optional<OwedEdits> owed;
    if (is_owing) {
      owed.emplace(kernels_, packed, task);
      const int own = owed->after(0) - owed->after(task.rows);
      parts = std::max(parts, own / tuned::owed_edits_per_part(kernels_.threads));
    }
    const int tiles = ceil_div(tile_at(descent.rows()), parts);
    while (descent.row < descent.rows()) {
      if (owed && !aim(descent, *owed, tiles)) {
        descent.front = {};  // which has no distance at the last column
        return;
      }
      advance({&descent, 1}, tiles);
      narrow(descent);
    }
  }

  /// Sets the reach for so many tiles down, and returns whether any path within the limit is left. One that leaves the
  /// front at some cost can change its diagonal only by the edits that it then has to spare.
  static bool aim(Descent& descent, const OwedEdits& owed, int tiles) {
    const int end = std::min(descent.row + tiles * word_letters, descent.rows()) - descent.padding;
    const int most_now = descent.limit - owed.after(descent.row - descent.padding);
    const int most_later = descent.limit - owed.after(end);
    Diagonals& reach = descent.reach;
    reach = descent.row == 0 && most_now >= 0 ? Diagonals{-most_later, most_later} : Diagonals{INT_MAX, INT_MIN};
    int value = descent.front.value;
    int diagonal = descent.front.first_tile * word_letters - descent.row;
    for (const Deltas word : descent.front.words) {
      const int next = value + total(word);
      if (value - count_ones(word.minus) <= most_now)
        reach = {std::min(reach.low, diagonal - (most_later - value)), diagonal + word_letters + (most_later - next)};
      value = next;
      diagonal += word_letters;
    }
    return std::max(descent.band.low, reach.low) <=
           std::min({descent.band.high, reach.high, descent.task.columns - end});
  }

  static void narrow(Descent& descent) {
    int value = descent.front.value;
    int diagonal = descent.front.first_tile * word_letters - descent.row;
    for (const Deltas word : descent.front.words)
      descent.band.narrow(diagonal += word_letters, value += total(word), descent.task.skew, descent.limit);
  }

  void advance(std::span<Descent> batch, int most_tiles) {
    const Packed& packed = solver_.sides.packed();
    TileGrids grids{packed.alphabet, {}, {{0}, {0}}, {}, nullptr};
    std::vector<Slab> slabs;
    std::vector<TileRun> runs[2];
    for (const Descent& descent : batch) {
      const Slab& slab = slabs.emplace_back(descent, most_tiles);
      const auto add = [&](int side, Index place, bool is_first, int tiles) {
        runs[side].push_back(
            {grids.offsets[side].back(), place, is_first ? descent.padding : 0, descent.task.is_backward});
        grids.offsets[side].push_back(grids.offsets[side].back() + tiles);
      };
      add(0, descent.task.query_at(descent.row - descent.padding), descent.row == 0, slab.rows);
      add(1, descent.task.target_at(slab.first_column * word_letters - descent.padding), slab.first_column == 0,
          slab.columns);
      grids.band.below = std::max<Index>(grids.band.below, std::min(slab.skew(), 0) - slab.band.low);
      grids.band.above = std::max<Index>(grids.band.above, slab.band.high - std::max(slab.skew(), 0));
    }
    for (std::size_t side = 0; side < 2; ++side) {
      const Index tiles = grids.offsets[side].back();
      Bits* const inputs = kernels_.room_for<Bits>({Room::tiles, side}, tiles * packed.plane_count);
      const TileRun* const placed = kernels_.bring<TileRun>({Room::runs, side}, runs[side]);
      kernels_.run(GatherTiles{packed.sides[side], packed.plane_count, placed, std::ssize(batch), inputs}, tiles, {5});
      grids.inputs[side] = inputs;
    }
    std::vector<Deltas> first_row;
    if (batch[0].row > 0) {
      for (int tile = 0; tile < slabs[0].columns; ++tile)
        first_row.push_back(batch[0].front.word(slabs[0].first_column + tile));
      grids.first_row = kernels_.bring<Deltas>(Room::first_row, first_row);
    }

    const TileResults results = kernels_.run(grids);
    kernels_.report += results.report;
    kernels_.report.threads = std::max(kernels_.report.threads, results.report.threads);
    for (std::size_t i = 0; i < batch.size(); ++i) take_front(batch[i], slabs[i], results.value[i]);
  }

  /// The sum gives the distance at the last tile, and the last row all others from there.
  static void take_front(Descent& descent, const Slab& slab, const WithLastRow<std::int64_t, Tile>& result) {
    const int on_border =
        descent.front.value_at(slab.first_column + std::max(slab.skew(), 0)) + std::max(-slab.skew(), 0) * word_letters;
    const int first = std::clamp(slab.rows + slab.band.low - 1, 0, slab.columns - 1);
    Front front{slab.first_column + first, 0, {}};
    for (int tile = first; tile < slab.columns; ++tile)
      front.words.push_back(result.last_row[static_cast<std::size_t>(tile) + 1].bottom);
    front.value = on_border + static_cast<int>(result.found.value) - total_of(front.words);
    descent.front = std::move(front);
    descent.row += slab.rows * word_letters;
  }

  Solver& solver_;
  Kernels& kernels_;
  Mode mode_;
};

/// The part of the front that a lane would have seen.
LastRow last_row_of(const Descent& descent) {
  const Front& front = descent.front;
  const int end_tile = front.first_tile + static_cast<int>(front.words.size());
  const int tile =
      std::clamp(tile_at(descent.band.first_column(descent.task) + descent.padding), front.first_tile, end_tile);
  const int last = std::min(descent.band.last_column(descent.task), end_tile * word_letters - descent.padding);
  return {{front.value_at(tile), {tile * word_letters - descent.padding, last}},
          front.words.data() + (tile - front.first_tile)};
}

/// An infix's band also spans the difference in length, so a narrow one is tried only where that is small.
FirstTry first_try_of(Solver& solver, const Task& task, Mode mode, Want want, int narrow) {
  if (mode == Mode::global) return try_around_path(solver, task, narrow);
  if (mode != Mode::infix || want != Want::least) return {task.first_limit(mode, narrow)};
  const int limit = std::min(task.most, task.least(mode) + narrow);
  const auto width = [&](int edits) { return std::min<Index>(task.columns, task.skew + 2 * Index{edits}); };
  return {tuned::least_gain_of_narrow_infix * width(limit) < width(task.most) ? limit : task.most};
}

/// Its value is an upper bound.
Outcome outcome_of(const Descent& descent, Mode mode, Want want) {
  const LastRow row = last_row_of(descent);
  Outcome outcome{mode == Mode::global ? std::max(descent.task.rows, descent.task.columns) : descent.task.rows, {}};
  row.for_each_within(want == Want::within ? descent.limit : outcome.value, [&](int column, int value) {
    if (mode != Mode::global) {
      outcome.offer(want, descent.limit, column, value);
    } else if (column == descent.task.columns) {
      outcome.value = value;
    }
  });
  return outcome;
}

}  // namespace

bool suits_wavefront(const Kernels& kernels, const Task& task, Mode mode) {
  if (task.least(mode) > task.most || std::min(task.rows, task.columns) <= 2 * word_letters) return false;
  if (mode != Mode::infix) return true;
  // A wavefront computes all rows. A lane goes down only along a match, and computes the triangle above it.
  const double rows = task.rows;
  const double cells = rows * std::min<double>(task.columns, task.skew + 2.0 * task.most);
  const double lead = kernels.is_gpu ? tuned::gpu_wavefront_lead : tuned::cpu_wavefront_lead * kernels.threads;
  return cells < lead * (rows_near(task) * task.columns + rows * rows / 2);
}

void run_long_pairs(Solver& solver, std::span<const Task> tasks, Mode mode, Want want, std::span<Outcome> outcomes,
                    std::span<Deltas> kept) {
  const int narrow = solver.kernels.is_gpu ? tuned::gpu_narrow_band : tuned::cpu_narrow_band;
  std::vector<Descent> open;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    Task task = tasks[i];
    if (task.expected < task.most) task.expected = 0;  // the first few letters of a long pair say little
    const FirstTry first = first_try_of(solver, task, mode, want, narrow);
    open.push_back({task, i, first.limit, first.holds_path});
  }
  while (!open.empty()) {
    LongPairs(solver, mode).descend(open);
    std::erase_if(open, [&](Descent& descent) {
      Outcome& outcome = outcomes[descent.number];
      if (want == Want::last_row) {
        const LastRow row = last_row_of(descent);
        outcome = row.outcome;
        std::copy_n(row.words, tiles_for(outcome.columns.last - outcome.columns.first),
                    kept.data() + descent.task.first_kept);
        return true;
      }
      outcome = outcome_of(descent, mode, want);
      if (outcome.value <= descent.limit) return true;
      const int bound = std::exchange(outcome.value, over_limit);
      if (descent.limit == descent.task.most) return true;
      descent.task.most = std::min(descent.task.most, bound);
      const bool is_trusted =
          descent.holds_path || descent.task.most <= Index{tuned::most_trusted_bound} * descent.limit;
      descent.limit = is_trusted ? descent.task.most : tuned::band_growth * descent.limit;
      return false;
    });
  }
}

}  // namespace specwave::detail::edits
