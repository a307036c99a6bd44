#include <specwave/engine/wavefront/driver.hpp>

#include <specwave/engine/tuning.hpp>
#include <specwave/engine/wavefront/row_blocks.hpp>
#include <specwave/engine/wavefront/tuning.hpp>
#include <specwave/kernels/wavefront/tuning.hpp>
#include <specwave/kernels/wavefront/walk.hpp>

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

namespace specwave::detail::wave {
namespace {

namespace tuned = tuning::wave;

/// Panes that run together, and all that the host works out for them beforehand.
struct Chunk {
  Index first_grid = 0;
  std::vector<Pane> panes{};
  Work work{};

  const Machine* machine = nullptr;
  std::vector<int> speculated{};
  std::vector<Task> runs{};  ///< of the panes that have cells
  Tasks tasks{};             ///< unless any are speculated
  Index summaries = 0;
  Index front_cells = 0;
  Index kept_cells = 0;
};

class Driver {
 public:
  Driver(const Request& request, Kernels& kernels, Collector& collector, Report& report)
      : request_(request), kernels_(kernels), workspace_(kernels.workspace), collector_(collector), report_(report) {}

  void run() {
    for (std::optional<Chunk> chunk = chunk_from(0), next; chunk; chunk = std::move(next)) {
      Work& work = chunk->work;
      work.row_inputs = workspace_.read(work.row_inputs, Workspace::Contents::rows);
      work.column_inputs = workspace_.read(work.column_inputs, Workspace::Contents::rows);
      if (request_.table != nullptr) {
        const Extent table = workspace_.read(Extent::of(request_.table, 1), Workspace::Contents::other);
        work.table = reinterpret_cast<const LetterTable*>(table.first);
      }
      sweep(*chunk, report_);

      // A GPU is busy now, and the host free.
      next = chunk_from(chunk->first_grid + std::ssize(chunk->panes));
      if (next) workspace_.prefetch(next->work.row_inputs);
      if (next) workspace_.prefetch(next->work.column_inputs);
      collect(*chunk);
      workspace_.finish_chunk(!next);
    }
  }

 private:
  bool is_on_host() const { return kernels_.shape.machines[0].is_cpu; }
  Index max_chunk_bytes() const { return is_on_host() ? tuned::max_cpu_chunk_bytes : tuned::max_gpu_chunk_bytes; }

  Index bytes_of(Index cells) const {
    return std::min(cells, max_rows / 64) * static_cast<Index>(kernels_.shape.cell_bytes);
  }

  /// The finest lattice, or if that is too large, one whose tiles are grids of their own.
  int spacing_shift_for(const Region& region) const {
    if (request_.keep != Keep::lattice) return 0;
    Work lattice{.keep = Keep::lattice, .spacing_shift = kernels_.shape.tile_shift};
    const int side = std::max(region.rows(), region.columns());
    const auto is_too_large = [&] { return bytes_of(lattice.kept_cells(region)) > max_chunk_bytes(); };
    if (!is_too_large() && region.rows() <= request_.options.chunk_rows.value_or(max_rows))
      return lattice.spacing_shift;
    while (2 * lattice.spacing() < side && (lattice.spacing_shift == kernels_.shape.tile_shift || is_too_large() ||
                                            lattice.spacing() < side / tuned::coarse_tiles)) {
      ++lattice.spacing_shift;
    }
    return lattice.spacing_shift;
  }

  /// As many grids as fit. One with a coarse lattice is alone.
  std::optional<Chunk> chunk_from(Index first_grid) const {
    const GridList& grids = request_.grids;
    if (first_grid == grids.count()) return std::nullopt;
    Chunk chunk{.first_grid = first_grid};
    chunk.work = {
        .seek = request_.seek, .keep = request_.keep, .spacing_shift = spacing_shift_for(grids.region(first_grid))};
    const auto begin = [&](const Side& side, Index grid) { return side.begin(grids.number(grid)); };
    const auto values_up_to = [&](const Side& side, Index grid) {
      return side.end(grids.number(grid)) - begin(side, first_grid);
    };
    const auto moved_bytes = [&](const Side& side, Index grid) {
      const bool moves = !is_on_host() && side.values().place == Place::host && side.is_batch();
      return moves ? values_up_to(side, grid) * side.values().value_bytes : 0;
    };
    Index bytes = 0;
    Index rows = 0;
    const Index end_grid = std::min(grids.count(), first_grid + tuned::max_chunk_grids);
    chunk.panes.reserve(static_cast<std::size_t>(end_grid - first_grid));
    for (Index grid = first_grid; grid < end_grid; ++grid) {
      const Region region = grids.region(grid);
      bytes += bytes_of(region.width() + chunk.work.kept_cells(region));
      rows += region.rows();
      const bool fits =
          bytes <= max_chunk_bytes() && rows <= request_.options.chunk_rows.value_or(max_rows) &&
          moved_bytes(grids.rows(), grid) + moved_bytes(grids.columns(), grid) <= tuning::max_chunk_transfer_bytes;
      if (grid > first_grid && (!fits || is_coarse(chunk.work))) break;
      chunk.panes.push_back({region, begin(grids.rows(), grid) - begin(grids.rows(), first_grid),
                             begin(grids.columns(), grid) - begin(grids.columns(), first_grid)});
    }
    const auto inputs = [&](const Side& side) {
      return side.values().slice(begin(side, first_grid), values_up_to(side, first_grid + std::ssize(chunk.panes) - 1));
    };
    chunk.work.row_inputs = inputs(grids.rows());
    chunk.work.column_inputs = inputs(grids.columns());
    plan(chunk);
    return chunk;
  }

  bool is_coarse(const Work& work) const { return work.spacing_shift > kernels_.shape.tile_shift; }

  void plan(Chunk& chunk) const {
    const auto time_on = [&](const Machine& machine) {
      return estimate(machine, std::ssize(chunk.panes),
                      [&](Index i) { return chunk.panes[static_cast<std::size_t>(i)].region; });
    };
    const Machine& machine = *(chunk.machine = &*std::ranges::min_element(kernels_.shape.machines, {}, time_on));
    chunk.work.strip_rows = machine.strip_rows;
    chunk.runs.reserve(chunk.panes.size());
    for (std::size_t i = 0; i < chunk.panes.size(); ++i) {
      Pane& pane = chunk.panes[i];
      pane.first_summary = chunk.summaries;
      pane.first_kept = chunk.kept_cells;
      if (pane.region.is_empty()) continue;
      chunk.runs.push_back({static_cast<int>(i), pane.region.top, pane.region.bottom, Task::none, chunk.front_cells});
      chunk.front_cells += pane.region.width();
      chunk.kept_cells += chunk.work.kept_cells(pane.region);
      if (chunk.work.seek != Seek::nothing) chunk.summaries += machine.strips(pane.region.rows());
    }

    if (is_hand_set(request_.options)) {
      for (const Task& run : chunk.runs) chunk.speculated.push_back(run.pane);
    } else {
      chunk.speculated = worth_speculating(machine, chunk.panes);
    }
    if (chunk.speculated.empty()) chunk.tasks = share_out(machine, chunk.panes, chunk.runs);
  }

  /// Computes all cells, and leaves the summaries and kept cells where the chunk's work says.
  void sweep(Chunk& chunk, Report& report) const {
    Work& work = chunk.work;
    work.panes = kernels_.copy_of(chunk.panes);
    work.summaries = kernels_.room(chunk.summaries, kernels_.shape.summary_bytes);
    work.kept = kernels_.room(chunk.kept_cells, kernels_.shape.cell_bytes);
    if (!chunk.speculated.empty()) {
      std::vector<bool> is_done(chunk.panes.size());
      for (const int pane : chunk.speculated) {
        const bool succeeds = run_in_row_blocks(kernels_, chunk.machine->for_row_blocks(), work, chunk.panes, pane,
                                                request_.options, report);
        is_done[static_cast<std::size_t>(pane)] = succeeds;
        if (!succeeds && !is_hand_set(request_.options)) break;
      }
      std::erase_if(chunk.runs, [&](const Task& run) { return is_done[static_cast<std::size_t>(run.pane)]; });
      chunk.tasks = share_out(*chunk.machine, chunk.panes, chunk.runs);
    }
    if (chunk.runs.empty()) return;

    const Workspace::Frame frame(workspace_);
    work.fronts = kernels_.room(chunk.front_cells, kernels_.shape.cell_bytes);
    kernels_.sweep(work, chunk.tasks);
    Index rows = 0;
    for (const Task& run : chunk.runs) rows += run.bottom - run.top;
    report += Counts{.rows = rows, .rows_executed = rows, .rows_by_wavefront = rows};
    report.threads = std::max<Index>(report.threads, chunk.machine->threads_of(chunk.tasks.workers));
  }

  /// `count` values where the host can read them, which may be `copy`.
  template <class T>
  const T* on_host(const T* values, Index count, cpu::Memory& copy) const {
    if (is_on_host() || count == 0) return values;
    copy = cpu::allocate(static_cast<std::size_t>(count), sizeof(T), max_value_alignment);
    workspace_.fetch(copy.get(), values, static_cast<std::size_t>(count) * sizeof(T));
    return reinterpret_cast<const T*>(copy.get());
  }

  void collect(const Chunk& chunk) const {
    const auto summary_bytes = static_cast<Index>(kernels_.shape.summary_bytes);
    const bool traces = request_.keep == Keep::lattice;
    cpu::Memory copies[2];
    const std::byte* const summaries = on_host(chunk.work.summaries, chunk.summaries * summary_bytes, copies[0]);
    const std::byte* const kept = on_host(chunk.work.kept, traces ? 0 : bytes_of(chunk.kept_cells), copies[1]);

    std::vector<Walker> walkers;
    Index moves = 0;
    for (std::size_t i = 0; i < chunk.panes.size(); ++i) {
      const Pane& pane = chunk.panes[i];
      const Index end = i + 1 < chunk.panes.size() ? chunk.panes[i + 1].first_summary : chunk.summaries;
      Walker walker = collector_.take(chunk.first_grid + static_cast<Index>(i), pane.region,
                                      {summaries + pane.first_summary * summary_bytes, summaries + end * summary_bytes},
                                      kept + bytes_of(pane.first_kept));
      if (!traces) continue;
      walker.next_move = std::exchange(moves, moves + walker.row + walker.column);
      walkers.push_back(walker);
    }
    if (traces) trace(chunk, walkers, moves);
  }

  void trace(const Chunk& chunk, const std::vector<Walker>& starts, Index most_moves) const {
    Move* const room = kernels_.room_for<Move>(most_moves);
    std::vector<Walker> walkers = starts;
    walk(chunk, walkers, room, most_moves / std::ssize(walkers));
    cpu::Memory copy;
    const Move* const moves = on_host(room, most_moves, copy);
    for (std::size_t i = 0; i < walkers.size(); ++i) {
      collector_.take_path(chunk.first_grid + static_cast<Index>(i), walkers[i],
                           {moves + starts[i].next_move, moves + walkers[i].next_move});
    }
  }

  /// Each tile of a coarse lattice has a lattice of its own, with at most half the spacing.
  // NOLINTNEXTLINE(misc-no-recursion)
  void walk(const Chunk& chunk, std::vector<Walker>& walkers, Move* moves, Index moves_each) const {
    if (!is_coarse(chunk.work)) {
      const Workspace::Frame frame(workspace_);
      Walker* const placed = kernels_.copy_of(walkers);
      kernels_.walk(chunk.work, {placed, walkers.size()}, moves, moves_each);
      return workspace_.fetch(walkers.data(), placed, walkers.size() * sizeof(Walker));
    }
    const Pane& pane = chunk.panes[0];
    while (walkers[0].is_within(pane.region)) {
      const Workspace::Frame frame(workspace_);
      const Region region = tile_up_to(pane.region, chunk.work.spacing(), walkers[0].row, walkers[0].column);
      std::byte* const edges = kernels_.room(1 + region.rows() + region.columns(), kernels_.shape.cell_bytes);
      kernels_.copy_edges(chunk.work, region, edges);
      Chunk tile{.panes = {{region, pane.row_input, pane.column_input}}, .work = chunk.work};
      tile.work.edges = edges;
      tile.work.seek = Seek::nothing;
      tile.work.spacing_shift = spacing_shift_for(region);
      plan(tile);
      Report again;
      sweep(tile, again);
      report_.rows_executed += again.rows_executed;
      walk(tile, walkers, moves, moves_each);
    }
  }

  const Request& request_;
  Kernels& kernels_;
  Workspace& workspace_;
  Collector& collector_;
  Report& report_;
};

}  // namespace

void run_grids(const Request& request, Kernels& kernels, Collector& collector, Report& report) {
  Driver(request, kernels, collector, report).run();
}

double gain_on_gpu(const GridList& grids, Keep keep, const Machine& cpu, const CellKind& cell) {
  const auto time_on = [&](const Machine& machine) {
    return estimate(machine, grids.count(), [&](Index grid) { return grids.region(grid); });
  };
  const auto gpu_time = [&](int rows_per_lane) {
    return time_on(Machine::gpu(tuning::assumed_multiprocessors, rows_per_lane, cell));
  };
  // Each cell that is kept crosses the bus in about the time that a core computes it in.
  if (keep == Keep::all_cells) return 0;
  const auto bytes = static_cast<double>(grids.rows().values().bytes() + grids.columns().values().bytes());
  return time_on(cpu) - std::min(gpu_time(tuned::gpu_few_rows(cell)), gpu_time(tuned::gpu_many_rows(cell))) -
         tuned::gpu_call_nanoseconds - bytes / tuning::transfer_bytes_per_nanosecond;
}

}  // namespace specwave::detail::wave
