// Whichever allocation fails, a call gives the right answer or a clear error, leaks nothing, and leaves the back end
// usable. Under the sanitizers, leaks of `new` count too.
#include "../support/gpu_test.hpp"
#include "../support/on_cpu.hpp"
#include "../support/steps.hpp"
#include "allocations.hpp"

#include <specwave/problems/align.hpp>
#include <specwave/problems/edit_distance.hpp>
#include <specwave/problems/levenshtein.hpp>
#include <specwave/problems/search.hpp>
#include <specwave/problems/viterbi.hpp>

#include <gmock/gmock.h>

#include <new>
#include <numeric>
#include <string>
#include <vector>

namespace test {
namespace {

namespace problems = specwave::problems;
using specwave::against;
using testing::HasSubstr;

/// Fails the allocations of `call(backend)` in turn, each of the first 32 and then ever fewer, on a fresh back end. It
/// returns a number.
template <class Backend, class Call>
void expect_survives(Heap heap, const Call& call) {
  const double expected = [&] {
    Backend backend;
    return static_cast<double>(call(backend));
  }();
  // The CUDA runtime frees host memory of its own.
  const Heap watched = std::is_same_v<Backend, specwave::Cpu> ? Heap::host : Heap::cuda;
  const int live_before = live_allocations(watched);
  int errors = 0;
  for (int allocations = 0; !testing::Test::HasFailure(); allocations += 1 + allocations / 32) {
    SCOPED_TRACE("after " + std::to_string(allocations) + " allocations");
    bool has_failed = false;
    {
      Backend backend;
      double answer = expected;
      fail_after(heap, allocations);
      try {
        answer = static_cast<double>(call(backend));
      } catch (const std::bad_alloc&) {
        ++errors;
      } catch (const specwave::CudaError& error) {
        ++errors;
        EXPECT_THAT(error.what(), testing::AllOf(HasSubstr("cudaErrorMemoryAllocation"), HasSubstr(" bytes of ")));
        if constexpr (std::is_same_v<Backend, specwave::Cuda>) {
          EXPECT_LT(backend.device().held_bytes(), 1000) << "all but the tallies goes back";
        }
      }
      has_failed = stop_failing();
      EXPECT_EQ(answer, expected);
      EXPECT_EQ(static_cast<double>(call(backend)), expected);
    }
    EXPECT_EQ(live_allocations(watched), live_before);
    if (!has_failed) break;
  }
  EXPECT_GT(errors, 0);
}

std::vector<char> dna(Index letters, int seed = 1) {
  Draw draw(seed);
  return draw.values(letters, [&] { return "ACGT"[draw.below(4)]; });
}

template <class Backend>
void expect_problems_survive(Heap heap) {
  const std::vector<char> a = dna(3000);
  const std::vector<char> b = dna(3100, 2);
  expect_survives<Backend>(heap, [&](Backend& backend) {
    const auto grids = against(std::span(a).first(700), std::span(b).first(600), specwave::Band{50, 50});
    const auto alignment = problems::align(backend, grids, problems::Ends::global, {}, {.block_rows = 256}).value;
    return alignment.score + 0.001 * static_cast<double>(alignment.moves.size());
  });
  expect_survives<Backend>(heap, [&](Backend& backend) {
    return problems::levenshtein(backend, against(a, b), {.detail = problems::Detail::path}).cigar(0).size();
  });
  expect_survives<Backend>(heap, [&](Backend& backend) {
    return problems::search(backend, std::span(a).first(12), b, {.max_distance = 4, .with_paths = true}).size();
  });
}

TEST(OutOfMemory, OnTheHostInALoop) {
  const std::vector<float> input = Draw(1).floats(20'000);
  const std::vector<int> offsets{0, 7, 9000, 20'000};
  with_four_threads([&] {
    expect_survives<specwave::Cpu>(Heap::host, [&](specwave::Cpu& cpu) {
      const auto outputs = specwave::solve(cpu, Leaky<float>{0.9F}, 0.F, specwave::batch(input, offsets),
                                           {.block_rows = 500, .always_speculate = true, .chunk_rows = 8000})
                               .outputs;
      return std::accumulate(outputs.begin(), outputs.end(), 0.0);
    });
  });
}

TEST(OutOfMemory, OnTheHostInTheProblems) {
  with_four_threads([] { expect_problems_survive<specwave::Cpu>(Heap::host); });
}

TEST(OutOfMemory, AStreamGoesOnAsIfTheChunkHadNotCome) {
  const std::vector<float> input = Draw(1).floats(3000);
  const std::vector<int> offsets{0, 1000, 3000};
  specwave::Cpu cpu;
  specwave::Stream untroubled(cpu, Leaky<float>{1}, 0.F);
  specwave::Stream troubled(cpu, Leaky<float>{1}, 0.F);
  int errors = 0;
  for (int allocations = 0; allocations < 40; ++allocations) {
    fail_after(Heap::host, allocations);
    try {
      const float last = troubled.feed(specwave::batch(input, offsets)).outputs[2999];
      stop_failing();
      EXPECT_EQ(last, untroubled.feed(specwave::batch(input, offsets)).outputs[2999]) << allocations;
    } catch (const std::bad_alloc&) {
      stop_failing();
      ++errors;
    }
  }
  EXPECT_GT(errors, 0);
  EXPECT_LT(errors, 38);
}

TEST(OutOfMemory, OutputsThatNoMachineHoldsAreRefused) {
  const auto step = [](double& x, Index row) { return x = static_cast<double>(row); };
  EXPECT_THROW(specwave::solve(specwave::Serial{}, step, 0, specwave::rows(Index{1} << 56)), std::bad_alloc);
  const std::vector<char> side(10'000'000);
  EXPECT_THROW(specwave::wavefront(specwave::Cpu{}, problems::EditRecurrence<int>{1, 1, 1}, against(side, side),
                                   specwave::all_cells),
               std::bad_alloc);
  EXPECT_THROW(specwave::Table<char>(std::size_t{1} << 56, 256), std::bad_alloc);
}

#ifdef SPECWAVE_TEST_DEVICE_MEMORY
using OutOfMemoryWithGpu = GpuTest;

TEST_F(OutOfMemoryWithGpu, OnTheDeviceOrOnTheHost) {
  const problems::MarkovModel<2> model(std::vector{0.5, 0.5}, std::vector{0.9, 0.1, 0.2, 0.8},
                                       std::vector{0.7, 0.3, 0.4, 0.6});
  Draw draw(1);
  const auto symbols = draw.values(3'000'000, [&] { return static_cast<std::uint8_t>(draw.below(2)); });
  std::vector<std::uint8_t> states(symbols.size());
  for (const Heap heap : {Heap::cuda, Heap::host}) {
    expect_problems_survive<specwave::Cuda>(heap);
    expect_survives<specwave::Cuda>(
        heap, [&](specwave::Cuda& gpu) { return problems::viterbi(gpu, model, symbols, states).log_probability; });
  }
}

TEST_F(OutOfMemoryWithGpu, AutoFallsBackAndLaterTriesAgain) {
  const std::vector<char> a = dna(8000);
  specwave::Auto anywhere({.threads = 1});
  anywhere.cuda();
  const auto align = [&] { return problems::align_score(anywhere, against(a, a), problems::Ends::global); };
  fail_after(Heap::cuda, 2);
  const int live_before = live_allocations(Heap::cuda);
  const auto [found, report] = align();
  EXPECT_TRUE(stop_failing());
  EXPECT_EQ(live_allocations(Heap::cuda), live_before);
  EXPECT_EQ(report.backend, specwave::Backend::cpu);
  EXPECT_THAT(report.reason, HasSubstr("cudaErrorMemoryAllocation"));
  int calls_on_cpu = 0;
  while (calls_on_cpu < 100 && align().report.backend == specwave::Backend::cpu) ++calls_on_cpu;
  EXPECT_THAT(calls_on_cpu, testing::AllOf(testing::Gt(0), testing::Lt(100)));
  EXPECT_EQ(align().value.value, found.value);
}
#endif

}  // namespace
}  // namespace test
