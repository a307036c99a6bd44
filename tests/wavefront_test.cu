#include "sequences_suite.hpp"
#include "support/on_cuda.cuh"
#include "viterbi_suite.hpp"
#include "wavefront_suite.hpp"

namespace test {
INSTANTIATE_TYPED_TEST_SUITE_P(Cuda, Wavefront, OnCuda, );
INSTANTIATE_TYPED_TEST_SUITE_P(Cuda, Sequences, OnCuda, );
INSTANTIATE_TYPED_TEST_SUITE_P(Cuda, Viterbi, OnCuda, );

using CudaWavefront = GpuTest;

/// So many grids get the tallest strips. They repeat a few, and each has the same columns.
TEST_F(CudaWavefront, ALargeBatchAgainstOneSequence) {
  for (int seed = 0; seed < cases(6); ++seed) {
    Draw draw(seed);
    const Scramble scramble{.scores = 1023};
    const auto letter = [&] { return static_cast<std::uint16_t>(1 + draw.below(9)); };
    const Index kinds = 7;
    const specwave::EqualLengths lengths{kinds * 400, 450 + draw.below(63) + (draw.one_in(2) ? 512 : 0)};
    const auto few = draw.values(kinds * lengths.rows, letter);
    const auto columns = draw.values(33 + draw.below(240), letter);
    const auto band = seed % 2 == 0 ? std::nullopt : std::optional(specwave::Band{draw.below(30), draw.below(30)});
    std::vector<std::uint16_t> rows;
    while (std::ssize(rows) < lengths.series * lengths.rows) rows.insert(rows.end(), few.begin(), few.end());
    const auto expect_as_alone = [&](auto want, const auto& is_same) {
      const auto alone = specwave::wavefront(
          specwave::Serial{}, scramble,
          against(specwave::batch(few, {kinds, lengths.rows}), specwave::shared(columns), band), want);
      const auto all = specwave::wavefront(
          shared_gpu(), scramble, against(specwave::batch(rows, lengths), specwave::shared(columns), band), want);
      for (std::size_t i = 0; i < all.value.size(); ++i)
        ASSERT_TRUE(is_same(all.value[i], alone.value[i % kinds])) << seed << ' ' << i;
    };
    expect_as_alone(specwave::last_cell, is_same_find<Scramble::Cell>);
    expect_as_alone(specwave::best_cell, is_same_find<Scramble::Cell>);
    expect_as_alone(specwave::best_edge_cell, is_same_find<Scramble::Cell>);
    expect_as_alone(specwave::diagonal_sum, is_same_find<std::int64_t>);
    expect_as_alone(specwave::last_row, same<specwave::Buffer<Scramble::Cell>>);
    expect_as_alone(specwave::path_to(specwave::best_cell),
                    [](const auto& a, const auto& b) { return is_same_find(a.end, b.end) && a.moves == b.moves; });
  }
}

TEST_F(CudaWavefront, AutoTakesTheGpuForDeviceDataAndForMuchWork) {
  specwave::Auto backend;
  const std::vector<char> few(30, 'W');
  const std::vector<char> many(100'000, 'W');
  const auto expect = [&](const auto& letters, specwave::Backend where) {
    const auto [path, report] =
        problems::edit_path(backend, specwave::against(letters, specwave::strided(letters, 3)), {1, 1, 2});
    EXPECT_EQ(path.score, letters.size() * 2 / 3 * 2);
    EXPECT_EQ(path.moves.size(), letters.size());
    EXPECT_EQ(report.backend, where) << report;
  };
  expect(InDeviceMemory::put(few), specwave::Backend::cuda);
  expect(few, specwave::Backend::cpu);
  expect(many, specwave::Backend::cuda);
}

}  // namespace test
