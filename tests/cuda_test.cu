// What is particular to Cuda, and to Auto where nvcc compiles the call.
#include "support/on_cuda.cuh"
#include "support/steps.hpp"

#include <specwave/specwave.hpp>

#include <gmock/gmock.h>
#include <thrust/count.h>

#include <cfenv>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <span>

namespace test {
namespace {

using specwave::solve;
using specwave::solve_into;
using testing::HasSubstr;
using Cuda = GpuTest;

__global__ void fill_slowly(float* values, int count) {
  for (const long long start = clock64(); clock64() - start < 20'000'000;) {
  }
  for (int i = 0; i < count; ++i) values[i] = 1;
}

TEST_F(Cuda, WorksAfterWhatTheCallersStreamHolds) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  constexpr int rows = 5000;
  thrust::device_vector<float> on_device(rows);
  float* pinned = nullptr;
  ASSERT_EQ(cudaMallocHost(&pinned, rows * sizeof(float)), cudaSuccess);
  std::fill_n(pinned, rows, 0.F);
  {
    specwave::Cuda gpu{stream};
    const auto sum = [&](const auto& input) {
      return solve_into(gpu, Leaky<float>{1}, 0.F, input, specwave::discard).end;
    };
    EXPECT_EQ(sum(on_device) + sum(std::span(pinned, rows)), 0);  // allocating would wait for the device
    fill_slowly<<<1, 1, 0, stream>>>(on_device.data().get(), rows);
    EXPECT_EQ(sum(on_device), rows);
    fill_slowly<<<1, 1, 0, stream>>>(pinned, rows);
    EXPECT_EQ(sum(std::span(pinned, rows)), rows);
  }
  EXPECT_EQ(cudaFreeHost(pinned), cudaSuccess);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

TEST_F(Cuda, RepeatedCallsAllocateNothing) {
  specwave::Cuda gpu;
  const auto solve_both = [&] {
    for (const std::size_t rows : {1'000'000, 3000}) solve(gpu, Leaky<float>{0.5F}, 0.F, std::vector<float>(rows, 1));
  };
  solve_both();
  const int allocations = gpu.device().allocations();
  EXPECT_GT(allocations, 0);
  solve_both();
  EXPECT_EQ(gpu.device().allocations(), allocations);
}

TEST_F(Cuda, MixesHostAndDeviceRangesAndCountsTransfers) {
  const std::vector<float> input = Draw(1).floats(600'000);
  const auto expected = plain_loop(Leaky<float>{0.9F}, 0.F, input);
  thrust::device_vector<float> levels(input.size());
  const auto up = solve_into(shared_gpu(), Leaky<float>{0.9F}, 0.F, input, levels);
  const auto down = solve(shared_gpu(), Leaky<float>{0}, 0.F, levels);
  EXPECT_TRUE(matches(down.outputs, up.end, expected));
  EXPECT_GT(up.report.transfer_time.count(), 0);
  EXPECT_GT(down.report.transfer_time.count(), 0);
  EXPECT_EQ(solve_into(shared_gpu(), Leaky<float>{0}, 0.F, levels, specwave::discard).report.transfer_time.count(), 0);
}

struct LeakyAndInflow {
  SPECWAVE_FN std::pair<float, float> operator()(float& level, float inflow, float earlier) const {
    return {Leaky<float>{0.9F}(level, inflow), earlier};
  }
};

TEST_F(Cuda, HoldsOnlyAFewChunksOfHostData) {
  constexpr std::size_t rows = 50'000'003;
  const std::vector<float> input = Draw(1).floats(rows);
  std::vector<float> interleaved(2 * rows);
  float* pinned = nullptr;
  ASSERT_EQ(cudaMallocHost(&pinned, rows * sizeof(float)), cudaSuccess);
  const auto free_bytes = [] {
    std::size_t free = 0;
    std::size_t total = 0;
    EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
    return static_cast<double>(free);
  };
  specwave::Cuda gpu;
  const auto solve_both_ways = [&](std::size_t count) {
    const std::span all(input.data(), count);
    const auto outputs =
        specwave::zip(specwave::strided(std::span(interleaved).first(2 * count), 2), std::span(pinned, count));
    for (const bool is_backward : {false, true}) {
      const auto forward = specwave::zip(all, specwave::lag(all));
      solve_into(gpu, LeakyAndInflow{}, 0.F,
                 is_backward ? specwave::backward(forward) : specwave::backward(specwave::backward(forward)), outputs);
      std::size_t wrong = 0;
      float level = 0;
      float earlier = 0;
      for (std::size_t done = 0; done < count; ++done) {
        const std::size_t row = is_backward ? count - 1 - done : done;
        const auto expected = LeakyAndInflow{}(level, input[row], std::exchange(earlier, input[row]));
        wrong += std::pair{interleaved[2 * row], pinned[row]} != expected || interleaved[2 * row + 1] != 0 ? 1 : 0;
      }
      EXPECT_EQ(wrong, 0);
    }
  };
  solve_both_ways(10);  // loads the kernels
  const double before = free_bytes();
  solve_both_ways(rows);
  EXPECT_LT(before - free_bytes(), 0.2 * 3 * rows * sizeof(float));
  EXPECT_EQ(cudaFreeHost(pinned), cudaSuccess);
}

TEST_F(Cuda, AlignsLongRangesThatBeginAnywhere) {
  const std::vector<float> input = Draw(1).floats(5'000'011);
  const thrust::device_vector<float> on_device = input;
  thrust::device_vector<float> output(input.size());
  for (const std::size_t first : {1, 37}) {
    const std::size_t rows = input.size() - first;
    const specwave::DeviceSpan tail(on_device.data().get() + first, rows);
    std::vector<float> expected(input.size());
    solve_into(specwave::Serial{}, Leaky<float>{0.9F}, 0.F, specwave::backward(std::span(input).last(rows)),
               std::span(expected).last(rows));
    thrust::fill(output.begin(), output.end(), 0.F);
    // Repeats try other ways of launching.
    for (int call = 0; call < 8; ++call) {
      solve_into(shared_gpu(), Leaky<float>{0.9F}, 0.F, specwave::backward(tail),
                 specwave::DeviceSpan(output.data().get() + first, rows));
    }
    EXPECT_TRUE(same(InDeviceMemory::get(output), expected));
  }
}

struct LowByte {
  SPECWAVE_FN std::uint8_t operator()(Index& state, Index row) const {
    state = (state >> 40) + row;
    return static_cast<std::uint8_t>(row >> 32);
  }
};

TEST_F(Cuda, CountsRowsIn64Bits) {
  const Index rows = (Index{1} << 32) + 70'001;
  std::size_t free = 0;
  std::size_t total = 0;
  ASSERT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
  if (free < rows + (1 << 28)) GTEST_SKIP() << "needs 4.3 GiB of device memory";
  thrust::device_vector<std::uint8_t> output(rows, 9);
  EXPECT_EQ(solve_into(shared_gpu(), LowByte{}, 0, specwave::rows(rows), output).end, rows - 1);
  EXPECT_EQ(thrust::count(output.begin(), output.end() - 70'001, 0), Index{1} << 32);
  EXPECT_EQ(thrust::count(output.end() - 70'001, output.end(), 1), 70'001);
}

/// Larger than a kernel's arguments may be.
struct Lookup {
  int next[10'000];

  SPECWAVE_FN int operator()(int& state, Index row) const { return state = next[(state / 64 + row) % 10'000]; }
};

TEST_F(Cuda, TakesALargeStep) {
  Draw draw(1);
  Lookup lookup{};
  for (int& next : lookup.next) next = draw.below(10'000);
  std::vector<Index> numbers(50'000);
  std::iota(numbers.begin(), numbers.end(), 0);
  OnCuda::expect(lookup, 5, numbers, {}, plain_loop(lookup, 5, numbers));
}

struct Outer {
  using Vector = std::array<float, 128>;

  SPECWAVE_FN float operator()(float& level, const Vector& a, const Vector& b, float x) const {
    return level = level / 2 + a[3] * b[127] + x;
  }
};

TEST_F(Cuda, TakesInputsWhoseTilesWouldNotFitSharedMemory) {
  Draw draw(1);
  const auto vector = [&] {
    Outer::Vector values{};
    for (float& value : values) value = draw.uniform(0, 1);
    return values;
  };
  const auto a = draw.values(5000, vector);
  const auto b = draw.values(5000, vector);
  const std::vector<float> x = draw.floats(5000);
  const auto result = solve(shared_gpu(), Outer{}, 0.F, specwave::zip(a, b, x));
  float level = 0;
  for (std::size_t row = 0; row < x.size(); ++row)
    ASSERT_EQ(result.outputs[row], Outer{}(level, a[row], b[row], x[row]));

  namespace detail = specwave::detail;
  using Wide = detail::ByRow<Outer::Vector>;
  using Plan = detail::gpu::TilePlan<detail::Source<true, Wide, Wide, detail::ByRow<float>>,
                                     detail::Sink<false, detail::Store<float>>>;
  static_assert(Plan::bytes < 63 << 10 && Plan::tiles_input<2>, "compute capability 7.5 has 64 KiB");
}

/// Slow enough on a CPU to be worth the transfers, with the GPU's own `sin`.
struct Costly {
  static constexpr bool runs_on_device = true;
  float keep;

  SPECWAVE_FN float operator()(float& x, float a) const {
    for (int i = 0; i < 20; ++i) a = sinf(a) + 0.5F;
    return x = a + keep * x;
  }
};

__global__ void one_thread(Costly step, const float* input, float* output, int rows) {
  float x = 0;
  for (int row = 0; row < rows; ++row) output[row] = step(x, input[row]);
}

TEST_F(Cuda, MathsFunctionsMatchOneGpuThread) {
  const thrust::device_vector<float> input = Draw(1).floats(20'000);
  thrust::device_vector<float> expected(input.size());
  thrust::device_vector<float> output(input.size());
  one_thread<<<1, 1>>>({0.8F}, input.data().get(), expected.data().get(), 20'000);
  solve_into(shared_gpu(), Costly{0.8F}, 0.F, input, output);
  EXPECT_TRUE(output == expected);
}

TEST_F(Cuda, RefusesBadDeviceRanges) {
  thrust::device_vector<float> values(100);
  std::vector<float> host(100);
  const auto refused = [](const char* cause) {
    return testing::ThrowsMessage<std::invalid_argument>(HasSubstr(cause));
  };
  const auto solve_from = [&](const auto& input) {
    return [&] { solve_into(shared_gpu(), Leaky<float>{0}, 0.F, input, values); };
  };
  EXPECT_THAT(solve_from(values), refused("overlaps"));
  EXPECT_THAT(solve_from(specwave::DeviceSpan(host.data(), host.size())), refused("cannot reach"));
  EXPECT_THAT(solve_from(specwave::DeviceSpan<float>(nullptr, 100)), refused("null pointer"));
  const thrust::device_vector<float> input(100);
  const thrust::device_vector<Index> offsets = std::vector<Index>{0, 60, 40, 100};
  EXPECT_THAT(solve_from(specwave::batch(input, offsets)), refused("offsets[2] is 40 after 60"));
}

struct Stray {
  float* nowhere;

  SPECWAVE_FN float operator()(float& x, Index /*row*/) const { return x = *nowhere; }
};

using CudaDeathTest = GpuTest;

TEST_F(CudaDeathTest, ADeviceErrorBecomesAnExceptionThatNamesIt) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // the fault ends the CUDA context, so it gets a process of its own
  const auto fault = [] {
    try {
      solve(specwave::Cuda{}, Stray{nullptr}, 0.F, specwave::rows(10));
    } catch (const specwave::CudaError& error) {
      std::cerr << error.what();
      std::_Exit(3);
    }
  };
  EXPECT_EXIT(fault(), testing::ExitedWithCode(3), "cudaErrorIllegalAddress");
}

using AutoWithDevice = GpuTest;

TEST_F(AutoWithDevice, FollowsTheData) {
  specwave::Auto anywhere({.threads = 1});
  const std::vector<float> input = Draw(1).floats(1'000'000);
  const auto backend = [&](const auto& step, const auto& range) {
    return solve_into(anywhere, step, 0.F, range, specwave::discard).report.backend;
  };
  EXPECT_EQ(backend(Costly{0.5F}, thrust::device_vector<float>(input)), specwave::Backend::cuda);
  EXPECT_EQ(backend(Costly{0.5F}, input), specwave::Backend::cuda);
  EXPECT_EQ(backend(Costly{1}, input), specwave::Backend::cpu);  // never forgets
}

TEST_F(AutoWithDevice, AStreamStaysWhereItBegan) {
  specwave::Auto anywhere({.threads = 1});
  anywhere.cuda();
  const std::vector<float> many = Draw(1).floats(1'000'000);
  const std::vector<float> few(10);
  specwave::Stream on_gpu(anywhere, Costly{0.5F}, 0.F);
  EXPECT_EQ(on_gpu.feed(many).report.backend, specwave::Backend::cuda);
  EXPECT_EQ(on_gpu.feed(few).report.backend, specwave::Backend::cuda);
  specwave::Stream on_cpu(anywhere, Costly{0.5F}, 0.F);
  EXPECT_EQ(on_cpu.feed(few).report.backend, specwave::Backend::cpu);
  EXPECT_EQ(on_cpu.feed(many).report.backend, specwave::Backend::cpu);
  EXPECT_THROW(on_cpu.feed(thrust::device_vector<float>(few)), std::invalid_argument);
}

TEST(AutoUnderNvcc, KeepsAnUnusualFloatingPointModeOnTheCpu) {
  std::fesetround(FE_DOWNWARD);
  const auto report = solve(specwave::Auto{}, Costly{0.5F}, 0.F, std::vector<float>(5000)).report;
  std::fesetround(FE_TONEAREST);
  EXPECT_THAT(report.reason, HasSubstr("floating-point mode"));
}

TEST(AutoUnderNvcc, FallsBackWithoutADevice) {
  if (specwave::Cuda::available()) GTEST_SKIP() << "there is a device";
  const std::vector<float> input = Draw(1).floats(4'000'000);
  specwave::Auto anywhere({.threads = 1});
  specwave::Report report;
  // It looks for a device only once the calls so far would have paid for starting CUDA.
  do {
    report = solve_into(anywhere, Costly{0.5F}, 0.F, input, specwave::discard).report;
  } while (report.reason.starts_with("starting CUDA"));
  EXPECT_EQ(report.backend, specwave::Backend::cpu);
  EXPECT_THAT(report.reason, HasSubstr("no CUDA device"));
}

}  // namespace
namespace {

struct Square {
  int* values;

  SPECWAVE_FN unsigned operator()(Index item, std::byte* /*scratch*/) const {
    values[item] = values[item] % 1000 * (values[item] % 1000);
    return item == 12'345 ? 4 : (item % 2 == 0 ? 1 : 0);
  }
};

/// Each thread fills its share of the scratch memory, and the first adds it all up.
struct SumInTeams {
  static constexpr int terms = 100;
  Index* sums;

  template <class Team>
  SPECWAVE_FN unsigned operator()(Index item, const Team& team) const {
    auto* const shared = reinterpret_cast<Index*>(team.memory);
    for (int i = team.rank(); i < terms; i += Team::threads) shared[i] = item + i;
    team.sync();
    if (team.rank() > 0) return 0;
    sums[item] = 0;
    for (int i = 0; i < terms; ++i) sums[item] += shared[i];
    return 0;
  }
};

}  // namespace

using CudaItems = GpuTest;

/// The copies cross in three pieces.
TEST_F(CudaItems, ValuesAreSentWorkedOnAndFetched) {
  std::vector<int> values(20'000'003);
  std::iota(values.begin(), values.end(), 0);
  int* const memory = specwave::borrow<int>(shared_gpu(), values.size(), 3).data();
  specwave::send<int>(shared_gpu(), values, memory);
  EXPECT_EQ(specwave::for_each(shared_gpu(), std::ssize(values), {.returns_flags = true}, Square{memory}).flags, 5);
  std::vector<int> got(values.size());
  specwave::fetch<int>(shared_gpu(), memory, got);
  specwave::Cpu cpu;
  EXPECT_EQ(specwave::for_each(cpu, std::ssize(values), {}, Square{values.data()}).flags, 5);
  EXPECT_EQ(values[1999], 999 * 999);
  EXPECT_TRUE(got == values);
}

TEST_F(CudaItems, TeamsShareTheirScratchMemory) {
  std::vector<Index> sums(50'001);
  const specwave::ItemCost cost{.scratch_bytes = SumInTeams::terms * sizeof(Index)};
  Index* const memory = specwave::borrow<Index>(shared_gpu(), sums.size()).data();
  specwave::for_each_team(shared_gpu(), std::ssize(sums), cost, SumInTeams{memory});
  std::vector<Index> got(sums.size());
  specwave::fetch<Index>(shared_gpu(), memory, got);
  specwave::Cpu cpu;
  specwave::for_each_team(cpu, std::ssize(sums), cost, SumInTeams{sums.data()});
  EXPECT_EQ(sums[7], 700 + 4950);
  EXPECT_TRUE(got == sums);
}

}  // namespace test
