// The call for grids whose cells read only their neighbours: `wavefront`.
#pragma once

#include <specwave/engine/dispatch.hpp>
#include <specwave/engine/wavefront/collect.hpp>
#include <specwave/engine/wavefront/driver.hpp>
#include <specwave/engine/wavefront/grids.hpp>
#include <specwave/engine/wavefront/on_cpu.hpp>
#include <specwave/engine/wavefront/results.hpp>
#include <specwave/engine/wavefront/signature.hpp>
#include <specwave/kernels/stopwatch.hpp>

#ifdef __CUDACC__
#include <specwave/engine/wavefront/on_gpu.cuh>
#endif

#include <array>
#include <span>
#include <type_traits>
#include <utility>

namespace specwave {
namespace detail::wave {
inline namespace SPECWAVE_DIALECT {

/// Hands a call to a back end.
template <class Sweep, bool kHasDeviceRange>
struct Dispatch {
  const typename Sweep::Recurrence& recurrence;
  const Request& request;
  Collector& collector;
  Report& report;

  void on(Serial& backend) const {
    report.backend = Backend::serial;
    in_order(backend);
  }

  void on(Cpu& backend) const {
    report.backend = Backend::cpu;
    report.hardware = to_string(backend.instruction_set());
    try {
      on_host(backend, request, backend.threads(), true);
    } catch (const UnprovenException&) {  // the plain loops throw again if it was real
      ++report.rounds_that_threw;
      in_order(backend);
    }
  }

  void on([[maybe_unused]] Cuda& backend) const {
    static_assert(compiles_kernels || sizeof(Sweep) == 0, "specwave: to solve on the GPU, compile this file with nvcc");
#ifdef __CUDACC__
    report.backend = Backend::cuda;
    report.hardware = backend.device().name();
    const gpu::Device::Scope scope(backend.device());
    gpu::Gpu::check_reachable(
        std::array{Use{request.grids.rows().values(), Use::Per::anything, "side of the rows"},
                   Use{request.grids.columns().values(), Use::Per::anything, "side of the columns"}});
    gpu::Transfer transfer(backend.device());
    GpuKernels<Sweep> kernels(recurrence, backend.device(), transfer);
    run_grids(request, kernels, collector, report);
    kernels.check_rounding();
    report.transfer_time += transfer.time();
#endif
  }

  void on(Auto& backend) const {
    if constexpr (kHasDeviceRange) {
      report.reason = Auto::data_is_on_device;
      on(backend.cuda());
    } else if constexpr (!RunsOnDevice<typename Sweep::Recurrence> || !compiles_kernels) {
      report.reason =
          compiles_kernels ? "the recurrence does not declare runs_on_device" : "the call was not compiled by nvcc";
      on(backend.cpu());
    } else {
      static_assert(Sweep::Recurrence::runs_on_device);  // or nvcc calls the member unused
      backend.run_where_it_pays(gain_on_gpu(request, backend.cpu().threads(), Sweep::kind), report,
                                [this](auto& chosen) { this->on(chosen); });
    }
  }

 private:
  void in_order(HostBackend& backend) const {
    Request plain = request;
    plain.options = {.chunk_rows = request.options.chunk_rows};
    static_cast<Counts&>(report) = {.rounds_that_threw = report.rounds_that_threw};
    report.hardware = "scalar code";
    on_host(backend, plain, 1, false);
    report.rows_serial = std::exchange(report.rows_by_wavefront, 0);
  }

  void on_host(HostBackend& backend, const Request& asked, int threads, bool is_parallel) const {
    static_assert(!kHasDeviceRange, "specwave: Cpu and Serial cannot reach device memory; use Cuda or Auto");
    HostWorkspace host(backend);
    CpuKernels<Sweep> kernels(recurrence, host, backend.instruction_set(), threads, is_parallel);
    run_grids(asked, kernels, collector, report);
  }
};

template <bool kHasTable, class Backend, class Recurrence, class GridsType, class Want>
auto run(Backend& backend, const Recurrence& recurrence, const GridsType& grids, const LetterTable* table,
         Want /*want*/, const Options& options) {
  using RowView = typename GridsType::RowView;
  using ColumnView = typename GridsType::ColumnView;
  if constexpr (check_recurrence<Recurrence, typename RowView::Value, typename ColumnView::Value, kHasTable, Want>()) {
    using Call = Sweep<Recurrence, typename RowView::Value, typename ColumnView::Value, kHasTable,
                       Want::seek == Seek::best_cell>;
    using Value = typename Results<Recurrence, Want>::Value;
    const Stopwatch watch;
    if (!HasOutside<Recurrence> && grids.has_band()) refuse("a band needs a recurrence that has outside()");
    const Request request{grids, table, Want::seek, Want::keep, checked_options(options, grids.longest())};

    Solution<Value, GridsType::is_batch> solution;
    std::span<Value> values;
    if constexpr (GridsType::is_batch) {
      solution.value.resize(static_cast<std::size_t>(grids.count()));
      values = solution.value;
    } else {
      values = {&solution.value, 1};
    }
    Results<Recurrence, Want> results(recurrence, values);
    Dispatch<Call, RowView::on_device || ColumnView::on_device>{recurrence, request, results, solution.report}.on(
        backend);
    solution.report.compute_time = watch.elapsed() - solution.report.transfer_time;
    return solution;
  }
}

}  // namespace SPECWAVE_DIALECT
}  // namespace detail::wave

inline namespace SPECWAVE_DIALECT {

/// Returns what is wanted (see results.hpp) of the very cells of
///
///   for (r = 1; r <= rows; ++r)
///     for (c = 1; c <= columns; ++c)
///       cell[r][c] = recurrence(cell[r - 1][c], cell[r][c - 1], cell[r - 1][c - 1], a[r - 1], b[c - 1]);
///
/// where row 0 and column 0 hold `recurrence.border(r, c)`, and all outside a band is `recurrence.outside()`.
///
/// The recurrence must be pure. It may be called more than once for a cell, from several threads, and on any mix of the
/// inputs and of cells that it has returned. On the CPU, whatever the loops would throw comes through.
///
///   wavefront(Cpu{}, CommonLetters{}, against(a, b), last_cell).value
template <class Backend, class Recurrence, class RowView, class ColumnView, bool kIsBatch, class Want>
auto wavefront(Backend&& backend, const Recurrence& recurrence, const Grids<RowView, ColumnView, kIsBatch>& grids,
               Want want, const Options& options = {}) {
  return detail::wave::run<false>(backend, recurrence, grids, nullptr, want, options);
}

template <class Backend, class Recurrence, class GridsType, class Want>
auto wavefront(Backend&& backend, const Recurrence& recurrence, const Scored<GridsType>& scored, Want want,
               const Options& options = {}) {
  return detail::wave::run<true>(backend, recurrence, scored.grids, &scored.table, want, options);
}

}  // namespace SPECWAVE_DIALECT
}  // namespace specwave
