// The back ends that run on the host.
#pragma once

#include <specwave/engine/options.hpp>
#include <specwave/engine/registry.hpp>
#include <specwave/engine/report.hpp>
#include <specwave/kernels/cpu/column_list.hpp>
#include <specwave/kernels/cpu/executor.hpp>
#include <specwave/kernels/cpu/instruction_set.hpp>
#include <specwave/kernels/cpu/kernel.hpp>
#include <specwave/kernels/cpu/loop_kernel.hpp>
#include <specwave/kernels/rounding.hpp>

#include <cstddef>
#include <optional>
#include <type_traits>

namespace specwave {

/// The plain loop on the calling thread. It checks the options and ignores them.
class Serial {
 public:
  /// Runs a compiled loop; `solve` calls this. The end state stays valid until the next call.
  const std::byte* run(const detail::cpu::Kernel& kernel, const Options& options, Report& report);

  InstructionSet instruction_set() const { return instruction_set_; }

 private:
  InstructionSet instruction_set_ = best_instruction_set();
  detail::cpu::Scratch memory_;
};

struct CpuOptions {
  /// The most threads to use. Unset, and at most, all of the TBB arena from which `solve` is called.
  std::optional<int> threads = std::nullopt;

  /// Unset, the best that the processor has.
  std::optional<InstructionSet> instruction_set = std::nullopt;
};

/// Speculates across cores and SIMD lanes, in the caller's TBB arena and under the caller's floating-point mode.
/// It keeps its scratch memory from call to call, and serves one call at a time.
class Cpu {
 public:
  Cpu() = default;

  /// Throws std::invalid_argument for fewer than one thread, or an instruction set that the processor lacks.
  explicit Cpu(const CpuOptions& options);

  /// Runs a compiled loop; `solve` calls this. The end state stays valid until the next call.
  const std::byte* run(const detail::cpu::Kernel& kernel, const Options& options, Report& report);

  /// Times a compiled loop's first rows, as `run` would.
  detail::cpu::RowTimes time_rows(const detail::cpu::Kernel& kernel);

  InstructionSet instruction_set() const { return instruction_set_; }

  /// The most threads that a call from here would use.
  int threads() const;

 private:
  std::optional<int> threads_;
  InstructionSet instruction_set_ = best_instruction_set();
  detail::cpu::Resources resources_;
};

namespace detail {

template <class Loop>
using CpuKernel =
    std::conditional_t<is_registry<typename Loop::Step>, cpu::ColumnListKernel<Loop>, cpu::LoopKernel<Loop>>;

/// Throws std::logic_error, naming the compiler flag.
[[noreturn]] void refuse_contraction();

/// Returns the end state.
template <class HostBackend, class Loop>
typename Loop::State run_on_host(HostBackend& backend, const Loop& loop, const Options& options, Report& report) {
  // Flags belong to the caller's file, so the check has to be compiled there, with the kernel.
  bool contracts = false;
  cpu::run_scalar(backend.instruction_set(), [&]() SPECWAVE_INLINE_LAMBDA {
    const volatile RoundingProbe probe;
    contracts = RoundingProbe::contracts(probe.near_one, probe.its_square);
  });
  if (contracts) refuse_contraction();

  const CpuKernel<Loop> kernel(loop, backend.instruction_set());
  return kernel.read_state(backend.run(kernel, options, report));
}

}  // namespace detail
}  // namespace specwave
