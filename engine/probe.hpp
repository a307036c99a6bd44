// `probe`: does speculation hold on this loop, and what would it buy?
#pragma once

#include <specwave/engine/cpu.hpp>
#include <specwave/engine/diagnosis.hpp>
#include <specwave/engine/dispatch.hpp>
#include <specwave/engine/solve.hpp>
#include <specwave/kernels/cuda/model.hpp>

#include <iosfwd>
#include <optional>
#include <type_traits>
#include <vector>

namespace specwave {

/// What `probe` found. It prints readably, with advice.
struct Probe {
  Index rows = 0;
  Index samples = 0;  ///< places where a run from the default boundary was held against the true run
  Index limit = 0;    ///< rows that each was given to agree

  /// Rows until the bits agreed, ascending, for the samples where they did.
  std::vector<Index> lengths;

  /// The parts of the state that still differed at the limit, in most of the other samples.
  std::vector<Stubborn> stubborn;

  double cpu_speed_up = 1;                  ///< over the plain loop, measured on this machine
  double cuda_speed_up = 1;                 ///< estimated for an H100, with the data in its memory
  double cuda_speed_up_with_transfers = 1;  ///< the same from host memory to host memory

  bool leaves_out_seams = false;  ///< the step has candidates, a tolerance or a scan, and this is the loop without them

  /// The rows within which this share of the samples forgot, or nothing if too few did: 0.5 gives the median.
  std::optional<Index> forgetting(double share) const;
};

std::ostream& operator<<(std::ostream& out, const Probe& probe);

namespace detail {
Probe probe_kernel(const cpu::Kernel& kernel, const StateLayout& layout, const gpu::RowModel& gpu_row,
                   const Prior& prior, Cpu& cpu);
}  // namespace detail

/// Examines the loop that `solve` would run for these arguments, on host input. It takes about ten times as long as the
/// plain loop, needs no GPU, and throws what the loop would throw.
///
///   std::cout << specwave::probe(step, 0.f, input) << '\n';
template <class Step, class Start, class Input>
auto probe(const Step& step, const Start& start, const Input& input, const CpuOptions& cpu_options = {}) {
  using Bare = detail::BareStep<Step>;
  if constexpr (detail::check_call<Step, Start, Input>()) {
    const Index rows = detail::layout_of(detail::arranged(input)).rows;
    auto outputs = detail::allocate_values<detail::OutputOf<Step, Start, Input>, Bare>(detail::bare_step(step), rows);
    auto&& range = detail::range_of(outputs);
    const auto call = detail::make_call(step, start, input, range, {.chunk_rows = detail::max_rows}, nullptr);
    static_assert(!decltype(call)::has_device_range, "specwave: probe needs its input on the host");
    Cpu cpu(cpu_options);
    detail::Host host(cpu);
    detail::Driver driver(call, host);
    if (rows == 0) return Probe{};
    return driver.examine([&]<class Loop>(const Loop& loop) {
      const detail::CpuKernel<Loop> kernel(loop, cpu.instruction_set());
      const detail::Prior prior{.series = detail::prior_of(loop).series};
      Probe found = detail::probe_kernel(kernel, detail::state_layout_of<Bare>(call.start),
                                         detail::gpu::row_model(loop), prior, cpu);
      found.leaves_out_seams = Loop::has_seams;
      return found;
    });
  }
}

}  // namespace specwave
