// Bit-parallel edit distance against a full matrix and against edlib, on both processors.
#include "support/edits.hpp"

#include <specwave/engine/borrow.hpp>
#include <specwave/problems/edits/drift.hpp>

#include <edlib.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <stdexcept>

namespace test {
namespace {

using namespace std::literals;
using problems::levenshtein;
using problems::LevenshteinOptions;
using problems::Matches;
using specwave::against;
using testing::ElementsAre;
using testing::ElementsAreArray;

struct ExpectedMatch {
  std::optional<int> distance;
  std::vector<Index> ends;
  Index begin = 0;
  std::optional<std::string> cigar;  ///< the first back end's
};

ExpectedMatch by_matrix(const Alphabet& alphabet, const Letters& query, const Letters& target,
                        const LevenshteinOptions& options) {
  const std::vector<int> row = alphabet.last_row(query, target, options.mode);
  const int distance = options.mode == Mode::global ? row.back() : std::ranges::min(row);
  ExpectedMatch expected;
  if (distance > options.max_distance.value_or(distance)) return expected;
  expected.distance = distance;
  for (std::size_t end = options.mode == Mode::global ? target.size() : 0; end < row.size(); ++end) {
    if (row[end] == distance) expected.ends.push_back(static_cast<Index>(end));
  }
  if (options.mode == Mode::infix) expected.begin = alphabet.first_beginning(query, target, expected.ends[0], distance);
  return expected;
}

ExpectedMatch by_edlib(const Alphabet& /*alphabet*/, const Letters& query, const Letters& target,
                       const LevenshteinOptions& options) {
  const std::vector<char> a = Joined<char>({query}).letters;
  const std::vector<char> b = Joined<char>({target}).letters;
  const EdlibAlignMode modes[] = {EDLIB_MODE_NW, EDLIB_MODE_SHW, EDLIB_MODE_HW};
  const EdlibAlignResult result =
      edlibAlign(a.data(), static_cast<int>(a.size()), b.data(), static_cast<int>(b.size()),
                 edlibNewAlignConfig(static_cast<int>(options.max_distance.value_or(-1)),
                                     modes[static_cast<int>(options.mode)], EDLIB_TASK_LOC, nullptr, 0));
  ExpectedMatch expected;
  if (result.editDistance >= 0) {
    expected = {result.editDistance, {}, result.startLocations[0], {}};
    for (int i = 0; i < result.numLocations; ++i) expected.ends.push_back(result.endLocations[i] + 1);
  }
  edlibFreeAlignResult(result);
  return expected;
}

class Levenshtein : public OnEither {
 protected:
  struct Case {
    Alphabet alphabet;
    std::vector<Letters> queries{};
    std::vector<Letters> targets{};
    LevenshteinOptions options{};
    bool is_all = false;
  };

  static LevenshteinOptions draw_options(Draw& draw, const Alphabet& alphabet, Index longest) {
    return {.mode = static_cast<Mode>(draw.one_in(3) ? 0 : draw.below(3)),
            .max_distance = draw.one_in(4) ? std::optional(draw.length(longest)) : std::nullopt,
            .detail = static_cast<Detail>(draw.one_in(2) ? 2 : draw.below(3)),
            .all_ends = draw.one_in(2),
            .matching = alphabet.matching};
  }

  /// The target is like the query, or holds something like it, or has nothing to do with it.
  static void add_pair(Draw& draw, Case& made, Index length, float share) {
    const Alphabet& alphabet = made.alphabet;
    const Letters& query = made.queries.emplace_back(alphabet.random(draw, length));
    Letters target = share >= 1 ? alphabet.random(draw, draw.rows(2 * length)) : alphabet.edited(draw, query, share);
    if (made.options.mode != Mode::global || draw.one_in(8)) target += alphabet.random(draw, draw.length(length));
    if (made.options.mode == Mode::infix || draw.one_in(8))
      target.insert(0, alphabet.random(draw, draw.length(length)));
    made.targets.push_back(target);
  }

  static void expect_match(const Case& given, const Matches& got, std::size_t i, const Letters& query,
                           const Letters& target, ExpectedMatch& expected) {
    ASSERT_EQ(got.distance(i), expected.distance);
    if (given.options.all_ends) {
      ASSERT_THAT(got.all_ends(i), ElementsAreArray(expected.ends));
    }
    if (!expected.distance || given.options.detail == Detail::distance) return;
    ASSERT_EQ(got.begin(i), expected.begin);
    ASSERT_EQ(got.end(i), expected.ends[0]);
    if (given.options.detail != Detail::path) return;
    const Letters part(target.begin() + got.begin(i), target.begin() + got.end(i));
    ASSERT_TRUE(given.alphabet.replays(got.cigar(i), query, part, expected.distance.value_or(0)));
    if (!expected.cigar) expected.cigar = got.cigar(i);
    ASSERT_TRUE(got.cigar(i) == expected.cigar);
  }

  static void expect(const Case& given, decltype(by_matrix)& solve, bool as_code_points = false) {
    const std::size_t count = given.queries.size() * (given.is_all ? given.targets.size() : 1);
    const auto query = [&](std::size_t i) -> const Letters& {
      return given.queries[given.is_all ? i / given.targets.size() : i];
    };
    const auto target = [&](std::size_t i) -> const Letters& { return given.targets[i % given.targets.size()]; };
    std::vector<ExpectedMatch> all;
    for (std::size_t i = 0; i < count; ++i) all.push_back(solve(given.alphabet, query(i), target(i), given.options));

    const auto check = [&](const Matches& got) {
      ASSERT_EQ(got.size(), count);
      for (std::size_t i = 0; i < count; ++i) {
        SCOPED_TRACE(testing::Message() << "pair " << i << " of " << count << ", " << query(i).size() << " x "
                                        << target(i).size() << ", mode " << static_cast<int>(given.options.mode) << '\n'
                                        << got.report);
        ASSERT_NO_FATAL_FAILURE(expect_match(given, got, i, query(i), target(i), all[i]));
      }
    };
    const auto run = [&](problems::AnyBackend backend, const auto& queries, const auto& targets) {
      check(given.is_all ? levenshtein(backend, problems::all_pairs(queries, targets), given.options)
                         : levenshtein(backend, against(queries, targets), given.options));
    };
    const auto run_on_all = [&]<class Letter>(const Joined<Letter>& queries, const Joined<Letter>& targets) {
      if (is_on_gpu()) run(specwave::Cpu{}, queries.batch(), targets.batch());
      for_each_backend([&](problems::AnyBackend backend) {
        run(backend, queries.batch(), targets.batch());
        if constexpr (sizeof(Letter) == 1) {
          if (!is_on_gpu()) return;
          run(backend, specwave::batch(on_device(queries.letters, count % 3, 0), queries.offsets),
              specwave::batch(on_device(targets.letters, count % 2, 1), targets.offsets));
        }
      });
    };
    if (as_code_points || !given.alphabet.fits_bytes()) {
      run_on_all(Joined<char32_t>(given.queries), Joined<char32_t>(given.targets));
    } else {
      run_on_all(Joined<char>(given.queries), Joined<char>(given.targets));
    }
  }
};

TEST_P(Levenshtein, BatchesAgreeWithTheMatrix) {
  for_seeds(250, [](Draw& draw) {
    Case made{Alphabet::draw(draw)};
    const auto longest = static_cast<Index>(draw.one_of({10, 70, 350, 350, 1200}));
    made.options = draw_options(draw, made.alphabet, longest);
    for (Index count = draw.length(longest > 1000 ? 20 : 70); count > 0; --count)
      add_pair(draw, made, draw.one_in(2) ? draw.length(longest) : longest - draw.length(longest / 2),
               draw.one_of({0, 0.02F, 0.1F, 0.3F, 1}));
    expect(made, by_matrix, draw.one_in(8));
  });
}

TEST_P(Levenshtein, LonePairsAroundTheEdgesOfLongWords) {
  for_seeds(600, [](Draw& draw) {
    Case made{Alphabet::draw(draw)};
    made.options = draw_options(draw, made.alphabet, 200);
    for (Index count = draw.one_in(2) ? 1 : 2 + draw.below(2); count > 0; --count) {
      const Index near_edge = 63 + 64 * draw.below(5) + draw.below(3);
      add_pair(draw, made, draw.one_in(2) ? near_edge : draw.length(330), draw.one_of({0.05F, 0.3F, 1}));
    }
    const auto first = by_matrix(made.alphabet, made.queries[0], made.targets[0], made.options).distance;
    if (first && draw.one_in(2)) made.options.max_distance = std::max<Index>(*first - draw.below(2), 0);
    expect(made, by_matrix);
  });
}

TEST_P(Levenshtein, EquallyLongSequencesAndAllPairs) {
  for_seeds(80, [](Draw& draw) {
    Case made{Alphabet::draw(draw)};
    made.is_all = !draw.one_in(3);
    made.options = draw_options(draw, made.alphabet, 300);
    const Letters common = made.alphabet.random(draw, 700);
    for (std::vector<Letters>* const side : {&made.queries, &made.targets}) {
      const auto length = static_cast<std::size_t>(draw.length(500));
      const bool are_equal = !draw.one_in(3);
      for (Index count = made.is_all ? draw.length(10) : 70; count > 0; --count)
        side->push_back(made.alphabet.edited(draw, common, 0.1F)
                            .substr(0, are_equal ? length : static_cast<std::size_t>(draw.length(500))));
    }
    expect(made, by_matrix);
  });
}

TEST_P(Levenshtein, ManyShortPairsGetThePathsThatEachGetsAlone) {
  for_seeds(30, [](Draw& draw) {
    Case made{Alphabet::draw(draw)};
    if (!made.alphabet.fits_bytes()) made.alphabet.letters = U"AC";
    const auto longest = static_cast<Index>(draw.one_of({33, 70, 160, 300}));
    made.options = draw_options(draw, made.alphabet, 60);
    made.options.mode = Mode::global;
    made.options.detail = Detail::path;
    for (int count = 130 + draw.below(40); count > 0; --count)
      add_pair(draw, made, longest - draw.length(longest), draw.one_of({0, 0.05F, 0.1F, 0.1F, 0.2F}));
    expect(made, by_matrix);

    const Joined<char> queries(made.queries);
    const Joined<char> targets(made.targets);
    specwave::Cpu cpu;
    const Matches together = levenshtein(cpu, against(queries.batch(), targets.batch()), made.options);
    for (std::size_t i = 0; i < together.size(); ++i) {
      if (!together.distance(i)) continue;
      ASSERT_EQ(together.cigar(i), levenshtein(cpu, against(made.queries[i], made.targets[i]), made.options).cigar(0));
    }
  });
}

TEST_P(Levenshtein, FewLongerPairsAgreeWithTheMatrix) {
  for_seeds(50, [](Draw& draw) {
    Case made{Alphabet::draw(draw)};
    made.options = draw_options(draw, made.alphabet, 3000);
    for (int count = 1 + draw.below(3); count > 0; --count)
      add_pair(draw, made, 1000 + draw.length(3000), draw.one_of({0.002F, 0.05F, 0.3F, 1}));
    expect(made, by_matrix);
  });
}

TEST_P(Levenshtein, LongPairsAgreeWithEdlib) {
  for_seeds(30, [](Draw& draw) {
    Case made;
    made.alphabet.letters = draw.one_in(4) ? U"ACGTN" : U"ACGT";
    made.options = draw_options(draw, made.alphabet, 20'000);
    const Index longest = made.options.mode == Mode::global ? 60'000 : 15'000;
    for (int count = draw.one_in(3) ? 3 : 1; count > 0; --count)
      add_pair(draw, made, 5000 + draw.below(static_cast<int>(longest)), draw.one_of({0.0002F, 0.005F, 0.02F, 0.15F}));
    expect(made, by_edlib);
  });
}

// Edits that lie apart are all foreseen, so a band has nothing to spare. Each stretch has one kind, and so drifts most.
TEST_P(Levenshtein, LongPairsWithEvenlySpreadEditsAtTheirLimits) {
  for_seeds(8, [](Draw& draw) {
    Case made;
    made.alphabet.letters = draw.one_in(2) ? U"ACGT" : (draw.one_in(2) ? U"ACGTN" : U"ACDEFGHIKLMNPQRSTVWY");
    Letters& query = made.queries.emplace_back();
    Letters& target = made.targets.emplace_back();
    const auto apart = static_cast<Index>(draw.one_of({9, 14, 25}));
    for (int edits = 4400 + draw.below(1000), kind = 0; edits > 0; --edits) {
      if (draw.one_in(700)) kind = draw.below(3);
      for (Index i = 0; i < apart; ++i) {
        query +=
            made.alphabet.letters[static_cast<std::size_t>(draw.below(static_cast<int>(made.alphabet.letters.size())))];
        target += query.back();
      }
      if (kind != 1) query += U'A';
      if (kind != 2) target += U'C';
    }
    const int distance = by_edlib(made.alphabet, query, target, {}).distance.value_or(0);
    made.options.detail = draw.one_in(2) ? Detail::path : Detail::distance;
    for (const int spare : {-500, -1, 0}) {
      made.options.max_distance = distance + spare;
      expect(made, by_edlib);
    }
  });
}

TEST_P(Levenshtein, AMillionLettersAgreeWithEdlib) {
  Draw draw(1);
  Case made;
  made.alphabet.letters = U"ACGT";
  made.queries = made.targets = {{}};
  made.options.detail = Detail::path;
  for (int piece = 0; piece < cases(10'000); ++piece) {
    const Letters letters = made.alphabet.random(draw, 100);
    made.queries[0] += letters;
    made.targets[0] += made.alphabet.edited(draw, letters, 0.003F);
  }
  made.targets[0].erase(made.targets[0].size() / 4, 1500);
  made.targets[0].insert(made.targets[0].size() / 2, made.alphabet.random(draw, 1500));
  expect(made, by_edlib);
}

TEST(LongPair, FirstBandIsWidenedOnlyAroundAPathThatStrays) {
  namespace edits = specwave::detail::edits;
  Draw draw(1);
  const auto bases = [&](Index count) { return draw.values(count, [&] { return "ACGT"[draw.below(4)]; }); };
  const auto first_try = [](const std::vector<char>& query, const std::vector<char>& target) {
    specwave::Cpu cpu;
    specwave::Report report;
    const std::array letters{specwave::detail::view_of(query).extent, specwave::detail::view_of(target).extent};
    const auto kernels = edits::kernels_on(cpu, letters, report);
    edits::Solver solver(*kernels, letters, Matching::exact);
    const auto task = edits::Task::of(Mode::global, 0, std::ssize(query), 0, std::ssize(target), 1 << 30);
    const auto [limit, holds_path] = try_around_path(solver, task, 1000);
    return std::pair(limit, holds_path);
  };
  const std::vector<char> genome = bases(200'000);
  std::vector<char> shifted = genome;
  std::rotate(shifted.begin() + 50'000, shifted.begin() + 55'000, shifted.begin() + 150'000);
  EXPECT_EQ(first_try(genome, genome), std::pair(1000, true));
  EXPECT_EQ(first_try(genome, bases(200'000)), std::pair(1000, false));
  EXPECT_EQ(first_try(genome, shifted), std::pair(11'000, true));
  EXPECT_EQ(first_try(shifted, genome), std::pair(11'000, true));
}

TEST_P(Levenshtein, ShortQueriesInOneLongTarget) {
  for_seeds(40, [](Draw& draw) {
    Case made{Alphabet::draw(draw)};
    made.is_all = true;
    made.options = draw_options(draw, made.alphabet, 30);
    made.options.mode = Mode::infix;
    const Letters& target = made.targets.emplace_back(made.alphabet.random(draw, 200 + draw.rows(30'000)));
    for (Index count = 1 + draw.length(6); count > 0; --count) {
      const auto place = static_cast<std::size_t>(draw.below(static_cast<int>(target.size())));
      made.queries.push_back(
          made.alphabet.edited(draw, target.substr(place, static_cast<std::size_t>(draw.length(150))), 0.1F));
    }
    expect(made, by_matrix);
  });
}

TEST_P(Levenshtein, InfixesWithinAFewEditsThatOccurSeveralTimes) {
  for_seeds(20, [](Draw& draw) {
    Case made{Alphabet::draw(draw)};
    made.options = draw_options(draw, made.alphabet, 0);
    made.options.mode = Mode::infix;
    made.options.max_distance = draw.length(6);
    for (int count = 2 + draw.below(4); count > 0; --count) {
      const Letters& query = made.queries.emplace_back(made.alphabet.random(draw, draw.rows(150)));
      Letters& target = made.targets.emplace_back(made.alphabet.random(draw, 1100 + draw.rows(8000)));
      for (int copies = draw.below(4); copies > 0; --copies)
        target.insert(static_cast<std::size_t>(draw.below(1100)), made.alphabet.edited(draw, query, 0.02F));
    }
    expect(made, by_matrix);
  });
}

TEST_P(Levenshtein, LongQueriesInOneLongerTarget) {
  for_seeds(12, [](Draw& draw) {
    Case made;
    made.alphabet.letters = U"ACGT";
    made.is_all = true;
    made.options = draw_options(draw, made.alphabet, 600);
    made.options.mode = Mode::infix;
    Letters& target = made.targets.emplace_back(made.alphabet.random(draw, 30'000 + draw.rows(100'000)));
    for (Index count = 1 + draw.length(4); count > 0; --count) {
      const Letters& query = made.queries.emplace_back(made.alphabet.random(draw, 330 + draw.rows(3000)));
      const Letters copy = made.alphabet.edited(draw, query, draw.one_of({0, 0.01F, 0.1F, 0.3F}));
      for (int copies = draw.below(3); copies > 0; --copies)
        target.insert(static_cast<std::size_t>(draw.below(static_cast<int>(target.size()))), copy);
    }
    expect(made, by_edlib);
  });
}

TEST_P(Levenshtein, InfixesAboutAsLongAsTheirTargets) {
  for_seeds(6, [](Draw& draw) {
    const Alphabet alphabet{U"ACGT"};
    const Letters query = alphabet.random(draw, 12'000 + draw.below(20'000));
    const Letters target =
        alphabet.random(draw, draw.length(300)) + alphabet.edited(draw, query, draw.one_of({0.01F, 0.2F, 0.3F}));
    const LevenshteinOptions options{.mode = Mode::infix, .detail = Detail::places, .all_ends = true};
    const ExpectedMatch expected = by_edlib(alphabet, query, target, options);
    for_each_backend([&](problems::AnyBackend backend) {
      const Matches matches = levenshtein(backend, against(query, target), options);
      EXPECT_EQ(matches.distance(0), expected.distance);
      EXPECT_THAT(matches.all_ends(0), ElementsAreArray(expected.ends));
    });
  });
}

TEST_P(Levenshtein, CasesThatAreEasyToGetWrong) {
  for_each_backend([](problems::AnyBackend backend) {
    const auto find = [&](const auto& query, const auto& target, Mode mode = Mode::global) {
      return levenshtein(backend, against(query, target), {.mode = mode, .detail = Detail::path, .all_ends = true});
    };
    EXPECT_EQ(find("kitten"sv, "sitting"sv).cigar(0), "1X3=1X1=1D");
    EXPECT_EQ(levenshtein(backend, against("GATTC"sv, ""sv), {.max_distance = 2}).distance(0), std::nullopt);
    EXPECT_EQ(find(""sv, "TGCA"sv).cigar(0), "4D");
    for (const Mode mode : {Mode::prefix, Mode::infix}) {
      EXPECT_EQ(find("CCG"sv, ""sv, mode).cigar(0), "3I");
      EXPECT_EQ(find(""sv, "CCG"sv, mode).distance(0), 0);
    }
    EXPECT_THAT(find("GACT"sv, "NNNNNN"sv, Mode::infix).all_ends(0), ElementsAre(0, 1, 2, 3, 4, 5, 6));
    EXPECT_THAT(find("CATTG"sv, "CATTAG"sv, Mode::prefix).all_ends(0), ElementsAre(4, 5, 6));
    EXPECT_EQ(find("ACRTN"sv, "ACGTC"sv).distance(0), 2);
    EXPECT_EQ(levenshtein(backend, against("ACRTN"sv, "ACGTC"sv), {.matching = Matching::iupac}).distance(0), 0);
    EXPECT_EQ(find("gattaca"sv, "GATTACA"sv).cigar(0), "7X");
    EXPECT_EQ(find(U"naïve"sv, U"naive"sv).distance(0), 1);
    EXPECT_EQ(find(U"a😀b"sv, U"ab"sv).distance(0), 1);
    EXPECT_EQ(find(u8"naïve"sv, u8"naive"sv).distance(0), 2);
    EXPECT_EQ(find(u8"a😀b"sv, u8"ab"sv).distance(0), 4);
    for (const std::size_t edge : {32U, 64U, 128U, 160U, 640U}) {
      for (const std::size_t n : {edge - 1, edge, edge + 1})
        EXPECT_EQ(find('C' + std::string(n - 2, 'A') + 'G', 'T' + std::string(n - 1, 'A')).distance(0), 2) << n;
    }
    EXPECT_EQ(find(std::string(40'000, 'A'), std::string(10, 'A')).distance(0), 39'990);
    EXPECT_EQ(find("kitten"sv, "XYkitten"sv).cigar(0), "2D6=");
    std::vector<unsigned char> bytes(256);
    std::ranges::iota(bytes, 0);
    std::vector<unsigned char> turned(256);
    std::ranges::iota(turned, 1);
    EXPECT_EQ(find(bytes, turned).cigar(0), "1I255=1D");
  });
}

TEST_P(Levenshtein, RefusesWhatMakesNoSense) {
  for_each_backend([](problems::AnyBackend backend) {
    const auto refuses = [](const auto& call, const char* cause) {
      EXPECT_THAT(call, testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(cause)));
    };
    const auto pair = against("ACGT"sv, "AC-T"sv);
    refuses([&] { levenshtein(backend, pair, {.max_distance = -1}); }, "cannot be negative, got -1");
    refuses([&] { levenshtein(backend, pair, {.matching = Matching::iupac}); },
            "letter 2 of the targets, '-', is no IUPAC");
    refuses([&] { levenshtein(backend, against("A"sv, "A"sv, specwave::Band{})); }, "finds its own band");
    const auto two = against(specwave::batch("AC"sv, {2, 1}), specwave::shared("A"sv));
    refuses([&] { levenshtein(backend, only(two, std::vector<Index>{1})); }, "whole batches");
    refuses([&] { levenshtein(backend, against(specwave::strided("ACGT"sv, 2), "A"sv)); }, "not strided");
    refuses([&] { levenshtein(backend, against(std::vector{-1}, std::vector{1}), {.mode = Mode::infix}); },
            "no code point");
    refuses([&] { levenshtein(backend, pair).end(0); }, "places were not asked for");
    refuses([&] { levenshtein(backend, pair, {.detail = Detail::places}).cigar(0); }, "paths were not asked for");
    refuses([&] { levenshtein(backend, pair, {.max_distance = 0, .detail = Detail::path}).cigar(0); },
            "over the limit");
  });
}

TEST(LevenshteinOnCpu, LeavesWhatTheCallerHasBorrowed) {
  specwave::Cpu cpu;
  std::vector<std::span<char>> borrowed;
  for (std::size_t number = 0; number < 64; ++number)
    std::ranges::fill(borrowed.emplace_back(specwave::borrow<char>(cpu, 1000, number)), 'A');
  EXPECT_EQ(levenshtein(cpu, against("ACCA"sv, borrowed[0]), {.mode = Mode::infix}).distance(0), 2);
  for (const std::span<char> letters : borrowed) EXPECT_EQ(std::ranges::count(letters, 'A'), 1000);
}

TEST(LevenshteinOnAuto, ALittleWorkStaysOnTheCpu) {
  const Matches matches = levenshtein(specwave::Auto{}, against("kitten"sv, "sitting"sv));
  EXPECT_EQ(matches.distance(0), 3);
  EXPECT_EQ(matches.report.backend, specwave::Backend::cpu);
  EXPECT_THAT(matches.report.reason, testing::HasSubstr("cost more than the GPU gains"));
}

INSTANTIATE_TEST_SUITE_P(, Levenshtein, OnEither::processors(), OnEither::name_of);

}  // namespace
}  // namespace test
