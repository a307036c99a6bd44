// The speed targets of the Cuda back end, with default options unless the name says otherwise.
#include "../to_host.cuh"
#include "../workloads.hpp"
#include "compare.hpp"
#include "grid_target.hpp"
#include "loops.hpp"

#include <specwave/specwave.hpp>

#include <thrust/copy.h>
#include <thrust/device_vector.h>

#include <span>
#include <string>
#include <vector>

namespace bench {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw specwave::CudaError(cudaGetErrorString(status));
}

template <class Step>
void add_long_loop(const std::string& name, const specwave::Options& options = {}) {
  add("R5/" + name + "/vs_device_copy", [=](const Compare& compare) {
    const std::vector<float> input = uniform_input(std::size_t{1} << 28);
    const thrust::device_vector<float> device_input = input;
    thrust::device_vector<float> device_output(input.size());
    specwave::Cuda gpu;
    compare({.baseline =
                 [&] {
                   check(cudaMemcpyAsync(device_output.data().get(), device_input.data().get(),
                                         input.size() * sizeof(float), cudaMemcpyDeviceToDevice));
                   check(cudaStreamSynchronize(nullptr));
                 },
             .solve = [&] { specwave::solve_into(gpu, Step{}, 0.F, device_input, device_output, options); },
             .is_right =
                 [&] {
                   std::vector<float> want(input.size());
                   plain_loop(Step{}, input, want);
                   return same_bytes(to_host(device_output), want);
                 },
             .target = 0.88});
  });
}

void add_many_grids() {
  add("R7/cascade/vs_device_fill", [](const Compare& compare) {
    constexpr specwave::EqualLengths days{4096, day_rows};
    const std::vector<float> rain = uniform_input(days.series * days.rows);
    const thrust::device_vector<float> device_rain = rain;
    thrust::device_vector<GridRow> grids(rain.size());
    const auto grid = cascade();
    specwave::Cuda gpu;
    compare({.baseline =
                 [&] {
                   check(cudaMemsetAsync(grids.data().get(), 0, grids.size() * sizeof(GridRow)));
                   check(cudaStreamSynchronize(nullptr));
                 },
             .solve = [&] { specwave::solve_into(gpu, grid, GridRow{}, specwave::batch(device_rain, days), grids); },
             .is_right =
                 [&] {
                   std::vector<GridRow> want(rain.size());
                   for (std::size_t first = 0; first < rain.size(); first += day_rows)
                     cascade_loop(std::span(rain).subspan(first, day_rows), std::span(want).subspan(first, day_rows));
                   return same_bytes(to_host(grids), want);
                 },
             .target = 0.7});
  });
}

/// From a std::vector to a std::vector, against the two copies alone as a caller would make them.
void add_host_data() {
  add("transfer/leaky/vs_two_copies", [](const Compare& compare) {
    const std::vector<float> input = uniform_input(std::size_t{1} << 27);
    std::vector<float> got(input.size());
    thrust::device_vector<float> on_device(input.size());
    specwave::Cuda gpu;
    compare({.baseline =
                 [&] {
                   thrust::copy(input.begin(), input.end(), on_device.begin());
                   thrust::copy(on_device.begin(), on_device.end(), got.begin());
                 },
             .solve = [&] { specwave::solve_into(gpu, Leaky{}, 0.F, input, got); },
             .is_right =
                 [&] {
                   std::vector<float> want(input.size());
                   plain_loop(Leaky{}, input, want);
                   return same_bytes(got, want);
                 }});
  });
}

}  // namespace

void add_gpu_targets() {
  const auto gpu = [] { return specwave::Cuda{}; };
  add_grid("R2/cascade", gpu, cascade(), cascade_loop, day_rows, 2.7);
  add_grid("R2/dense", gpu, dense(), dense_loop, day_rows, 15);
  add_long_loop<Leaky>("leaky");
  add_long_loop<Clamped>("clamped");
  add_long_loop<Clamped>("clamped_hand_set", {.block_rows = 16'384});
  add_long_loop<Quadratic>("quadratic");
  add_many_grids();
  add_host_data();
}

}  // namespace bench
