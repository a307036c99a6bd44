#include <specwave/engine/probe.hpp>

#include <specwave/engine/estimate.hpp>
#include <specwave/engine/forgetting.hpp>
#include <specwave/engine/tuning.hpp>
#include <specwave/kernels/stopwatch.hpp>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <ostream>
#include <sstream>
#include <utility>

namespace specwave {
namespace detail {
namespace {

struct Sample {
  Index row;
  Tracer::State truth;
};

/// Evenly spaced rows up to `last_row` with their true states, in an order of which every beginning is spread out too.
std::vector<Sample> true_states(Tracer& tracer, Index last_row) {
  const Index count = std::min(tuning::probe_samples, last_row);
  std::vector<Sample> ascending;
  Tracer::State state = tracer.start();
  for (Index i = 1, done = 0; i <= count; ++i) {
    const Index row = last_row / count * i + last_row % count * i / count;
    tracer.run(state, done, row - done);
    ascending.push_back({row, state});
    done = row;
  }
  std::vector<Sample> spread;
  for (std::size_t stride = tuning::probe_samples; stride > 0; stride /= 2) {
    for (std::size_t i = stride - 1; i < ascending.size(); i += 2 * stride) spread.push_back(std::move(ascending[i]));
  }
  return spread;
}

/// Follows a guess for up to `limit` rows. Returns the rows until it met the true run, or else fills `runs`.
std::optional<Index> follow(Tracer& tracer, Sample sample, Index limit, Disagreement& runs) try {
  Tracer::State guessed = tracer.guess(sample.row);
  Index done = 0;
  for (std::size_t look = 0; look < Disagreement::looks; ++look) {
    const Index until = limit >> (Disagreement::looks - 1 - look);
    if (const auto rows = tracer.rows_until_equal(sample.truth, guessed, sample.row + done, until - done))
      return done + *rows;
    runs.truth[look] = sample.truth;
    runs.guessed[look] = guessed;
    done = until;
  }
  return std::nullopt;
} catch (...) {  // the true run has been through these rows, so the guess is to blame
  runs = {};
  return std::nullopt;
}

void measure_forgetting(const cpu::Kernel& kernel, const StateLayout& layout, Probe& probe) {
  Tracer tracer(kernel);
  probe.limit = std::max(probe.rows / tuning::probe_limit_divisor, std::min(probe.rows / 2, tuning::probe_least_limit));
  const Index most_rows = probe.rows + std::max(tuning::probe_effort * probe.rows, tuning::probe_least_effort_rows);
  std::vector<Disagreement> disagreements;
  for (Sample& sample : true_states(tracer, probe.rows - probe.limit)) {
    if (tracer.rows_run() > most_rows) break;
    ++probe.samples;
    Disagreement runs;
    if (const std::optional<Index> length = follow(tracer, std::move(sample), probe.limit, runs)) {
      probe.lengths.push_back(*length);
    } else {
      disagreements.push_back(std::move(runs));
    }
  }
  std::ranges::sort(probe.lengths);
  probe.stubborn = diagnose(layout, disagreements);
}

/// The least of a few runs, of which the first also pays for fresh pages and threads.
template <class SerialOrCpu>
double nanoseconds_on(SerialOrCpu& backend, const cpu::Kernel& kernel, const Prior& prior) {
  double least = std::numeric_limits<double>::infinity();
  const Stopwatch total;
  for (int run = 0; run < 2 || total.nanoseconds() < tuning::probe_timing_nanoseconds; ++run) {
    Report report;
    const Stopwatch watch;
    backend.run(kernel, {}, prior, report);
    least = std::min(least, watch.nanoseconds());
  }
  return least;
}

}  // namespace

Probe probe_kernel(const cpu::Kernel& kernel, const StateLayout& layout, const gpu::RowModel& gpu_row,
                   const Prior& prior, Cpu& cpu) {
  Probe probe;
  probe.rows = kernel.rows();
  Serial serial;
  const double loop_time = nanoseconds_on(serial, kernel, prior);
  if (probe.rows < 2) return probe;
  measure_forgetting(kernel, layout, probe);

  probe.cpu_speed_up = loop_time / nanoseconds_on(cpu, kernel, prior);
  const Estimator estimate{
      probe.rows, {.serial = loop_time / static_cast<double>(probe.rows)}, 1, gpu_row, prior.series.longest};
  const double cuda_time = estimate.cuda(probe.forgetting(1));
  probe.cuda_speed_up = loop_time / cuda_time;
  probe.cuda_speed_up_with_transfers = loop_time / (cuda_time + estimate.transfers());
  return probe;
}

}  // namespace detail

std::optional<Index> Probe::forgetting(double share) const {
  const double needed = std::max(std::ceil(share * static_cast<double>(samples)), 1.0);
  if (!(needed <= static_cast<double>(lengths.size()))) return std::nullopt;
  return lengths[static_cast<std::size_t>(needed) - 1];
}

std::ostream& operator<<(std::ostream& out, const Probe& probe) {
  if (probe.samples == 0) return out << "too few rows to probe";
  std::ostringstream text;  // leaves the caller's number format alone
  if (probe.leaves_out_seams)
    text
        << "note      this is the loop without its candidates, tolerance or scan; time a solve to see what those buy\n";
  text << "forgets   at " << probe.lengths.size() << " of " << probe.samples << " places, given " << probe.limit
       << " rows\n";
  if (!probe.lengths.empty()) {
    text << "after     least " << probe.lengths.front();
    for (const auto& [name, share] : {std::pair{"median", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"most", 1.0}}) {
      const std::optional<Index> rows = probe.forgetting(share);
      text << ", " << name << (rows ? " " : " over ") << rows.value_or(probe.limit);
    }
    text << " rows\n";
  }
  for (const Stubborn& part : probe.stubborn) text << "stubborn  " << part.where << ": " << part.advice() << '\n';
  text << std::fixed << std::setprecision(1) << "speed-up  Cpu " << probe.cpu_speed_up << "x, measured; Cuda about "
       << probe.cuda_speed_up << "x in device memory and " << probe.cuda_speed_up_with_transfers << "x with transfers";
  return out << text.str();
}

}  // namespace specwave
