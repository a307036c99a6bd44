// B[n+1] = B[n]^2 + B[n] + B[n] A[n] + A[n]^3. It is not linear, so no scan applies, but for some inputs it forgets.
// A row is nearly free, so overheads decide where each back end starts to pay.
#include "backends.hpp"

#ifdef __CUDACC__
#include <thrust/device_vector.h>
#endif

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

struct Quadratic {
  SPECWAVE_FN float operator()(float& b, float a) const { return b = b * b + b + b * a + a * a * a; }
};

std::vector<float> uniform(std::size_t rows, float low, float high) {
  std::mt19937 random(1);
  std::vector<float> values(rows);
  for (float& value : values) value = low + (high - low) * static_cast<float>(random() >> 8) * 0x1p-24F;
  return values;
}

void plain_loop(const std::vector<float>& a, std::vector<float>& outputs) {
  float b = 0;
  for (std::size_t n = 0; n < a.size(); ++n) outputs[n] = Quadratic{}(b, a[n]);
}

double median_microseconds(const auto& work) {
  std::vector<double> times(15);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    work();
    time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void compare_by_size() {
  specwave::Cpu cpu;
  [[maybe_unused]] std::optional<specwave::Cuda> gpu;
  std::map<std::string, std::size_t> pays_from;
  for (std::size_t rows = 256; rows <= 1 << 24; rows *= 4) {
    const std::vector<float> a = uniform(rows, -0.6F, -0.1F);
    std::vector<float> b(rows);
    const double loop = median_microseconds([&] { plain_loop(a, b); });
    std::printf("%9zu rows: loop %8.1f us", rows, loop);
    const auto time = [&](const char* name, auto& backend, const auto& input, auto& output) {
      const double own = median_microseconds([&] { specwave::solve_into(backend, Quadratic{}, 0.F, input, output); });
      std::printf(", %s %7.1f", name, own);
      if (own >= loop || pays_from[name] == 0) pays_from[name] = own < loop ? rows : 0;
    };
    time("Cpu", cpu, a, b);
#ifdef __CUDACC__
    if (specwave::Cuda::available()) {
      if (!gpu) gpu.emplace();
      const thrust::device_vector<float> device_a = a;
      thrust::device_vector<float> device_b(rows);
      time("Cuda", *gpu, device_a, device_b);
      time("Cuda with transfers", *gpu, a, b);
    }
#endif
    std::printf("\n");
  }
  for (const auto& [name, rows] : pays_from) {
    std::cout << name << (rows == 0 ? " does not pay" : " pays from " + std::to_string(rows) + " rows") << '\n';
  }
}

/// With any argument, it leaves out the timings.
int main(int argc, char** /*argv*/) {
  const std::vector<float> forgetful = uniform(1'000'000, -0.6F, -0.1F);
  const std::vector<float> explosive = uniform(1'000'000, 0.1F, 0.6F);
  std::vector<float> expected(forgetful.size());
  plain_loop(forgetful, expected);
  on_each_backend([&](auto& backend) {
    const auto result = specwave::solve(backend, Quadratic{}, 0.F, forgetful);
    std::cout << "A in (-0.6, -0.1) gives " << (std::ranges::equal(result.outputs, expected) ? "the loop's" : "WRONG")
              << " bits; A in (0.1, 0.6) ends at " << specwave::solve(backend, Quadratic{}, 0.F, explosive).end << '\n';
  });
  std::cout << specwave::probe(Quadratic{}, 0.F, forgetful) << '\n';
  if (argc == 1) compare_by_size();
}
