#include <specwave/engine/wavefront/machine.hpp>

#include <specwave/engine/wavefront/tuning.hpp>
#include <specwave/kernels/cpu/timing.hpp>
#include <specwave/kernels/cuda/device.hpp>
#include <specwave/kernels/tuning.hpp>
#include <specwave/kernels/wavefront/tuning.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace specwave::detail::wave {
namespace {

namespace tuned = tuning::wave;

/// The steps of one strip of `rows` rows.
float steps(const Machine& machine, const Region& region, int rows) {
  return static_cast<float>(std::min(region.columns(), region.width() + rows)) +
         static_cast<float>(rows) / static_cast<float>(machine.rows_per_lane);
}

/// The steps from one strip's beginning to the next one's, which in a band lies further right.
float lag(const Machine& machine, const Region& region) {
  const int shift = region.width() < region.columns() ? machine.strip_rows : 0;
  const int own = machine.strip_rows / machine.rows_per_lane + machine.handover_steps + shift;
  return std::min(static_cast<float>(own), steps(machine, region, machine.strip_rows));
}

float share_of_step(const Machine& machine, const Region& region, int rows) {
  if (!machine.is_cpu) return 1;
  const auto cells = static_cast<float>(std::min({rows, machine.strip_rows, region.width()}));
  const float at_ends = tuned::cpu_diagonal_nanoseconds / machine.step_time;
  return at_ends + (1 - at_ends) * cells / static_cast<float>(machine.strip_rows);
}

float usual_cells(int cells, const CellKind& cell) {
  return static_cast<float>(cells) * static_cast<float>(std::max(cell.operations, 1)) / tuned::usual_operations;
}

/// Two classes for each doubling, the longest first.
constexpr std::size_t length_classes = 128;
std::size_t length_class(float time) {
  const std::uint32_t half_octaves = (std::bit_cast<std::uint32_t>(std::max(time, 1.F)) >> 22) - 2 * 127;
  return length_classes - 1 - std::min<std::size_t>(half_octaves, length_classes - 1);
}

/// Appends the first strip of each run, then the second of each, and so on, so that none waits while another could run.
void add_strips(const Machine& machine, std::vector<Task> runs, std::vector<Task>& tasks) {
  while (!runs.empty()) {
    for (Task& run : runs) {
      Task& strip = tasks.emplace_back(run);
      run.top = strip.bottom = std::min(run.top + machine.strip_rows, run.bottom);
      strip.leaves_front = run.leaves_front || run.top < run.bottom;
      run.leader = static_cast<int>(tasks.size()) - 1;
    }
    std::erase_if(runs, [](const Task& run) { return run.top == run.bottom; });
  }
}

}  // namespace

Machine Machine::cpu(int threads, const CellKind& cell) {
  const int rows = tuned::cpu_strip_rows(cell);
  const float step = tuned::cpu_diagonal_nanoseconds + usual_cells(rows, cell) * tuned::cpu_cell_nanoseconds;
  return {threads, rows,        1, 2 * tuned::cpu_diagonals_per_chunk, step, step, tuned::cpu_pass_nanoseconds,
          true,    cell.forgets};
}

std::vector<Machine> Machine::cpus(int threads, const CellKind& cell) {
  const Machine usual = cpu(threads, cell);
  if (cell.operations < tuned::heavy_operations || threads == 1) return {usual};
  Machine low = usual;
  low.strip_rows = tuned::cpu_low_strip_rows;
  low.step_time = low.busy_step_time =
      tuned::cpu_diagonal_nanoseconds + usual_cells(low.strip_rows, cell) * tuned::cpu_low_cell_nanoseconds;
  return {usual, low};
}

Machine Machine::gpu(int multiprocessors, int rows_per_lane, const CellKind& cell) {
  const float cells = usual_cells(rows_per_lane, cell);
  const int warps =
      cell.operations >= tuned::heavy_operations ? tuned::gpu_heavy_warps : tuning::gpu::max_warps_per_multiprocessor;
  return {multiprocessors * warps,
          rows_per_lane * gpu::warp_size,
          rows_per_lane,
          tuned::gpu_chunk_steps(rows_per_lane) * 3 / 2,
          tuned::gpu_step_nanoseconds + cells * tuned::gpu_cell_nanoseconds,
          tuned::gpu_busy_step_nanoseconds + cells * tuned::gpu_busy_cell_nanoseconds,
          tuned::gpu_pass_nanoseconds,
          false,
          cell.forgets};
}

int Machine::strips(int rows) const {
  return (rows + strip_rows - 1) >> std::countr_zero(static_cast<unsigned>(strip_rows));
}

Index Machine::threads_of(int some_workers) const { return Index{some_workers} * (is_cpu ? 1 : gpu::warp_size); }

float Machine::overlap(const Region& region) const {
  return std::min(steps(*this, region, strip_rows) / lag(*this, region), static_cast<float>(workers));
}

float Machine::work(const Region& region, int rows) const {
  return static_cast<float>(strips(rows)) * steps(*this, region, std::min(rows, strip_rows)) * busy_step_time *
         share_of_step(*this, region, rows);
}

float Machine::span(const Region& region, int rows) const {
  if (rows == 0) return 0;
  return (static_cast<float>(strips(rows) - 1) * lag(*this, region) +
          steps(*this, region, std::min(rows, strip_rows))) *
         step_time * share_of_step(*this, region, rows);
}

Machine Machine::for_row_blocks() const {
  Machine machine = *this;
  if (has_heavy_steps()) {
    machine.workers = workers / tuned::gpu_heavy_warps * tuned::gpu_heavy_warps_in_blocks;
    machine.busy_step_time = step_time;
  }
  return machine;
}

Capacity Machine::capacity(const Region& region) const {
  const float row_time = span(region, region.rows()) / static_cast<float>(region.rows());
  const float row_cost =
      overlap(region) * busy_step_time / step_time * (is_cpu || has_heavy_steps() ? 1 : tuned::gpu_block_work_cost);
  const Index max_waves = is_cpu && workers > 1 ? tuning::cpu::max_waves : 1;
  const Index checkpoint_rows = std::max(ceil_div(region.width(), tuned::checkpoints_per_width), strip_rows);
  // More heavy blocks than run at once would only add warm-up.
  const Index blocks =
      has_heavy_steps() ? static_cast<Index>(static_cast<float>(workers) / overlap(region)) : workers * max_waves;
  return {.lanes = workers,
          .row_cost = row_cost,
          .least_row_cost = std::min(row_cost, has_heavy_steps() ? 1 : tuned::block_row_cost),
          .pass_cost = pass_time / row_time,
          .max_waves = max_waves,
          .max_blocks = std::min(blocks, ceil_div<Index>(region.rows(), checkpoint_rows)),
          .tile_rows = strip_rows,
          .has_cheap_warm_up = forgets,
          .least_checkpoint_rows = checkpoint_rows,
          .warms_up_in_tiles = true};
}

double estimate(const Machine& machine, Index count, const std::function<Region(Index)>& region_of) {
  const Index stride = std::max(count / tuned::sampled_grids, Index{1}) | 1;
  double work = 0;
  double span = 0;
  for (Index grid = 0; grid < count; grid += stride) {
    const Region region = region_of(grid);
    work += static_cast<double>(stride) * machine.work(region, region.rows());
    span = std::max<double>(span, machine.span(region, region.rows()));
  }
  return std::max(work / machine.workers, span);
}

Tasks share_out(const Machine& machine, std::span<const Pane> panes, std::span<const Task> runs) {
  const auto region_of = [&](const Task& run) -> const Region& {
    return panes[static_cast<std::size_t>(run.pane)].region;
  };
  std::vector<float> times(runs.size());
  std::ranges::transform(runs, times.begin(),
                         [&](const Task& run) { return machine.work(region_of(run), run.bottom - run.top); });
  const double total = std::accumulate(times.begin(), times.end(), 0.0);
  Tasks tasks{.workers = machine.is_cpu ? cpu::threads_worth_waking(total, machine.workers) : machine.workers};
  if (tasks.workers == 1) return {{runs.begin(), runs.end()}};

  const double longest_whole = tuned::whole_task_share * total / tasks.workers;
  std::vector<Task> split;
  std::array<std::size_t, length_classes + 1> places{};
  double busy_workers = 0;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const int strips = machine.strips(runs[i].bottom - runs[i].top);
    const float overlap =
        times[i] > longest_whole ? std::min(machine.overlap(region_of(runs[i])), static_cast<float>(strips)) : 1;
    if (overlap >= tuned::least_overlap) {
      split.push_back(runs[i]);
      times[i] = 0;
      // A GPU's warps are free, and the next one then stands ready.
      busy_workers += machine.is_cpu ? std::ceil(overlap) : std::min(2 * overlap + 1, static_cast<float>(strips));
    } else {
      ++places[length_class(times[i]) + 1];
      ++busy_workers;
    }
  }
  tasks.workers = static_cast<int>(std::min<double>(tasks.workers, busy_workers));

  add_strips(machine, std::move(split), tasks.all);
  tasks.leaders = static_cast<int>(places[0] = tasks.all.size());
  std::partial_sum(places.begin(), places.end(), places.begin());
  tasks.all.resize(places.back());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (times[i] > 0) tasks.all[places[length_class(times[i])]++] = runs[i];
  }
  return tasks;
}

Index expected_forgetting(const Region& region) {
  return static_cast<Index>(tuned::forgetting_widths * static_cast<float>(region.width()));
}

std::vector<int> worth_speculating(const Machine& machine, std::span<const Pane> panes) {
  struct Candidate {
    int pane;
    float alone;
    float speculated;
  };
  std::vector<Candidate> candidates;
  const auto workers = static_cast<float>(machine.workers);
  for (std::size_t i = 0; i < panes.size(); ++i) {
    const Region& region = panes[i].region;
    const Index forgettings = machine.forgets ? 1 : 2;  // a warm-up that is trusted needs no repair
    if (region.is_empty() ||
        region.rows() < 2 * forgettings * std::max<Index>(expected_forgetting(region), machine.strip_rows))
      continue;
    const float alone = machine.span(region, region.rows());
    const float forgetting =
        alone * static_cast<float>(expected_forgetting(region)) / static_cast<float>(region.rows());
    const float speculated = machine.work(region, region.rows()) / workers +
                             static_cast<float>(forgettings) * (forgetting + machine.pass_time);
    if (tuned::least_idle_gain * speculated < alone) candidates.push_back({static_cast<int>(i), alone, speculated});
  }
  if (candidates.empty()) return {};
  if (panes.size() == 1) return {0};

  // The others run together afterwards, and take as long as the longest of them or as their work.
  std::ranges::sort(candidates, std::greater{}, &Candidate::alone);
  float rest = 0;
  for (const Pane& pane : panes) rest += machine.work(pane.region, pane.region.rows()) / workers;
  float least =
      std::max(candidates[0].alone, rest) / (machine.forgets ? tuned::least_idle_gain : tuned::least_batch_gain);
  float spent = 0;
  std::size_t count = 0;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    spent += candidates[i].speculated;
    const float all = spent + std::max(i + 1 < candidates.size() ? candidates[i + 1].alone : 0, rest);
    if (all < least) count = i + 1;
    least = std::min(least, all);
  }
  std::vector<int> chosen(count);
  std::ranges::transform(std::span(candidates).first(count), chosen.begin(), &Candidate::pane);
  return chosen;
}

}  // namespace specwave::detail::wave
