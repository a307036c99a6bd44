#include <specwave/kernels/cpu/executor.hpp>

#include <specwave/kernels/cpu/sharing.hpp>
#include <specwave/kernels/cpu/workers.hpp>
#include <specwave/kernels/ledger.hpp>
#include <specwave/kernels/stopwatch.hpp>
#include <specwave/kernels/tuning.hpp>

#include <algorithm>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace specwave::detail::cpu {

namespace tuned = tuning::cpu;

namespace {
struct PassAbandoned {};
}  // namespace

Executor::Executor(const Kernel& kernel, Resources& resources, const Request& request)
    : kernel_(kernel), blocks_(resources.blocks), timed_(request.timed), row_multiple_(request.row_multiple) {
  const Kernel::Shape& shape = kernel.shape();
  const std::size_t group_bytes = LaneGroup::memory_bytes(shape);
  times_.lanes = shape.lanes;
  if (timed_) times_ = time_rows(kernel, resources.lanes);
  serial_time_ = times_.serial;
  wave_time_ = times_.group;

  const double lane_time = times_.group / times_.lanes * static_cast<double>(shape.batch.rows);
  if (workers_for(lane_time, 2) > 1) threads_ = workers_for(lane_time, available_threads(request.max_threads));
  lane_memory_ = resources.lanes.reserve(group_bytes * static_cast<std::size_t>(threads_));

  const Capacity planned = capacity();
  slots_.state_bytes = shape.state_bytes;
  slots_.max_blocks = blocks_in_ledger(request.blocks.value_or(planned.lanes * planned.max_waves), shape.state_bytes);
  slots_.memory = resources.ledger.reserve(ledger_bytes(slots_.max_blocks, shape.state_bytes));
}

Capacity Executor::capacity() const {
  const auto row_cost = static_cast<float>(wave_time_ / serial_time_);
  return {.lanes = Index{times_.lanes} * threads_,
          .row_cost = row_cost,
          .least_row_cost = std::min(row_cost, static_cast<float>(times_.group / times_.serial)),
          .pass_cost = timed_ ? static_cast<float>(pass_time(threads_) / serial_time_) : 0,
          .max_waves = threads_ > 1 ? tuned::max_waves : 1,
          .max_blocks = slots_.max_blocks,
          .tile_rows = round_up(round_up(tuned::min_checkpoint_rows, kernel_.shape().tile_rows), row_multiple_),
          .group_lanes = times_.lanes,
          .group_pass_cost = timed_ ? static_cast<float>(pass_time(1) / serial_time_) : 0};
}

Tally Executor::run(const Pass& pass) {
  const Stopwatch watch;
  Tally tally;
  list_blocks(pass);
  if (pass.kind == PassKind::serial) {
    lane_group(0).run(blocks_, pass, slots_, tally);
  } else if (!blocks_.empty()) {
    tally = run_listed(pass);
  }
  if (timed_) learn(pass, tally, watch.nanoseconds());
  return tally;
}

LaneGroup Executor::lane_group(int worker) const {
  const std::size_t offset = LaneGroup::memory_bytes(kernel_.shape()) * static_cast<std::size_t>(worker);
  return {kernel_, lane_memory_ + offset, std::max(1, static_cast<int>(times_.group / times_.serial))};
}

/// Validation: keeps the blocks that must run.
void Executor::list_blocks(const Pass& pass) {
  const Ledger ledger(slots_, pass);
  std::byte* const scratch = lane_group(0).state(0);
  blocks_.clear();
  if (pass.kind == PassKind::by_series && !pass.window.keeps_spacing) return list_longest_first(pass);
  for (Index block = pass.first_block; block < pass.end_block; ++block) {
    if (pass.kind != PassKind::repair || ledger.begin(block, scratch) != Begin::skip) blocks_.push_back(block);
  }
}

/// The lanes of a group then finish together, and no thread is left with a long block at the end.
void Executor::list_longest_first(const Pass& pass) {
  std::vector<std::pair<Index, Index>> by_length;
  for (Index block = pass.first_block; block < pass.end_block; ++block) {
    if (const Index rows = pass.span_of(block, kernel_.shape().batch).rows; rows > 0)
      by_length.emplace_back(-rows, block);
  }
  std::ranges::sort(by_length);
  for (const auto& entry : by_length) blocks_.push_back(entry.second);
}

Tally Executor::run_listed(const Pass& pass) {
  const std::size_t count = blocks_.size();
  const auto lanes = static_cast<std::size_t>(times_.lanes);
  const double row_time =
      std::min(static_cast<double>(count) * times_.serial, static_cast<double>(ceil_div(count, lanes)) * times_.group);
  Index rows = pass.window.block_rows + pass.window.warm_up_rows;
  if (pass.kind == PassKind::repair) rows = std::min(pass.window.block_rows, repair_rows_);
  if (pass.kind == PassKind::by_series) rows = pass.window.rows / std::ssize(blocks_);
  const int workers = workers_for(row_time * static_cast<double>(rows),
                                  static_cast<int>(std::min(count, static_cast<std::size_t>(threads_))));
  const std::size_t group_size = std::min(lanes, ceil_div(count, static_cast<std::size_t>(workers)));

  Tally total;
  std::mutex total_mutex;
  const auto run_group = [&](int worker, Index turn) {
    const std::size_t first = static_cast<std::size_t>(turn) * group_size;
    Tally tally;
    try {
      lane_group(worker).run(std::span(blocks_).subspan(first, std::min(group_size, count - first)), pass, slots_,
                             tally);
    } catch (...) {  // the state may have been a wrong guess; the serial loop will throw again if it was not
      tally.threw = true;
    }
    const std::scoped_lock lock(total_mutex);
    total += tally;
    if (tally.threw) throw PassAbandoned{};
  };
  try {
    run_in_turn(static_cast<Index>(ceil_div(count, group_size)), workers, std::ref(run_group));
  } catch (const PassAbandoned&) {  // NOLINT(bugprone-empty-catch): the tally says so
  }
  threads_used_ = std::max(threads_used_, workers);
  total.blocks = static_cast<Index>(count);
  return total;
}

int Executor::workers_for(double nanoseconds, int most) const {
  return timed_ ? threads_worth_waking(nanoseconds, most) : most;
}

/// Replaces the times taken on a few cached rows by those of the real input, with its cache misses and page faults.
void Executor::learn(const Pass& pass, const Tally& tally, double nanoseconds) {
  const Window& window = pass.window;
  if (pass.kind == PassKind::serial) {
    if (nanoseconds > tuned::least_serial_timing_nanoseconds)
      serial_time_ = nanoseconds / static_cast<double>(window.rows);
    // A wave that was slow only for a while must not rule out speculation for good.
    wave_time_ = (wave_time_ + times_.group) / 2;
    return;
  }
  last_cost_ = static_cast<float>(nanoseconds / serial_time_);
  if (tally.threw) return;
  if (pass.kind == PassKind::repair && tally.blocks > 0)
    repair_rows_ = tally.met == tally.blocks ? tally.longest_met : no_block;
  const Capacity known = capacity();
  const float expected = known.cost(window, tally);
  last_cost_ = std::min(last_cost_, tuned::max_surprise * expected);
  if (2 * tally.blocks > known.lanes && expected > tuned::least_passes_in_wave_timing * known.pass_cost)
    wave_time_ *= (1 + last_cost_ / expected) / 2;
}

}  // namespace specwave::detail::cpu
