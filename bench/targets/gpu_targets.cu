// The speed targets of the Cuda back end, with default options unless the name says otherwise.
#include "../workloads.hpp"
#include "compare.hpp"
#include "grid_target.hpp"
#include "loops.hpp"

#include <specwave/specwave.hpp>

#include <thrust/copy.h>
#include <thrust/device_vector.h>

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
                   std::vector<float> got(input.size());
                   plain_loop(Step{}, input, want);
                   thrust::copy(device_output.begin(), device_output.end(), got.begin());
                   return same_bytes(got, want);
                 },
             .target = 0.88});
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
}

}  // namespace bench
