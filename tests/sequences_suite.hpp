// The problems on two sequences agree with their textbook matrices, and each path replays to its score.
#pragma once

#include "support/matrix.hpp"
#include "support/parasail.hpp"
#include "support/suite.hpp"

#include <specwave/problems/align.hpp>
#include <specwave/problems/edit_distance.hpp>
#include <specwave/problems/time_warp.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace test {

namespace problems = specwave::problems;
using problems::Ends;
using specwave::Move;

template <class On>
using Sequences = Suite<On>;
TYPED_TEST_SUITE_P(Sequences);

constexpr std::int64_t huge = std::int64_t{1} << 50;

/// Adds up `gain(move, move before, row, column)` over the cells that the moves reach. There is no sum if they leave
/// the band or miss the alignment's end.
template <class Score, class Cell, class Gain>
std::optional<Score> replay(const problems::Alignment<Score>& alignment, const Matrix<Cell>& matrix, const Gain& gain) {
  auto row = static_cast<int>(alignment.first_row);
  auto column = static_cast<int>(alignment.first_column);
  Score sum = 0;
  Move before = Move::none;
  for (const Move move : alignment.moves) {
    row += move == Move::right ? 0 : 1;
    column += move == Move::down ? 0 : 1;
    if (row > matrix.rows || column > matrix.columns || !matrix.holds(row, column)) return std::nullopt;
    sum += gain(move, std::exchange(before, move), row, column);
  }
  return row == alignment.end_row && column == alignment.end_column ? std::optional(sum) : std::nullopt;
}

template <class Score, class Cell>
bool spans(const problems::Alignment<Score>& alignment, const Matrix<Cell>& matrix) {
  return alignment.first_row + alignment.first_column == 0 && alignment.end_row == matrix.rows &&
         alignment.end_column == matrix.columns;
}

inline Pairs<char> draw_words(Draw& draw, std::string_view letters) {
  const int count = 1 + draw.below(static_cast<int>(letters.size()));
  return {draw, 1100, [&] { return letters.begin()[draw.below(count)]; }};
}

TYPED_TEST_P(Sequences, EditDistances) {
  for_seeds(50, [](Draw& draw) {
    const Pairs<char> pairs = draw_words(draw, "ACGTa");
    const Index most = draw.one_in(4) ? 1'000'000 : (draw.one_in(2) ? 4 : 64);
    const auto cost = [&] { return static_cast<int>(draw.length(most)); };
    const problems::EditCosts costs{cost(), cost(), cost()};
    const auto gain = [&](std::size_t pair, Move move, int r, int c) -> std::int64_t {
      if (move != Move::diagonal) return move == Move::down ? costs.deletion : costs.insertion;
      return pairs.rows(pair).begin()[r - 1] == pairs.columns(pair).begin()[c - 1] ? 0 : costs.substitution;
    };
    std::vector<Matrix<std::int64_t>> matrices;
    for (std::size_t pair = 0; pair < pairs.count(); ++pair) {
      matrices.emplace_back(pairs.rows(pair).size(), pairs.columns(pair).size(), pairs.band, huge,
                            [&](const auto& m, int r, int c) {
                              if (r == 0 || c == 0)
                                return std::int64_t{r} * costs.deletion + std::int64_t{c} * costs.insertion;
                              return std::min({m(r - 1, c - 1) + gain(pair, Move::diagonal, r, c),
                                               m(r - 1, c) + costs.deletion, m(r, c - 1) + costs.insertion});
                            });
    }
    pairs.for_each_place<TypeParam>([&](auto& backend, const auto& grids) {
      const auto distances = problems::edit_distance(backend, grids, costs, pairs.options).value;
      const auto paths = problems::edit_path(backend, grids, costs, pairs.options).value;
      for (std::size_t pair = 0; pair < pairs.count(); ++pair) {
        SCOPED_TRACE(pairs.describe(pair));
        const auto& m = matrices[pair];
        EXPECT_EQ(distances[pair], m.cells.back());
        EXPECT_EQ(paths[pair].score, m.cells.back());
        EXPECT_TRUE(spans(paths[pair], m));
        EXPECT_EQ(replay(paths[pair], m, [&](Move move, Move, int r, int c) { return gain(pair, move, r, c); }),
                  m.cells.back());
      }
    });
  });
}

TYPED_TEST_P(Sequences, CommonSubsequences) {
  for_seeds(15, [](Draw& draw) {
    Pairs<char> pairs = draw_words(draw, "abcdefgh");
    pairs.band.reset();
    pairs.for_each_place<TypeParam>([&](auto& backend, const auto& grids) {
      const auto lengths = problems::common_length(backend, grids, pairs.options).value;
      const auto paths = problems::common_subsequence(backend, grids, pairs.options).value;
      for (std::size_t pair = 0; pair < pairs.count(); ++pair) {
        SCOPED_TRACE(pairs.describe(pair));
        const auto match = [&](int r, int c) {
          return pairs.rows(pair).begin()[r - 1] == pairs.columns(pair).begin()[c - 1];
        };
        const Matrix<int> m(
            pairs.rows(pair).size(), pairs.columns(pair).size(), {}, 0, [&](const auto& at, int r, int c) {
              return r == 0 || c == 0 ? 0 : (match(r, c) ? at(r - 1, c - 1) + 1 : std::max(at(r - 1, c), at(r, c - 1)));
            });
        EXPECT_EQ(lengths[pair], m.cells.back());
        EXPECT_EQ(paths[pair].score, m.cells.back());
        const auto gain = [&](Move move, Move, int r, int c) {
          return move != Move::diagonal ? 0 : (match(r, c) ? 1 : -huge);
        };
        EXPECT_EQ(replay(paths[pair], m, gain), m.cells.back());
      }
    });
  });
}

struct Gotoh {
  std::int64_t best;
  std::int64_t down;
  std::int64_t right;

  static Matrix<Gotoh> fill(std::span<const char> a, std::span<const char> b, std::optional<specwave::Band> band,
                            Ends ends, const problems::Scoring& scoring) {
    const std::int64_t open = scoring.gap_open;
    const std::int64_t extend = scoring.gap_extend;
    return {a.size(), b.size(), band, Gotoh{-huge, -huge, -huge}, [&](const auto& m, int r, int c) -> Gotoh {
              if (r == 0 || c == 0)
                return {ends != Ends::global || r + c == 0 ? 0 : -open - (r + c) * extend, -huge, -huge};
              const std::int64_t gap_down = std::max(m(r - 1, c).down, m(r - 1, c).best - open) - extend;
              const std::int64_t gap_right = std::max(m(r, c - 1).right, m(r, c - 1).best - open) - extend;
              const std::int64_t pair = m(r - 1, c - 1).best + scoring.letters(a.begin()[r - 1], b.begin()[c - 1]);
              return {std::max({pair, gap_down, gap_right, ends == Ends::local ? 0 : -huge}), gap_down, gap_right};
            }};
  }
};

template <class Cell>
std::optional<int> replay(const problems::Alignment<int>& alignment, const Matrix<Cell>& matrix,
                          std::span<const char> a, std::span<const char> b, const problems::Scoring& scoring) {
  return replay(alignment, matrix, [&](Move move, Move before, int r, int c) -> int {
    if (move == Move::diagonal) return scoring.letters(a.begin()[r - 1], b.begin()[c - 1]);
    return -scoring.gap_extend - (move == before ? 0 : scoring.gap_open);
  });
}

TYPED_TEST_P(Sequences, AffineAlignments) {
  for_seeds(90, [](Draw& draw) {
    const Pairs<char> pairs = draw_words(draw, "WACDEFGHIKLMNPQRSTVYwa?");
    const auto ends = static_cast<Ends>(draw.below(3));
    const Index most = draw.one_in(5) ? 5000 : 12;
    problems::Scoring scoring{.gap_open = static_cast<int>(draw.length(most)),
                              .gap_extend = static_cast<int>(draw.length(most))};
    if (const int largest = draw.one_in(2) ? 4 : 128; draw.one_in(2))
      scoring.letters = {"WACDE", draw.values(25, [&] { return draw.below(2 * largest) - largest; })};
    std::vector<Matrix<Gotoh>> matrices;
    for (std::size_t pair = 0; pair < pairs.count(); ++pair)
      matrices.push_back(Gotoh::fill(pairs.rows(pair), pairs.columns(pair), pairs.band, ends, scoring));
    pairs.for_each_place<TypeParam>([&](auto& backend, const auto& grids) {
      const auto scores = problems::align_score(backend, grids, ends, scoring, pairs.options).value;
      const auto paths = problems::align(backend, grids, ends, scoring, pairs.options).value;
      for (std::size_t pair = 0; pair < pairs.count(); ++pair) {
        SCOPED_TRACE(pairs.describe(pair));
        const auto& m = matrices[pair];
        const auto& path = paths[pair];
        const auto end = ends == Ends::global
                             ? specwave::Found<Gotoh>{m.cells.back(), m.rows, m.columns}
                             : m.best(ends == Ends::semi_global, [](const Gotoh& cell) { return cell.best; });
        const std::tuple expected{end.value.best, end.row, end.column};
        EXPECT_EQ(std::tie(scores[pair].value, scores[pair].row, scores[pair].column), expected);
        EXPECT_EQ(std::tie(path.score, path.end_row, path.end_column), expected);
        EXPECT_EQ(replay(path, m, pairs.rows(pair), pairs.columns(pair), scoring), end.value.best);
        EXPECT_TRUE(ends == Ends::local ||
                    (ends == Ends::global ? spans(path, m) : path.first_row * path.first_column == 0));
      }
    });
  });
}

/// A CPU tries bytes on these. Their scores lie on both sides of what a byte holds, in few or in most of the pairs.
TYPED_TEST_P(Sequences, LargeBatchesOfLocalAlignments) {
  for_seeds(12, [](Draw& draw) {
    const problems::Scoring scoring{.gap_open = draw.below(17), .gap_extend = draw.below(4)};
    const auto band = draw.one_in(3) ? std::optional(specwave::Band{draw.below(9), draw.below(9)}) : std::nullopt;
    const int pairs_per_match = static_cast<int>(draw.one_of({1, 3, 30}));
    std::vector<char> letters[2];
    std::vector<Index> offsets[2] = {{0}, {0}};
    std::vector<std::tuple<std::int64_t, Index, Index>> expected;
    std::vector<Index> some;
    Index rows = 0;
    for (Index pair = 0, count = 32 + draw.below(70); pair < count; ++pair) {
      const auto protein = [&](Index length) {
        return draw.values(length, [&] { return "ACDEFGHIKLMNPQRSTVWY"[draw.below(20)]; });
      };
      const std::vector<char> common = protein(draw.one_in(pairs_per_match) ? 15 + draw.below(30) : 0);
      std::vector<char> sides[2];
      for (int side = 0; side < 2; ++side) {
        sides[side] = protein(draw.below(draw.one_in(8) ? 400 : 30));
        sides[side].insert(sides[side].begin() + std::ssize(sides[side]) / 2, common.begin(), common.end());
        letters[side].insert(letters[side].end(), sides[side].begin(), sides[side].end());
        offsets[side].push_back(std::ssize(letters[side]));
      }
      const auto end = Gotoh::fill(sides[0], sides[1], band, Ends::local, scoring).best(false, [](const Gotoh& cell) {
        return cell.best;
      });
      expected.emplace_back(end.value.best, end.row, end.column);
      rows += sides[1].empty() ? 0 : std::ssize(sides[0]);
      if (!draw.one_in(3)) some.push_back(pair);
    }
    TypeParam::for_each_backend([&](auto& backend) {
      const auto grids =
          specwave::against(specwave::batch(letters[0], offsets[0]), specwave::batch(letters[1], offsets[1]), band);
      const auto solve = [&](const auto& which) {
        return problems::align_score(backend, which, Ends::local, scoring).map([](const specwave::Found<int>& found) {
          return std::tuple<std::int64_t, Index, Index>{found.value, found.row, found.column};
        });
      };
      const auto [all, report] = solve(grids);
      EXPECT_EQ(all, expected);
      EXPECT_EQ(report.rows, rows) << report;
      const auto few = solve(only(grids, some)).value;
      ASSERT_EQ(few.size(), some.size());
      for (std::size_t i = 0; i < some.size(); ++i) EXPECT_EQ(few[i], expected[static_cast<std::size_t>(some[i])]);
    });
  });
}

/// Scores on both sides of what 16 bits hold.
TYPED_TEST_P(Sequences, ScoresDoNotOverflow) {
  TypeParam::for_each_backend([](auto& backend) {
    for (const std::size_t length : {2590U, 2601U, 2602U, 2980U, 3100U}) {
      const std::string all_w(length, 'W');
      for (const Ends ends : {Ends::global, Ends::local})
        EXPECT_EQ(problems::align_score(backend, specwave::against(all_w, all_w), ends).value.value, 11 * length);
    }
    const std::string many(40'000, 'A');
    const auto grid = specwave::against(many, std::string_view(many).substr(0, 10));
    EXPECT_EQ(problems::edit_distance(backend, grid).value, 39'990);
    const problems::Scoring scoring{specwave::LetterTable::matching("ACGT", 0, -4), 6, 2};
    EXPECT_EQ(problems::align(backend, grid, Ends::global, scoring).value.score, -79'986);
    EXPECT_EQ(problems::align_score(backend, grid, Ends::semi_global).value.value, 40);
    EXPECT_THROW(problems::align_score(backend, grid, Ends::global, {.gap_extend = 60'000}), std::invalid_argument);
  });
}

template <class On>
void expect_like_parasail(const std::vector<std::string>& queries, const std::vector<std::string>& targets) {
  ASSERT_FALSE(queries.empty());
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const Matrix<char> bounds(queries[i].size(), targets[i].size(), {}, 0, [](const auto&, int, int) { return '\0'; });
    for (const Ends ends : {Ends::global, Ends::semi_global, Ends::local}) {
      const int expected = parasail_score(queries[i], targets[i], ends);
      On::for_each_backend([&](auto& backend) {
        const auto grid = specwave::against(queries[i], targets[i]);
        EXPECT_EQ(problems::align_score(backend, grid, ends).value.value, expected) << "pair " << i;
        EXPECT_EQ(replay(problems::align(backend, grid, ends).value, bounds, queries[i], targets[i], {}), expected);
      });
    }
  }
}

TYPED_TEST_P(Sequences, RandomProteinsScoreAsInParasail) {
  if (!has_parasail) GTEST_SKIP() << "built without parasail";
  Draw draw(1);
  const auto protein = [&] {
    const auto letters = draw.values(1 + draw.rows(600), [&] { return "ARNDCQEGHILKMFPSTWYVBZX*"[draw.below(24)]; });
    return std::string(letters.begin(), letters.end());
  };
  expect_like_parasail<TypeParam>(draw.values(20, protein), draw.values(20, protein));
}

TYPED_TEST_P(Sequences, RealProteinsScoreAsInParasail) {
  const char* folder = std::getenv("SPECWAVE_PROTEINS");  // NOLINT(concurrency-mt-unsafe)
  if (!has_parasail) GTEST_SKIP() << "built without parasail";
  if (folder == nullptr) GTEST_SKIP() << "SPECWAVE_PROTEINS does not name a folder with query.fa and target.fa";
  const auto queries = read_fasta(std::string(folder) + "/query.fa");
  const auto targets = read_fasta(std::string(folder) + "/target.fa");
  ASSERT_EQ(queries.size(), targets.size());
  expect_like_parasail<TypeParam>(queries, targets);
  expect_like_parasail<TypeParam>(queries, queries);
}

TYPED_TEST_P(Sequences, TimeWarps) {
  static constexpr float infinity = std::numeric_limits<float>::infinity();
  for_seeds(40, [](Draw& draw) {
    const bool has_ties = draw.one_in(2);
    const Pairs<float> pairs(draw, 1100,
                             [&] { return has_ties ? static_cast<float>(draw.below(3)) : draw.uniform(-1, 1); });
    pairs.for_each_place<TypeParam>([&](auto& backend, const auto& grids) {
      const auto distances = problems::warp_distance(backend, grids, pairs.options).value;
      const auto paths = problems::warp_path(backend, grids, pairs.options).value;
      for (std::size_t pair = 0; pair < pairs.count(); ++pair) {
        SCOPED_TRACE(pairs.describe(pair));
        const auto square = [&](int r, int c) {
          const float difference = pairs.rows(pair).begin()[r - 1] - pairs.columns(pair).begin()[c - 1];
          return difference * difference;
        };
        const Matrix<float> m(pairs.rows(pair).size(), pairs.columns(pair).size(), pairs.band, infinity,
                              [&](const auto& at, int r, int c) {
                                if (r == 0 || c == 0) return r + c == 0 ? 0 : infinity;
                                return square(r, c) + std::min({at(r - 1, c), at(r, c - 1), at(r - 1, c - 1)});
                              });
        EXPECT_EQ(distances[pair], std::sqrt(m.cells.back()));
        EXPECT_EQ(paths[pair].score, distances[pair]);
        if (m.cells.back() == infinity) continue;
        EXPECT_TRUE(spans(paths[pair], m));
        EXPECT_EQ(replay(paths[pair], m, [&](Move, Move, int r, int c) { return square(r, c); }), m.cells.back());
      }
    });
  });
}

TYPED_TEST_P(Sequences, AWarpOfSeriesWithANanIsNotFinite) {
  TypeParam::for_each_backend([](auto& backend) {
    const std::vector<float> clean(40, 1);
    for (const std::size_t place : {0U, 17U, 39U}) {
      std::vector<float> spoilt = clean;
      spoilt[place] = std::numeric_limits<float>::quiet_NaN();
      for (const auto& grid : {specwave::against(clean, spoilt), specwave::against(spoilt, clean)}) {
        const auto path = problems::warp_path(backend, grid).value;
        EXPECT_FALSE(std::isfinite(path.score)) << place;
        EXPECT_TRUE(path.moves.empty());
      }
    }
  });
}

TYPED_TEST_P(Sequences, TiesBreakAsDocumented) {
  using namespace std::string_view_literals;
  TypeParam::for_each_backend([](auto& backend) {
    using specwave::against;
    EXPECT_EQ(problems::edit_path(backend, against("kitten"sv, "XYkitten"sv)).value.cigar(), "2D6M");
    EXPECT_EQ(problems::edit_path(backend, against("AAAA"sv, "AA"sv)).value.cigar(), "2I2M");
    EXPECT_EQ(problems::edit_path(backend, against(""sv, "TGCA"sv)).value.cigar(), "4D");
    EXPECT_EQ(problems::common_subsequence(backend, against("a"sv, "b"sv)).value.cigar(), "1D1I");
    const auto twice = problems::align(backend, against("WW"sv, "WWAWW"sv), Ends::local).value;
    EXPECT_EQ(std::tuple(twice.score, twice.end_column, twice.cigar()), std::tuple(22, 2, "2M"));
  });
}

TYPED_TEST_P(Sequences, ALongBandIsSpeculated) {
  Draw draw(1);
  const auto letter = [&] { return "ACGT"[draw.below(4)]; };
  const auto a = draw.values(300'000, letter);
  auto b = a;
  for (auto place = b.begin(); place < b.end() - 60; place += 60) {
    std::rotate(place, place + 1, place + 1 + draw.below(40));
    place[50] = letter();
  }
  const auto grid = specwave::against(a, b, specwave::Band{40, 40});
  const auto expected = problems::edit_path(specwave::Serial{}, grid, {3, 2, 2}).value;
  TypeParam::with_all_threads([&](auto& backend) {
    const auto [path, report] = problems::edit_path(backend, grid, {3, 2, 2});
    EXPECT_EQ(path.score, expected.score);
    EXPECT_TRUE(path.moves == expected.moves);
    EXPECT_LT(report.rows_by_wavefront, report.rows / 10) << report;
  });
}

REGISTER_TYPED_TEST_SUITE_P(Sequences, EditDistances, CommonSubsequences, AffineAlignments,
                            LargeBatchesOfLocalAlignments, ScoresDoNotOverflow, RandomProteinsScoreAsInParasail,
                            RealProteinsScoreAsInParasail, TimeWarps, AWarpOfSeriesWithANanIsNotFinite,
                            TiesBreakAsDocumented, ALongBandIsSpeculated);

}  // namespace test
