// The Kernels of either processor.
#pragma once

#include <specwave/engine/borrow.hpp>
#include <specwave/engine/for_each.hpp>
#include <specwave/engine/wavefront.hpp>
#include <specwave/kernels/stopwatch.hpp>
#include <specwave/problems/edits/kernels.hpp>

#include <algorithm>
#include <stdexcept>
#include <type_traits>

namespace specwave::detail::edits {

template <class Backend>
class KernelsOn final : public Kernels {
  static constexpr bool on_gpu = std::is_same_v<Backend, Cuda>;
  template <class T>
  using Span = std::conditional_t<on_gpu, DeviceSpan<const T>, std::span<const T>>;

 public:
  KernelsOn(Backend& backend, int thread_count, Index lane_count, Report& into)
      : Kernels(on_gpu, thread_count, lane_count, into), backend_(backend) {}

  unsigned run(const Job& job, Index count, const ItemCost& cost) override {
    const auto run_job = [&]<class Given>([[maybe_unused]] const Given& given) -> ItemsRun {
      if constexpr (on_gpu && std::is_same_v<Given, MeasureNear>) {
        throw std::logic_error("specwave: only a CPU follows diagonals");
      } else if constexpr (on_gpu && std::is_same_v<Given, TraceParts>) {
        return for_each_team(backend_, count, cost, TraceInTeams{given});
      } else if constexpr (Given::takes_groups) {
        return for_each_group(backend_, count, cost, given);
      } else {
        return for_each(backend_, count, cost, given);
      }
    };
    const ItemsRun done = std::visit(run_job, job);
    report.threads = std::max(report.threads, done.threads);
    return done.flags;
  }

  TileResults run(const TileGrids& grids) override {
    return with_letters(grids.alphabet, [&]<class Letters>(Letters /*letters*/) -> TileResults {
      using Input = typename TileRecurrence<Letters>::Input;
      if constexpr (wave::Small<Input>) {
        const auto side = [&](int i) {
          const auto tiles = static_cast<std::size_t>(grids.offsets[i].back());
          return batch(Span<Input>(reinterpret_cast<const Input*>(grids.inputs[i]), tiles), grids.offsets[i]);
        };
        return wavefront(backend_, TileRecurrence<Letters>{grids.first_row}, against(side(0), side(1), grids.band),
                         with_last_row(diagonal_sum));
      } else {
        throw std::logic_error("specwave: these letters are too wide for a wavefront");
      }
    });
  }

 private:
  Cpu& host() override {
    if constexpr (on_gpu) {
      return host_;
    } else {
      return backend_;
    }
  }

  std::byte* reserve(Slot slot, std::size_t bytes) override {
    return borrow<std::byte>(backend_, bytes, numbers_.of(slot)).data();
  }

  void send_bytes(std::span<const std::byte> from, std::byte* to) override {
    const Stopwatch watch;
    send(backend_, from, to);
    report.transfer_time += watch.elapsed();
  }

  void fetch_bytes(const std::byte* from, std::span<std::byte> to) override {
    if constexpr (on_gpu) {  // so that the time is the copy's alone
      const gpu::Device::Scope scope(backend_.device());
      backend_.device().finish_work();
    }
    const Stopwatch watch;
    fetch(backend_, from, to);
    report.transfer_time += watch.elapsed();
  }

  Backend& backend_;
  Cpu host_;
  SlotNumbers numbers_;
  LoanGuard<Backend> guard_{backend_, numbers_.first(), numbers_.end()};
};

}  // namespace specwave::detail::edits
