// Views and batches against the plain solve of the same step, for the bytes that each moves.
#include "../workloads.hpp"
#include "compare.hpp"

#include <specwave/specwave.hpp>

#ifdef __CUDACC__
#include "../to_host.cuh"
#endif

#include <random>
#include <string>
#include <vector>

namespace bench {
namespace {

using specwave::Index;

constexpr double most_slowdown = 1.25;

struct LeakyOfTwo {
  SPECWAVE_FN float operator()(float& x, float a, float b) const { return Leaky{}(x, a - b); }
};

/// Lengths from 0 to twice `mean`, which add up to `rows`.
std::vector<Index> ragged_offsets(Index rows, Index mean) {
  std::mt19937_64 random(1);
  std::vector<Index> offsets{0};
  while (offsets.back() < rows)
    offsets.push_back(std::min(offsets.back() + std::uniform_int_distribution<Index>(0, 2 * mean)(random), rows));
  return offsets;
}

struct InHostMemory {
  template <class T>
  using Vector = std::vector<T>;

  static std::vector<float> fetch(const std::vector<float>& values) { return values; }
};

/// `solve(backend, a, b, offsets, output)` is held against the plain solve, which moves 8 bytes a row.
template <class Memory, class MakeBackend>
void add_parts(const std::string& place, Index all_rows, const MakeBackend& make_backend) {
  const auto add_one = [&](const std::string& name, Index rows, Index mean_length, double bytes, double slowdown,
                           const auto& solve) {
    add("parts/" + place + '/' + name, [=](const Compare& compare) {
      const std::vector<float> a = uniform_input(static_cast<std::size_t>(rows));
      const std::vector<float> b(a.rbegin(), a.rend());
      const std::vector<Index> offsets = ragged_offsets(rows, mean_length);
      const typename Memory::template Vector<float> placed_a(a.begin(), a.end());
      const typename Memory::template Vector<float> placed_b(b.begin(), b.end());
      const typename Memory::template Vector<Index> placed_offsets(offsets.begin(), offsets.end());
      typename Memory::template Vector<float> plain_output(a.size());
      typename Memory::template Vector<float> output(a.size());
      auto backend = make_backend();
      compare({.baseline = [&] { specwave::solve_into(backend, Leaky{}, 0.F, placed_a, plain_output); },
               .solve = [&] { solve(backend, placed_a, placed_b, placed_offsets, output); },
               .is_right =
                   [&] {
                     std::vector<float> want(a.size());
                     specwave::Serial serial;
                     solve(serial, a, b, offsets, want);
                     return same_bytes(Memory::fetch(output), want);
                   },
               .target = slowdown == 0 ? 0 : 8 / bytes / slowdown});
    });
  };
  using specwave::solve_into;
  add_one("zip", all_rows, all_rows, 12, most_slowdown, [](auto& backend, auto& a, auto& b, auto&, auto& output) {
    solve_into(backend, LeakyOfTwo{}, 0.F, specwave::zip(a, b), output);
  });
  add_one("backward", all_rows - 1, all_rows, 8, most_slowdown, [](auto& backend, auto& a, auto&, auto&, auto& output) {
    solve_into(backend, Leaky{}, 0.F, specwave::backward(a), output);
  });
  for (const Index each : {Index{10}, Index{14'600}, all_rows / 3}) {
    const std::string length = each > 14'600 ? "three_long" : std::to_string(each) + "_rows";
    const specwave::EqualLengths lengths{all_rows / each, each};
    add_one("batch/" + length, lengths.series * each, all_rows, 8, most_slowdown,
            [=](auto& backend, auto& a, auto&, auto&, auto& output) {
              solve_into(backend, Leaky{}, 0.F, specwave::batch(a, lengths), output);
            });
    add_one("ragged/" + length, all_rows, each, 8 + 8.0 / static_cast<double>(each), most_slowdown,
            [](auto& backend, auto& a, auto&, auto& offsets, auto& output) {
              solve_into(backend, Leaky{}, 0.F, specwave::batch(a, offsets), output);
            });
  }
  add_one("lag", all_rows, all_rows, 8, 0, [](auto& backend, auto& a, auto&, auto&, auto& output) {
    solve_into(backend, LeakyOfTwo{}, 0.F, specwave::zip(a, specwave::lag(a)), output);
  });
  add_one("sum", all_rows, all_rows, 4, 0, [](auto& backend, auto& a, auto&, auto&, auto& output) {
    solve_into(backend, Leaky{}, 0.F, a, specwave::sum(specwave::strided(output, std::ssize(output))));
  });
  add_one("running_sum", all_rows, all_rows, 8, 0, [](auto& backend, auto& a, auto&, auto&, auto& output) {
    solve_into(backend, Leaky{}, 0.F, a, specwave::running_sum(output));
  });
}

#ifdef __CUDACC__
struct InDeviceMemory {
  template <class T>
  using Vector = thrust::device_vector<T>;

  static std::vector<float> fetch(const Vector<float>& values) { return to_host(values); }
};
#endif

}  // namespace

void add_part_targets() {
  add_parts<InHostMemory>("one_thread", 1 << 25, [] { return specwave::Cpu({.threads = 1}); });
  add_parts<InHostMemory>("all_cores", 1 << 26, [] { return specwave::Cpu{}; });
#ifdef __CUDACC__
  if (specwave::Cuda::available()) add_parts<InDeviceMemory>("gpu", 1 << 27, [] { return specwave::Cuda{}; });
#endif
}

}  // namespace bench
