// A wavefront's kernels on the host.
#pragma once

#include <specwave/engine/host.hpp>
#include <specwave/engine/wavefront/kernels.hpp>
#include <specwave/kernels/cpu/relay.hpp>
#include <specwave/kernels/cpu/strip.hpp>
#include <specwave/kernels/cpu/teams.hpp>
#include <specwave/kernels/cpu/timing.hpp>
#include <specwave/kernels/wavefront/block_ledger.hpp>
#include <specwave/kernels/wavefront/tuning.hpp>
#include <specwave/kernels/wavefront/walk.hpp>

#include <cstddef>
#include <span>

namespace specwave::detail::wave {

/// Stands for an exception from the user's code, which may have come of a guess or an idle lane.
struct UnprovenException {};

template <class Sweep>
class CpuKernels final : public Kernels {
  using Cell = typename Sweep::Cell;

 public:
  /// Unless `is_parallel`, cells are computed as in the plain loops, and exceptions come through as they are.
  CpuKernels(const typename Sweep::Recurrence& recurrence, HostWorkspace& host, InstructionSet set, int threads,
             bool is_parallel)
      : Kernels(host, {sizeof(Cell), sizeof(Summary<typename Sweep::Recurrence>), tuning::wave::cpu_tile_shift,
                       Machine::cpus(threads, Sweep::kind)}),
        recurrence_(recurrence),
        set_(set),
        threads_(threads),
        is_parallel_(is_parallel) {
    check_contraction<Sweep>(set);
  }

  void sweep(const Work& work, const Tasks& tasks) override {
    const Sweep sweep{recurrence_, work};
    guarded([&] {
      cpu::run_tasks(tasks, [&](const Task& task, const cpu::Relay& relay) {
        cpu::run_strips(set_, is_parallel_, sweep, task, relay);
      });
    });
  }

  void step_ledger(const Work& work, const LedgerStep& step, int width) override {
    for_each(step.pass.end_block - step.pass.first_block, width, 0, StepLedger<Sweep>{{recurrence_, work}, step});
  }

  void copy_edges([[maybe_unused]] const Work& work, [[maybe_unused]] const Region& tile,
                  [[maybe_unused]] std::byte* edges) override {
    if constexpr (Sweep::traces)
      for_each(1, 1, 0, CopyEdges<Sweep>{{recurrence_, work}, tile, 1, reinterpret_cast<Cell*>(edges)});
  }

  void walk([[maybe_unused]] const Work& work, [[maybe_unused]] std::span<Walker> walkers, [[maybe_unused]] Move* moves,
            [[maybe_unused]] Index moves_each) override {
    if constexpr (Sweep::traces) {
      constexpr int spacing = 1 << tuning::wave::cpu_tile_shift;
      using Job = Walk<Sweep, spacing>;
      for_each(std::ssize(walkers), moves_each * spacing, Job::memory_bytes,
               Job{{recurrence_, work}, walkers.data(), moves});
    }
  }

 private:
  template <class Job>
  void for_each(Index count, Index cells_each, std::size_t memory_bytes, const Job& job) const {
    const int workers =
        cpu::threads_worth_waking(static_cast<double>(count) * static_cast<double>(cells_each), threads_);
    guarded([&] {
      cpu::for_each_team(count, workers, memory_bytes, [&](Index item, const cpu::Team& team) {
        cpu::run_scalar(set_, [&]() SPECWAVE_INLINE_LAMBDA {
          const Job own = job;  // NOLINT(performance-unnecessary-copy-initialization): no store can change a copy
          own(item, team);
        });
      });
    });
  }

  void guarded(const auto& run) const {
    try {
      run();
    } catch (...) {
      if (is_parallel_) throw UnprovenException{};
      throw;
    }
  }

  const typename Sweep::Recurrence& recurrence_;
  InstructionSet set_;
  int threads_;
  bool is_parallel_;
};

}  // namespace specwave::detail::wave
