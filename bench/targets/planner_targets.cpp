// What the planner promises: never much slower than the loop, near the best hand-set schedule, and the right back end.
#include "../places.hpp"
#include "../timing.hpp"
#include "../workloads.hpp"
#include "compare.hpp"
#include "loops.hpp"

#include <specwave/specwave.hpp>

#include <bit>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

namespace bench {
namespace {

using specwave::Index;

/// An empty launch and the wait for it, on an H100.
constexpr double launch_seconds = 9e-6;

std::string size_name(std::size_t rows) {
  return std::has_single_bit(rows) ? std::string("2^").append(std::to_string(std::countr_zero(rows)))
                                   : std::to_string(rows);
}

std::string path(std::initializer_list<std::string> parts) {
  std::string joined;
  for (const std::string& part : parts) joined.append(joined.empty() ? "" : "/").append(part);
  return joined;
}

std::vector<std::string> place_names() {
  std::vector<std::string> names{"one_thread", "all_cores"};
#ifdef __CUDACC__
  if (specwave::Cuda::available()) names.emplace_back("gpu");
#endif
  return names;
}

#ifdef __CUDACC__
template <class Step>
__global__ void one_gpu_thread(Step step, float state, const float* __restrict__ input, float* __restrict__ output,
                               int rows) {
#pragma unroll 16
  for (int row = 0; row < rows; ++row) output[row] = step(state, input[row]);
}
#endif

/// The plain loop on the processor of place number `place`, from a state of 1.
template <class Step>
std::function<void()> serial_baseline([[maybe_unused]] std::size_t place, const Step& step,
                                      const std::vector<float>& input) {
#ifdef __CUDACC__
  if (place == 2) {
    return [step, in = thrust::device_vector<float>(input), out = thrust::device_vector<float>(input)]() mutable {
      one_gpu_thread<<<1, 1>>>(step, 1, in.data().get(), out.data().get(), static_cast<int>(in.size()));
      if (cudaStreamSynchronize(nullptr) != cudaSuccess) throw specwave::CudaError("the baseline failed");
    };
  }
#endif
  return [step, &input, output = input]() mutable { plain_loop(step, input, output, 1); };
}

/// R8: at most 1.15 times the loop plus 1 us, and 1.35 times from 1,000 to 65,536 rows.
template <class Step, class Shape>
void add_hopeless(const std::string& name, const Step& step, const Shape& shape) {
  const std::vector<std::string> names = place_names();
  for (std::size_t place = 0; place < names.size(); ++place) {
    for (const std::size_t rows : {300, 1024, 8192, 65'536, 200'000, 1 << 22}) {
      add(path({"R8", name, names[place], size_name(rows)}), [=](const Compare& compare) {
        std::vector<float> input = uniform_input(rows);
        for (std::size_t row = 0; row < rows; ++row) input[row] = shape(input[row], 2 * row >= rows);
        Places places(step, 1.F, input);
        const auto solver = places.all(false)[place];
        compare({.baseline = serial_baseline(place, step, input),
                 .solve = [&] { solver.solve({}); },
                 .is_right = solver.is_exact,
                 .target = 1 / (rows >= 1000 && rows <= 65'536 ? 1.35 : 1.15),
                 .allowance = place == 2 ? launch_seconds : 1e-6});
      });
    }
  }
}

/// Tries block lengths by factors of two, with no warm-up and with enough to hit.
specwave::Options best_schedule(const std::function<void(const specwave::Options&)>& solve, Index rows,
                                Index forgetting) {
  specwave::Options best;
  double best_time = std::numeric_limits<double>::infinity();
  const Index warm_up_to_hit = (forgetting * 5 / 4 + 63) / 64 * 64;
  for (Index blocks = 16; blocks <= std::min(rows / 64, Index{1} << 15); blocks *= 2) {
    const Index block_rows = rows / blocks + (rows / blocks >= 1024 ? 64 : 0);
    if (32 * block_rows < forgetting) break;
    for (const Index warm_up_rows : {Index{0}, warm_up_to_hit}) {
      const specwave::Options options{block_rows, warm_up_rows};
      const double time = median_seconds([&] { solve(options); }, 0.002);
      if (time < best_time) best = options;
      best_time = std::min(time, best_time);
    }
  }
  return best;
}

/// `make_step(rows)` gives a step that forgets in about that many rows.
template <class MakeStep>
void add_against_hand_set(const std::string& name, const MakeStep& make_step) {
  const std::vector<std::string> names = place_names();
  for (std::size_t place = 0; place < names.size(); ++place) {
    for (const std::size_t rows : {1 << 18, 1 << 21, 1 << 24}) {
      for (const auto& [divisor, slowdown] : {std::pair{20'000, 1.25}, {2200, 1.25}, {220, 2.0}}) {
        add(path({"plan", name, names[place], size_name(rows), "N_over_" + std::to_string(divisor)}),
            [=, slowdown = slowdown, divisor = divisor](const Compare& compare) {
              const double forgetting = static_cast<double>(rows) / divisor;
              Places places(make_step(forgetting), 0.F, uniform_input(rows));
              const auto solver = places.all(false)[place];
              const auto solve = [&](const specwave::Options& options) { solver.solve(options); };
              const specwave::Options best =
                  best_schedule(solve, static_cast<Index>(rows), static_cast<Index>(forgetting));
              compare({[&] { solve(best); }, [&] { solve({}); }, solver.is_exact, 1 / slowdown});
            });
      }
    }
  }
}

/// From host memory to host memory, against the faster of Cpu and Cuda.
template <class Step, class State>
void add_auto(const std::string& name, const Step& step, const State& start, std::initializer_list<std::size_t> sizes) {
  for (const std::size_t rows : sizes) {
    add(path({"auto", name, size_name(rows)}), [=](const Compare& compare) {
      const std::vector<float> input = uniform_input(rows);
      auto want = specwave::solve(specwave::Serial{}, step, start, input).outputs;
      auto got = want;
      const auto solver = [&](auto& backend, auto& outputs) {
        return std::function<void()>([&] { specwave::solve_into(backend, step, start, input, outputs); });
      };
      specwave::Cpu cpu;
      specwave::Auto anywhere;
      auto scratch = want;
      std::function<void()> faster = solver(cpu, scratch);
#ifdef __CUDACC__
      std::optional<specwave::Cuda> gpu;
      if (specwave::Cuda::available()) {
        const std::function<void()> on_gpu = solver(gpu.emplace(), scratch);
        if (median_seconds(on_gpu, 0.02) < median_seconds(faster, 0.02)) faster = on_gpu;
        anywhere.cuda();  // CUDA has started for the baseline too
      }
#endif
      std::ranges::fill(got, typename decltype(got)::value_type{});
      compare({faster, solver(anywhere, got), [&] { return same_bytes(got, want); }, 1 / 1.2});
    });
  }
}

}  // namespace

void add_planner_targets() {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  add_hopeless("never_forgets", Leaky{1}, [](float x, bool /*second_half*/) { return x - 0.5F; });
  add_hopeless("stops_forgetting", Queue{1}, [](float x, bool second_half) { return second_half ? 2 * x : x / 2; });
  add_hopeless("nan_midway", Leaky{0.9F}, [](float x, bool second_half) { return second_half && x < 0.01F ? nan : x; });
  add_hopeless("guess_turns_to_nan", Volatility{}, [](float x, bool /*second_half*/) { return x; });

  // The p99 of each is the given length, or a little less.
  add_against_hand_set("leaky", [](double rows) { return Leaky{static_cast<float>(std::exp(-22 / rows))}; });
  add_against_hand_set("counter", [](double rows) { return ResettingSum{static_cast<float>(4.6 / rows)}; });

  add_auto("leaky", Leaky{}, 0.F, {1 << 12, 1 << 16, 1 << 20, 1 << 24});
  add_auto("cascade", cascade(), GridRow{}, {1440, 1 << 14, 1 << 18});
  add_auto("dense", dense(), GridRow{}, {1440, 1 << 14, 1 << 18});
  add_auto("roots", Roots{0.5F}, 0.F, {1 << 10, 1 << 13, 1 << 16, 1 << 20});
  add_auto("roots_never_forget", Roots{1}, 0.F, {1 << 13, 1 << 17});
}

}  // namespace bench
