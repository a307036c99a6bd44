// The host's side of a solve on the GPU: sizes the launch, moves the data and reads the outcome.
#pragma once

#include <specwave/engine/cuda.hpp>
#include <specwave/engine/launch.cuh>
#include <specwave/engine/options.hpp>
#include <specwave/engine/planner.hpp>
#include <specwave/engine/ranges.hpp>
#include <specwave/engine/report.hpp>
#include <specwave/kernels/cuda/thread_team.cuh>
#include <specwave/kernels/cuda/transfer.hpp>
#include <specwave/kernels/cuda/warp_team.cuh>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace specwave::detail::gpu {

/// The bytes of a host range, which have to cross the bus; nothing for any other.
inline std::span<std::byte> host_bytes(const Extent& extent) {
  if (extent.place != Place::host) return {};
  return {static_cast<std::byte*>(const_cast<void*>(extent.first)), extent.bytes()};
}

/// A kernel that met a host address would take the whole CUDA context down with it.
inline void check_reachable(const Extent& extent, const std::string& name) {
  if (extent.place == Place::device && Device::device_address(extent.first) == nullptr) {
    throw std::invalid_argument("specwave: the " + name + " is a device range, but the device cannot reach its memory");
  }
}

/// Tells one step's parameters from another's. A wrong answer only costs time, so the first bytes are enough.
template <class Step>
std::size_t hash_of(const Step& step) {
  constexpr std::size_t bytes = std::is_empty_v<Step> ? 0 : std::min<std::size_t>(sizeof(Step), 256);
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(&step), bytes});
}

template <class Team>
typename Team::Loop::State run_teams(Cuda& backend, typename Team::Loop loop, const Extent& input, const Extent& output,
                                     const Options& options, Report& report) {
  using Loop = typename Team::Loop;
  using State = typename Loop::State;
  constexpr bool holds_loop = Launch<Team>::holds_loop;
  const auto* kernel = reinterpret_cast<const void*>(solve_kernel<Team>);
  Device& device = backend.device();

  // A launch is too short to learn within, so the same step starts from what it showed last time.
  Cuda::Experience& experience = backend.experience(kernel);
  const std::size_t step_hash = hash_of(loop.step);
  const Index forgetting = experience.step_hash == step_hash && !options.block_rows ? experience.forgetting : 0;

  // As many thread blocks as have work, up to those that can run at once.
  const Device::Residency residency = device.residency(kernel, Team::shared_bytes_per_warp);
  const int resident_warps = residency.thread_blocks * residency.warps_per_thread_block;
  Capacity capacity = capacity_of(row_model(loop), resident_warps / device.multiprocessors(), device.multiprocessors());
  capacity.tile_rows = Team::tile_rows;
  capacity.max_blocks = capacity.lanes;
  const Index wanted =
      hand_set_blocks(options, loop.rows).value_or(Planner(options, capacity, {forgetting}, loop.rows).lanes());
  capacity.max_blocks = blocks_in_ledger(wanted, sizeof(Slot<State>));
  const int threads = residency.warps_per_thread_block * warp_size;
  const auto thread_blocks = static_cast<int>(
      std::min<Index>(ceil_div<Index>(capacity.max_blocks * Team::threads, threads), residency.thread_blocks));

  constexpr std::size_t tally_bytes = round_up<std::size_t>(TallyBoard::totals * sizeof(Tally), 256);
  std::byte* ledger =
      device.reserve(Device::Area::ledger, tally_bytes + ledger_bytes(capacity.max_blocks, sizeof(Slot<State>)));
  Transfer transfer(device, {sizeof(Outcome<State>), holds_loop ? 0 : sizeof(Loop)}, host_bytes(input),
                    host_bytes(output));
  if constexpr (reads_array<typename Loop::Source>) {
    if (input.place == Place::host) loop.source.data = static_cast<const typename Loop::Input*>(transfer.input());
  }
  if constexpr (writes_array<typename Loop::Sink>) {
    if (output.place == Place::host) loop.sink.data = static_cast<typename Loop::Output*>(transfer.output());
  }
  const auto pass_loop = [&] {
    if constexpr (holds_loop) {
      return loop;
    } else {
      std::memcpy(transfer.staged_loop(), &loop, sizeof(Loop));
      return static_cast<const Loop*>(transfer.loop());
    }
  };

  auto* outcome = static_cast<Outcome<State>*>(transfer.outcome());
  outcome->rounds_exactly = true;
  Launch<Team> launch{.loop = pass_loop(),
                      .scheduler = {loop.rows, options, capacity, {forgetting}},
                      .capacity = capacity,
                      .rounding = {},
                      .upload = transfer.upload(),
                      .download = transfer.download(),
                      .tallies = reinterpret_cast<Tally*>(ledger),
                      .slots = reinterpret_cast<Slot<State>*>(ledger + tally_bytes),
                      .outcome = outcome};
  device.launch(kernel, &launch, thread_blocks, residency.warps_per_thread_block, Team::shared_bytes_per_warp);
  device.wait();
  if (!outcome->rounds_exactly) {
    throw std::logic_error(
        "specwave: this file's device code fuses operations or flushes denormals, which changes results; compile it "
        "with --fmad=false, as linking specwave::specwave does, and without --use_fast_math or --ftz=true");
  }
  transfer.finish();
  if (!options.block_rows) experience = {step_hash, outcome->forgetting};

  static_cast<Counts&>(report) = outcome->counts;
  report.threads = Index{thread_blocks} * threads;
  report.transfer_time = transfer.time() + std::chrono::nanoseconds(outcome->transfer_nanoseconds);
  return load_value<State>(reinterpret_cast<const std::byte*>(&outcome->end));
}

/// Returns the end state. `loop` holds its step by value, and the ranges that the extents describe.
template <class Loop>
typename Loop::State run_on_device(Cuda& backend, const Loop& loop, const Extent& input, const Extent& output,
                                   const Options& options, Report& report) {
  static_assert(std::is_trivially_destructible_v<Loop>,
                "specwave: Cuda copies the step and its guess byte for byte, so they must own no memory");
  Device& device = backend.device();
  report.backend = Backend::cuda;
  report.hardware = device.name();
  if (loop.rows == 0) return loop.start;

  const Device::Scope scope(device);
  check_reachable(input, "input");
  check_reachable(output, "output");
  if constexpr (FitsWarp<Loop>) {
    if (row_model(loop).team_threads == warp_size) {
      return run_teams<WarpTeam<Loop>>(backend, loop, input, output, options, report);
    }
  }
  return run_teams<ThreadTeam<Loop>>(backend, loop, input, output, options, report);
}

}  // namespace specwave::detail::gpu
