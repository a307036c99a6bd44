#include <specwave/engine/wavefront/row_blocks.hpp>

#include <specwave/engine/scheduler.hpp>
#include <specwave/engine/wavefront/tuning.hpp>
#include <specwave/kernels/ledger.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace specwave::detail::wave {
namespace {

/// Runs the scheduler's passes. The blocks of one are a batch of small wavefronts. A repair stops at each checkpoint to
/// see whether it has met. A first run need not, and so fills its pipelines only once.
class RowBlocks {
 public:
  RowBlocks(Kernels& kernels, const Machine& machine, const Work& work, std::span<const Pane> panes, int pane,
            Index max_blocks)
      : kernels_(kernels),
        machine_(machine),
        work_(work),
        panes_(panes),
        region_(panes[static_cast<std::size_t>(pane)].region),
        step_{.pane = pane, .max_blocks = max_blocks} {
    step_.records =
        kernels.room(1, ledger_bytes(max_blocks, static_cast<std::size_t>(region_.width()) * kernels.shape.cell_bytes));
    step_.progress = kernels.room_for<BlockProgress>(max_blocks);
  }

  int most_workers() const { return most_workers_; }

  Tally run(const Pass& pass) {
    const Window& window = pass.window;
    const bool is_rerun = pass.kind == PassKind::repair || pass.kind == PassKind::trial;
    step_.pass = pass;
    progress_.assign(static_cast<std::size_t>(pass.end_block - pass.first_block), {.is_running = true});

    const Workspace::Frame frame(kernels_.workspace);
    work_.leg_cells = pass.end_block * region_.width();
    work_.checkpoint_rows = window.checkpoint_rows;
    work_.fronts = kernels_.room((work_.leg_of(window.block_rows) + 1) * work_.leg_cells, kernels_.shape.cell_bytes);

    take_step(LedgerStep::Kind::begin, 0, is_rerun);
    if (!is_rerun) sweep(-window.warm_up_rows, window.block_rows);
    if (is_running()) take_step(LedgerStep::Kind::start, 0, false);
    Index rows = 0;
    for (Checkpoint checkpoint(window.checkpoint_rows); is_running(); checkpoint.next()) {
      if (is_rerun) sweep(rows, checkpoint.row);
      rows = checkpoint.row;
      step_.checkpoint = checkpoint.number;
      take_step(LedgerStep::Kind::advance, rows, is_rerun || rows >= window.block_rows);
    }

    Tally tally;
    for (const BlockProgress& block : progress_) tally += block.tally;
    return tally;
  }

 private:
  bool is_running() const { return std::ranges::any_of(progress_, &BlockProgress::is_running); }

  void take_step(LedgerStep::Kind kind, Index rows, bool may_stop_blocks) {
    step_.kind = kind;
    step_.rows = rows;
    kernels_.step_ledger(work_, step_, region_.width());
    if (may_stop_blocks)
      kernels_.workspace.fetch(progress_.data(), step_.progress, progress_.size() * sizeof(BlockProgress));
  }

  /// Takes each running block from `begin` to `end` rows past its first.
  void sweep(Index begin, Index end) {
    const Window& window = step_.pass.window;
    std::vector<Task> runs;
    for (Index block = step_.pass.first_block; block < step_.pass.end_block; ++block) {
      const Index first_row = region_.top + window.first_row_of(block);
      const auto top =
          static_cast<int>(first_row + std::clamp(begin, -window.warm_up_of(block), window.rows_of(block)));
      const auto bottom = static_cast<int>(first_row + std::min(end, window.rows_of(block)));
      if (top == bottom || !progress_[static_cast<std::size_t>(block - step_.pass.first_block)].is_running) continue;
      runs.push_back({step_.pane, top, bottom, Task::none, block * region_.width(), true,
                      step_.pass.kind != PassKind::trial, static_cast<int>(first_row)});
    }
    if (runs.empty()) return;
    const Tasks tasks = share_out(machine_, panes_, runs);
    most_workers_ = std::max(most_workers_, tasks.workers);
    kernels_.sweep(work_, tasks);
  }

  Kernels& kernels_;
  const Machine& machine_;
  Work work_;
  std::span<const Pane> panes_;
  Region region_;
  LedgerStep step_;
  std::vector<BlockProgress> progress_;
  int most_workers_ = 1;
};

Prior prior_for(const Machine& machine, const Region& region) {
  const Index forgetting = expected_forgetting(region);
  const auto rows = static_cast<float>(region.rows());
  if (machine.forgets) return {.forgetting = forgetting, .stake = tuning::wave::trusted_stake_share * rows};
  const float credit = std::max(tuning::wave::cpu_first_credit_share * rows,
                                tuning::wave::least_first_credit_forgettings *
                                    static_cast<float>(std::max<Index>(forgetting, machine.strip_rows)));
  return {.forgetting = forgetting, .stake = machine.is_cpu ? std::min(credit - tuning::credit_share * rows, 0.F) : 0};
}

}  // namespace

bool run_in_row_blocks(Kernels& kernels, const Machine& machine, Work work, std::span<const Pane> panes, int pane,
                       Options options, Report& report) {
  const Region& region = panes[static_cast<std::size_t>(pane)].region;
  options = checked_options(options, region.rows());
  // A strip has to lie within one leg of one block.
  if (options.block_rows) options.block_rows = round_up<Index>(*options.block_rows, machine.strip_rows);
  if (options.warm_up_rows) options.warm_up_rows = round_up<Index>(*options.warm_up_rows, machine.strip_rows);

  Capacity capacity = machine.capacity(region);
  capacity.max_blocks = blocks_in_ledger(hand_set_blocks(options, region.rows()).value_or(capacity.max_blocks),
                                         static_cast<std::size_t>(region.width()) * kernels.shape.cell_bytes);
  Scheduler scheduler(region.rows(), options, capacity, is_hand_set(options) ? Prior{} : prior_for(machine, region));
  if (scheduler.pass().kind != PassKind::speculate) return false;

  const Workspace::Frame frame(kernels.workspace);
  RowBlocks blocks(kernels, machine, work, panes, pane, capacity.max_blocks);
  Index rows_left = 0;
  while (scheduler.pass().kind != PassKind::done) {
    const Pass& pass = scheduler.pass();
    // Where not one block has forgotten, the cells hold absolute values, and no later rows will do better.
    const bool has_forgotten = scheduler.counts().hits + scheduler.counts().repairs_met > 0;
    if (!is_hand_set(options) && pass.kind == PassKind::serial && (!has_forgotten || panes.size() > 1)) {
      rows_left = region.rows() - pass.window.first_row;
      break;
    }
    const Tally tally = blocks.run(pass);
    scheduler.advance(tally, capacity.cost(pass.window, tally), capacity);
  }

  // Other panes that wait can share the wavefront with this one, if it begins again.
  const bool is_done = panes.size() == 1 || 2 * rows_left < region.rows();
  Counts counts = scheduler.counts();
  counts.rows_by_wavefront = std::exchange(counts.rows_serial, 0);
  if (!is_done) {
    counts.rows = 0;
  } else if (rows_left > 0) {
    Pass rest = scheduler.pass();
    rest.window.rows = rest.window.block_rows = rest.window.checkpoint_rows = rows_left;
    blocks.run(rest);
    counts += Counts{.rows_executed = rows_left, .rows_by_wavefront = rows_left};
  }
  report += counts;
  report.threads = std::max<Index>(report.threads, machine.threads_of(blocks.most_workers()));
  return is_done;
}

}  // namespace specwave::detail::wave
