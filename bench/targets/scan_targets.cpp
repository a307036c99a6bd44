// R9: the affine scan against the scans of TBB and CUB. R6: the exact solve against CUB's scan, by size.
#include "../workloads.hpp"
#include "compare.hpp"
#include "loops.hpp"

#include <specwave/specwave.hpp>

#ifdef __CUDACC__
#include "../to_host.cuh"

#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <cub/device/device_scan.cuh>
#endif

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace bench {
namespace {

constexpr float factor = 0.9999F;

/// The peers round differently, and must only be near.
bool is_near(const std::vector<float>& theirs, const std::vector<float>& ours) {
  return std::ranges::equal(theirs, ours, [](float a, float b) { return std::abs(a - b) <= 1e-2F * std::abs(b); });
}

std::vector<float> scanned_serially(const std::vector<float>& input) {
  std::vector<float> outputs(input.size());
  specwave::affine_scan_into(specwave::Serial{}, factor, 0.F, input, outputs);
  return outputs;
}

void add_cpu_scan() {
  add("R9/cpu/vs_tbb_parallel_scan", [](const Compare& compare) {
    const std::vector<float> input = uniform_input(std::size_t{1} << 26);
    std::vector<float> peer(input.size());
    std::vector<float> got(input.size());
    specwave::Cpu cpu;
    compare({.baseline = [&] { parallel_affine_scan(factor, input, peer); },
             .solve = [&] { specwave::affine_scan_into(cpu, factor, 0.F, input, got); },
             .is_right = [&] { return same_bytes(got, scanned_serially(input)) && is_near(peer, got); },
             .target = 2});
  });
}

#ifdef __CUDACC__
/// CUB is fastest with a map's two floats packed in one word.
struct PackedMaps {
  __device__ static std::uint64_t pack(float a, float b) {
    return std::uint64_t{__float_as_uint(a)} << 32 | __float_as_uint(b);
  }
  __device__ static float factor_of(std::uint64_t map) { return __uint_as_float(static_cast<unsigned>(map >> 32)); }
  __device__ static float offset_of(std::uint64_t map) { return __uint_as_float(static_cast<unsigned>(map)); }

  struct Make {
    float keep;
    __device__ std::uint64_t operator()(float offset) const { return pack(keep, offset); }
  };
  struct Compose {
    __device__ std::uint64_t operator()(std::uint64_t earlier, std::uint64_t later) const {
      return pack(factor_of(later) * factor_of(earlier), fmaf(factor_of(later), offset_of(earlier), offset_of(later)));
    }
  };
  struct Apply {
    __device__ float operator()(std::uint64_t map) const { return offset_of(map); }
  };
};

class CubScan {
 public:
  CubScan(float keep, const thrust::device_vector<float>& input) : keep_(keep), input_(input), output_(input.size()) {
    scan(nullptr);
    storage_.resize(bytes_);
  }

  void operator()() {
    scan(storage_.data().get());
    if (cudaStreamSynchronize(nullptr) != cudaSuccess) throw specwave::CudaError("CUB's scan failed");
  }

  const thrust::device_vector<float>& output() const { return output_; }

 private:
  void scan(void* storage) {
    const auto maps = thrust::make_transform_iterator(input_.data().get(), PackedMaps::Make{keep_});
    const auto values = thrust::make_transform_output_iterator(output_.data().get(), PackedMaps::Apply{});
    cub::DeviceScan::InclusiveScan(storage, bytes_, maps, values, PackedMaps::Compose{},
                                   static_cast<int>(input_.size()));
  }

  float keep_;
  const thrust::device_vector<float>& input_;
  thrust::device_vector<float> output_;
  thrust::device_vector<char> storage_;
  std::size_t bytes_ = 0;
};

template <class Step>
void add_against_cub(const std::string& name, int log_rows, float keep, const Step& step, double target) {
  add(name + "/2^" + std::to_string(log_rows) + "/vs_cub_scan", [=](const Compare& compare) {
    const std::vector<float> input = uniform_input(std::size_t{1} << log_rows);
    const thrust::device_vector<float> device_input = input;
    thrust::device_vector<float> got(input.size());
    CubScan peer(keep, device_input);
    specwave::Cuda gpu;
    compare({.baseline = std::ref(peer),
             .solve = [&] { specwave::solve_into(gpu, step, 0.F, device_input, got); },
             .is_right =
                 [&] {
                   std::vector<float> want(input.size());
                   specwave::solve_into(specwave::Serial{}, step, 0.F, input, want);
                   return same_bytes(to_host(got), want) && is_near(to_host(peer.output()), want);
                 },
             .target = target});
  });
}
#endif

}  // namespace

void add_scan_targets() {
  add_cpu_scan();
#ifdef __CUDACC__
  if (!specwave::Cuda::available()) return;
  for (const int log_rows : {16, 20, 24, 28})
    add_against_cub("R9/gpu", log_rows, factor, specwave::affine(factor), log_rows == 28 ? 1 : 0);
  for (const int log_rows : {16, 20, 24}) add_against_cub("R6/leaky", log_rows, Leaky{}.keep, Leaky{}, 1 / 1.5);
#endif
}

}  // namespace bench
