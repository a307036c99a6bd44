// The host as a processor: it works on the caller's memory where that lies.
#pragma once

#include <specwave/engine/cpu.hpp>
#include <specwave/engine/layout.hpp>
#include <specwave/engine/options.hpp>
#include <specwave/engine/prior.hpp>
#include <specwave/engine/registry.hpp>
#include <specwave/engine/report.hpp>
#include <specwave/kernels/cpu/column_list.hpp>
#include <specwave/kernels/cpu/loop_kernel.hpp>
#include <specwave/kernels/cpu/marks.hpp>
#include <specwave/kernels/cpu/memory.hpp>
#include <specwave/kernels/cpu/sharing.hpp>
#include <specwave/kernels/rounding.hpp>
#include <specwave/kernels/workspace.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <mutex>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

namespace specwave::detail {

template <class Loop>
using CpuKernel =
    std::conditional_t<is_registry<typename Loop::Step>, cpu::ColumnListKernel<Loop>, cpu::LoopKernel<Loop>>;

/// Throws std::logic_error, naming the compiler flag.
[[noreturn]] void refuse_contraction();

/// Flags belong to the caller's file, so this has to be compiled there, for one of its own types.
template <class CallersType>
void check_contraction(InstructionSet set) {
  bool contracts = false;
  cpu::run_scalar(set, [&]() SPECWAVE_INLINE_LAMBDA {
    const volatile RoundingProbe probe;
    contracts = RoundingProbe::contracts(probe.near_one, probe.its_square);
  });
  if (contracts) refuse_contraction();
}

/// All that a processor does but solving.
class HostWorkspace : public Workspace {
 public:
  static constexpr bool moves_host_data = false;

  /// The `for_each` items among which a group's 64 rows are best shared out.
  static constexpr int threads_per_group = 1;

  explicit HostWorkspace(HostBackend& backend) : backend_(backend) {}
  virtual ~HostWorkspace() = default;

  Extent read(const Extent& values, Contents /*contents*/) override { return values; }
  Extent write(const Extent& values, Contents /*contents*/) override { return values; }
  void prefetch(const Extent& /*rows*/) override {}
  std::byte* scratch(std::size_t bytes) override { return backend_.scratch(take_scratch_number()).reserve(bytes); }
  void send(void* to, const void* from, std::size_t bytes) override { std::memcpy(to, from, bytes); }
  void fetch(void* to, const void* from, std::size_t bytes) override { std::memcpy(to, from, bytes); }
  void finish_chunk(bool /*is_last*/) override { free_scratches(); }

  static void check_reachable(std::span<const Use> /*uses*/) {}

  /// A processor for host memory.
  HostWorkspace& host() { return *this; }

  /// Calls `visit(item)` for the items below `count`, in any order. Each takes about as long as `values_each`
  /// additions.
  template <class Visit>
  void for_each(Index count, Index values_each, const Visit& visit) {
    in_parts(count, values_each, [&](Index first, Index end) {
      cpu::run_scalar(backend_.instruction_set(), [&]() SPECWAVE_INLINE_LAMBDA {
        const Visit own = visit;  // NOLINT(performance-unnecessary-copy-initialization): no store can change a copy
        for (Index item = first; item < end; ++item) own(item);
      });
    });
  }

  /// The largest `measure(item)`, and at least 0.
  template <class Measure>
  auto max_of(Index count, const Measure& measure) {
    decltype(measure(0)) most = 0;
    std::mutex mutex;
    in_parts(count, 1, [&](Index first, Index end) {
      decltype(most) own = 0;
      for (Index item = first; item < end; ++item) own = std::max(own, measure(item));
      const std::scoped_lock lock(mutex);
      most = std::max(most, own);
    });
    return most;
  }

  /// See kernels/cpu/marks.hpp. The marks last until the back end's next call.
  std::optional<cpu::Measured> measure_and_mark(std::span<const Index> offsets, Index rows, bool marks) {
    return cpu::measure_and_mark(offsets, rows, marks ? &backend_.marks() : nullptr, backend_.instruction_set(),
                                 backend_.most_threads());
  }

  template <class Number>
  static void clear(Number* values, Index count) {
    std::fill_n(values, count, Number{0});
  }

 private:
  template <class Work>
  void in_parts(Index count, Index values_each, const Work& work) {
    const Index least_items = ceil_div(tuning::cpu::least_values_per_thread, std::max(values_each, Index{1}));
    cpu::run_in_parts(count, least_items, backend_.most_threads(), std::ref(work));
  }

  HostBackend& backend_;
};

/// `Backend` is Serial or Cpu.
template <class Backend>
class Host final : public HostWorkspace {
 public:
  static constexpr bool has_lanes = std::is_same_v<Backend, Cpu>;

  explicit Host(Backend& backend) : HostWorkspace(backend), solver_(backend) {}

  /// Solves the loop, adds to the report, and returns the end state unless the loop stores its ends. If no kernel of
  /// this chunk follows, the outputs may leave with it.
  template <class Loop>
  auto run(const Loop& loop, const Options& options, Report& report, bool /*is_last_kernel*/) {
    check_contraction<Loop>(solver_.instruction_set());
    const CpuKernel<Loop> kernel(loop, solver_.instruction_set());
    [[maybe_unused]] const std::byte* const end = solver_.run(kernel, options, prior_of(loop), report);
    if constexpr (!Loop::has_stops) return kernel.read_state(end);
  }

  /// Solves a loop that prepares the chunk's own. `next()` may use its results, but only through `for_each`.
  template <class Loop, class Next>
  void run_before(const Loop& loop, const Options& options, Report& report, const Next& next) {
    run(loop, options, report, false);
    next();
  }

  /// Whether `loop`, which does not forget, gains by a `first` that makes it.
  template <class First, class Loop>
  bool gains_by_running_first(const First& first, const Loop& loop) {
    const InstructionSet set = solver_.instruction_set();
    return solver_.gains_by_running_first(CpuKernel<First>(first, set), CpuKernel<Loop>(loop, set));
  }

 private:
  Backend& solver_;
};

}  // namespace specwave::detail
