// Random combinations of sources, sinks, batches, directions, streams and chunks give the bits of plain loops.
#pragma once

#include "support/feeds.hpp"
#include "support/grids.hpp"
#include "support/steps.hpp"
#include "support/suite.hpp"

#include <specwave/specwave.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

namespace test {

template <class On>
using Parts = Suite<On>;
TYPED_TEST_SUITE_P(Parts);

/// The values at every `stride`th place from `first` on, with -1 between them.
template <class T>
std::vector<T> spread(const std::vector<T>& values, std::size_t stride, std::size_t first) {
  std::vector<T> all(first + values.size() * stride, static_cast<T>(-1));
  for (std::size_t i = 0; i < values.size(); ++i) all[first + i * stride] = values[i];
  return all;
}

inline std::vector<Index> present(const std::vector<std::optional<Index>>& values) {
  std::vector<Index> kept;
  for (const auto& value : values) {
    if (value) kept.push_back(*value);
  }
  return kept;
}

/// Reads every kind of source, and has an output for every kind of sink.
struct Everything {
  struct Parameters {
    float keep;
    float threshold;
  };
  struct Output {
    float level;
    int crossings;
    float change;
    specwave::Maybe<Index> event;
    float ignored;
    float to_accumulate;
  };

  SPECWAVE_FN Output operator()(float& level, float x, float earlier, std::int16_t common, std::int16_t common_earlier,
                                const Parameters& own, Index number) const {
    const float before = level;
    level = own.keep * level + x - earlier / 2 + static_cast<float>(common - common_earlier + number % 3) / 64;
    return {level, level > 0 ? 1 : 0, level - before, specwave::emit_if(x > own.threshold, number), x, level / 3};
  }
};

TYPED_TEST_P(Parts, EverySourceAndSinkInABatch) {
  this->for_seeds(80, [&](Draw& draw) {
    const Feeds feeds(draw, 40'000, true, true);
    const auto series = static_cast<Index>(feeds.series());
    const float keep = draw.one_of({0.F, 0.5F, 0.95F, 1.F});
    const auto parameters =
        draw.values(series, [&] { return Everything::Parameters{keep, draw.one_of({-1.F, 0.5F, 0.99F})}; });
    const std::vector<float> starts = draw.floats(series);
    const Index lag = draw.length(300);
    const auto stride = static_cast<std::size_t>(draw.one_of({1, 1, 2, 3}));
    const auto first = static_cast<std::size_t>(draw.one_of({0, 0, 1, 4}));

    TypeParam::for_each_place([&, seed = draw.below(1000)](auto& backend, auto place) {
      Draw data(seed);
      const auto placed_starts = place.put(starts);
      const auto placed_parameters = place.put(parameters);
      auto solve = solver_of(feeds, backend, Everything{}, specwave::per_series(placed_starts));
      std::vector<float> levels = starts;
      std::vector<std::vector<float>> past(feeds.series());
      std::vector<std::vector<std::int16_t>> common_past(feeds.series());
      std::vector<Index> crossings(feeds.series());
      std::vector<TreeSum> changes(feeds.series());
      std::vector<TreeSum> accumulated(feeds.series());

      for (const Feed& feed : feeds.calls) {
        const std::vector<float> x = data.floats(static_cast<Index>(feed.rows()));
        const auto common = data.values(feed.longest(), [&] { return static_cast<std::int16_t>(data.below(9)); });
        std::vector<float> outputs(feed.rows());
        std::vector<float> running(feed.rows());
        std::vector<std::optional<Index>> emitted(feed.rows());
        std::vector<int> counts(feeds.series());
        feed.for_each_row([&](std::size_t s, std::size_t row, std::size_t within) {
          const auto out = Everything{}(levels[s], x[row], lagged(past[s], lag, x[row], 7.F), common[within],
                                        lagged<std::int16_t>(common_past[s], 2, 0, 5), parameters[s],
                                        static_cast<Index>(feed.backward ? within : past[s].size()));
          past[s].push_back(x[row]);
          common_past[s].push_back(common[within]);
          outputs[row] = out.level;
          crossings[s] += out.crossings;
          changes[s].add(out.change);
          running[row] = accumulated[s].add(out.to_accumulate);
          if (out.event.is_present) emitted[row] = out.event.value;
          counts[s] += out.event.is_present ? 1 : 0;
        });
        const std::vector<Index> events = present(emitted);
        std::vector<float> totals;
        for (const TreeSum& change : changes) totals.push_back(change.total());

        const auto placed_x = place.put(spread(x, stride, first));
        const auto placed_common = place.put(common);
        const auto offsets = place.put(feed.offsets);
        auto got_outputs = place.put(spread(std::vector<float>(feed.rows(), -1), stride, first));
        auto got_running = place.put(std::vector<float>(feed.rows(), -1));
        auto got_crossings = place.put(std::vector<Index>(feeds.series(), -1));
        auto got_totals = place.put(std::vector<float>(feeds.series(), -1));
        auto got_ends = got_totals;
        auto got_counts = place.put(std::vector<int>(feeds.series(), -1));
        auto got_events = place.put(std::vector<Index>(3, -1));
        const auto strided = [&](auto& range) {
          return specwave::strided(range, static_cast<Index>(stride), static_cast<Index>(first));
        };
        const auto input =
            specwave::zip(strided(placed_x), specwave::lag(strided(placed_x), lag, 7), specwave::shared(placed_common),
                          specwave::lag(specwave::shared(placed_common), 2, 5), specwave::per_series(placed_parameters),
                          specwave::row_number);
        const auto output = specwave::zip(strided(got_outputs), specwave::sum(got_crossings), specwave::sum(got_totals),
                                          specwave::select(got_events, got_counts), specwave::discard,
                                          specwave::running_sum(got_running));
        const auto run = solve(feed, specwave::batch(input, offsets), specwave::with_ends(output, got_ends));
        SCOPED_TRACE(testing::Message() << describe(feeds.options) << '\n' << run.report);
        ASSERT_TRUE(are_same(place.get(got_outputs), spread(outputs, stride, first)));
        ASSERT_TRUE(are_same(place.get(got_ends), levels));
        ASSERT_TRUE(are_same(place.get(got_crossings), crossings));
        ASSERT_TRUE(are_same(place.get(got_totals), totals));
        ASSERT_TRUE(are_same(place.get(got_running), running));
        ASSERT_TRUE(are_same(place.get(got_events), events));
        ASSERT_TRUE(are_same(place.get(got_counts), counts));
      }
    });
  });
}

/// Its guess takes the zipped input apart too.
struct Difference {
  float keep;

  SPECWAVE_FN std::pair<float, double> operator()(float& level, float x, float earlier, std::uint8_t weight) const {
    level = keep * level + (x - earlier) * static_cast<float>(weight);
    return {level, double{level} / 3};
  }
  SPECWAVE_FN static float guess(float x, float earlier, std::uint8_t /*weight*/) { return x - earlier; }
};

TYPED_TEST_P(Parts, ZipsAndLagsInOneSeries) {
  this->for_seeds(60, [&](Draw& draw) {
    const Feeds feeds(draw, 60'000, false);
    const Difference step{draw.one_of({0.F, 0.9F, 1.F})};
    const Index lag = draw.length(draw.one_in(8) ? 100'000 : 200);
    TypeParam::for_each_place([&, seed = draw.below(1000)](auto& backend, auto place) {
      Draw data(seed);
      auto solve = solver_of(feeds, backend, step, 2.F);
      float level = 2;
      std::vector<float> past;
      for (const Feed& feed : feeds.calls) {
        const std::vector<float> x = data.floats(static_cast<Index>(feed.rows()));
        const auto weights = data.values(std::ssize(x), [&] { return static_cast<std::uint8_t>(data.below(4)); });
        std::vector<float> levels(x.size());
        std::vector<double> thirds(x.size());
        feed.for_each_row([&](std::size_t /*series*/, std::size_t row, std::size_t /*within*/) {
          std::tie(levels[row], thirds[row]) = step(level, x[row], lagged(past, lag, x[row], 0.F), weights[row]);
          past.push_back(x[row]);
        });

        const auto placed_x = place.put(x);
        const auto placed_weights = place.put(weights);
        auto got_levels = place.put(std::vector<float>(x.size(), -1));
        auto got_thirds = place.put(std::vector<double>(x.size(), -1));
        const auto run =
            solve(feed, specwave::zip(placed_x, specwave::zip(specwave::lag(placed_x, lag), placed_weights)),
                  specwave::zip(got_levels, got_thirds));
        SCOPED_TRACE(testing::Message() << describe(feeds.options) << '\n' << run.report);
        ASSERT_TRUE(are_same(place.get(got_levels), levels));
        ASSERT_TRUE(are_same(place.get(got_thirds), thirds));
        ASSERT_TRUE(same(run.end, level));
      }
    });
  });
}

TYPED_TEST_P(Parts, FloatTotalsFillEveryLevelOfTheTree) {
  this->for_seeds(4, [&](Draw& draw) {
    const std::vector<float> x = draw.floats(4'300'000 + draw.length(100'000), -1, 2);
    const auto cut = static_cast<std::size_t>(draw.one_in(2) ? Index{1} << 21 : draw.rows(2'000'000));
    const specwave::Options options{.chunk_rows = 100'000 + draw.length(3'000'000)};
    const Leaky<float> step{0.5F};
    TreeSum expected;
    float level = 0;
    for (const float value : x) expected.add(step(level, value));
    TypeParam::for_each_backend([&](auto& backend) {
      float whole = -1;
      float streamed = -1;
      EXPECT_EQ(specwave::solve_into(backend, step, 0.F, x, specwave::sum(whole), options).end, level);
      specwave::Stream stream(backend, step, 0.F);
      stream.feed_into(std::span(x).first(cut), specwave::sum(streamed));
      stream.feed_into(std::span(x).subspan(cut), specwave::sum(streamed));
      EXPECT_EQ(whole, expected.total());
      EXPECT_EQ(streamed, expected.total());
    });
  });
}

/// An automaton that also reports where it is in state 0.
struct Matcher {
  Automaton automaton;

  SPECWAVE_FN std::tuple<std::uint8_t, std::optional<std::uint8_t>, std::uint8_t> operator()(
      std::uint8_t& state, std::uint8_t letter) const {
    automaton(state, letter);
    return {state, state == 0 ? std::optional(letter) : std::nullopt, state};
  }
};

/// Associative, but not commutative.
struct LastNonzero {
  SPECWAVE_FN int operator()(int earlier, int later) const { return later == 0 ? earlier : later; }
};

TYPED_TEST_P(Parts, CandidatesAreExactEvenIfSomeAreMissing) {
  this->for_seeds(80, [&](Draw& draw) {
    const Feeds feeds(draw, 60'000, true);
    const Matcher step{Automaton::draw(draw)};
    const auto listed = specwave::with_candidates(step, std::array{0, 1, 2, 3, 4, 5, 6, 7});  // of up to 16
    TypeParam::for_each_place([&, seed = draw.below(1000)](auto& backend, auto place) {
      Draw data(seed);
      auto solve = solver_of(feeds, backend, listed, 1);
      std::vector<std::uint8_t> states(feeds.series(), 1);
      std::vector<int> lasts(feeds.series());
      for (const Feed& feed : feeds.calls) {
        const auto text = Automaton::draw_text(data, static_cast<Index>(feed.rows()));
        std::vector<std::uint8_t> outputs(text.size());
        feed.for_each_row([&](std::size_t s, std::size_t row, std::size_t /*within*/) {
          outputs[row] = step.automaton(states[s], text[row]);
          lasts[s] = LastNonzero{}(lasts[s], outputs[row]);
        });
        std::vector<std::uint8_t> hits;
        for (std::size_t row = 0; row < text.size(); ++row) {
          if (outputs[row] == 0) hits.push_back(text[row]);
        }

        const auto placed_text = place.put(text);
        auto got_outputs = place.put(std::vector<std::uint8_t>(text.size(), 99));
        auto got_hits = place.put(std::vector<std::uint8_t>{});
        auto got_ends = place.put(std::vector<std::uint8_t>(feeds.series(), 99));
        std::vector<int> got_lasts(feeds.series(), -1);
        const auto output =
            specwave::zip(got_outputs, specwave::select(got_hits), specwave::reduce(got_lasts, LastNonzero{}, 0));
        const auto run = solve(feed, specwave::batch(placed_text, feed.offsets), specwave::with_ends(output, got_ends));
        SCOPED_TRACE(testing::Message() << describe(feeds.options) << '\n' << run.report);
        ASSERT_TRUE(are_same(place.get(got_outputs), outputs));
        ASSERT_TRUE(are_same(place.get(got_hits), hits));
        ASSERT_TRUE(are_same(place.get(got_ends), states));
        ASSERT_TRUE(are_same(got_lasts, lasts));
      }
    });
  });
}

struct QuoteParity {
  SPECWAVE_FN bool operator()(bool& quoted, char letter) const { return quoted = quoted != (letter == '"'); }
  static std::array<bool, 2> candidates() { return {false, true}; }
};

TYPED_TEST_P(Parts, CandidatesMakeEveryGuessHit) {
  Draw draw(1);
  const std::vector<char> text = draw.values(3'000'000, [&] { return draw.one_in(50) ? '"' : 'a'; });
  const auto expected = plain_loop(QuoteParity{}, false, text);
  TypeParam::for_each_backend([&](auto& backend) {
    const auto result =
        specwave::solve(backend, QuoteParity{}, false, text, {.block_rows = 1024, .always_speculate = true});
    EXPECT_TRUE(matches(result.outputs, result.end, expected));
    EXPECT_EQ(result.report.hit_rate(), 1) << result.report;
  });
}

/// The documented loop of `with_tolerance`, for a row of floats and no guess.
template <class Step, class State>
class Tolerant {
 public:
  Tolerant(const Step& step, const State& start, const specwave::Tolerance& tolerance)
      : step_(step), start_(start), state_(start), guessed_(start), tolerance_(tolerance) {}

  template <class Input>
  State advance(const Input& input, double& largest_gap) {
    const State output = step_(state_, input);
    step_(guessed_, input);
    if (++rows_ % tolerance_.rows != 0) return output;
    double largest = 0;
    bool is_near = true;
    for (std::size_t j = 0; j < state_.size(); ++j) {
      const double gap = std::abs(double{state_[j]} - double{guessed_[j]});
      is_near = is_near && gap <= tolerance_.absolute + tolerance_.relative * std::abs(double{state_[j]});
      largest = std::max(largest, gap);
    }
    if (is_near) {
      state_ = guessed_;
      largest_gap = std::max(largest_gap, largest);
    }
    guessed_ = start_;
    return output;
  }

  const State& state() const { return state_; }

 private:
  Step step_;
  State start_;
  State state_;
  State guessed_;
  specwave::Tolerance tolerance_;
  Index rows_ = 0;
};

/// Forgets at a rate that `keep` sets. As a fold it runs by warps on the GPU.
struct Averaging {
  float keep;

  SPECWAVE_FN static float start(int column, float x, float earlier) {
    return x - earlier * static_cast<float>(column) / 8;
  }
  SPECWAVE_FN float above(float sum, int /*column*/, int /*j*/, float cell) const { return sum + keep * cell / 3; }
  SPECWAVE_FN static float finish(float sum, int /*column*/) { return sum; }
};

TYPED_TEST_P(Parts, AGridWithAToleranceFollowsItsDefinition) {
  using State = specwave::Row<float, 3>;
  int accepted = 0;
  this->for_seeds(50, [&](Draw& draw) {
    const Feeds feeds(draw, 20'000, true);
    const auto grid = specwave::columns<float>(specwave::repeat<3>(Averaging{draw.one_of({0.5F, 0.9F, 0.95F, 1.F})}));
    const specwave::Tolerance tolerance{draw.one_of({0.F, 1e-4F, 1e-2F}), draw.one_of({0.F, 1e-3F}),
                                        64 << draw.below(3)};
    const auto starts =
        draw.values(static_cast<Index>(feeds.series()), [&] { return State{draw.uniform(0, 1), 2, 3}; });
    TypeParam::for_each_place([&, seed = draw.below(1000)](auto& backend, auto place) {
      Draw data(seed);
      const auto placed_starts = place.put(starts);
      auto solve =
          solver_of(feeds, backend, specwave::with_tolerance(grid, tolerance), specwave::per_series(placed_starts));
      std::vector<Tolerant<decltype(grid), State>> loops;
      for (const State& start : starts) loops.emplace_back(grid, start, tolerance);
      std::vector<float> earlier(feeds.series());
      for (const Feed& feed : feeds.calls) {
        const std::vector<float> x = data.floats(static_cast<Index>(feed.rows()));
        std::vector<State> rows(x.size());
        double largest_gap = 0;
        feed.for_each_row([&](std::size_t s, std::size_t row, std::size_t /*within*/) {
          rows[row] = loops[s].advance(std::tuple{x[row], std::exchange(earlier[s], x[row])}, largest_gap);
        });
        std::vector<State> ends;
        for (const auto& loop : loops) ends.push_back(loop.state());
        accepted += largest_gap > 0 ? 1 : 0;

        const auto placed_x = place.put(x);
        auto got_rows = place.put(std::vector<State>(x.size()));
        auto got_ends = place.put(std::vector<State>(ends.size()));
        const auto run = solve(feed, specwave::batch(specwave::zip(placed_x, specwave::lag(placed_x)), feed.offsets),
                               specwave::with_ends(got_rows, got_ends));
        SCOPED_TRACE(testing::Message() << describe(feeds.options) << '\n' << run.report);
        ASSERT_TRUE(are_same(place.get(got_rows), rows));
        ASSERT_TRUE(are_same(place.get(got_ends), ends));
        ASSERT_EQ(run.report.largest_gap, largest_gap);
      }
    });
  });
  EXPECT_GT(accepted, 0);
}

TYPED_TEST_P(Parts, BatchesOfEveryShapeWithDefaultOptions) {
  Draw draw(1);
  for (const auto [series, rows] : {specwave::EqualLengths{100'000, 10}, {700, 1461}, {3, 400'000}, {5, 0}, {0, 5}}) {
    const std::vector<float> x = draw.floats(series * rows);
    for (const float keep : {0.9F, 1.F}) {
      std::vector<float> outputs(x.size());
      std::vector<float> ends(static_cast<std::size_t>(series), 3);
      for (std::size_t row = 0; row < x.size(); ++row)
        outputs[row] = Leaky<float>{keep}(ends[row / static_cast<std::size_t>(rows)], x[row]);
      TypeParam::for_each_backend([&, lengths = specwave::EqualLengths{series, rows}](auto& backend) {
        const auto result = specwave::solve(backend, Leaky<float>{keep}, 3, specwave::batch(x, lengths));
        EXPECT_TRUE(are_same({result.outputs.begin(), result.outputs.end()}, outputs)) << result.report;
        EXPECT_TRUE(are_same({result.end.begin(), result.end.end()}, ends)) << result.report;
      });
    }
  }
}

struct LeakyByNumber {
  SPECWAVE_FN float operator()(float& level, float x, float keep, Index number) const {
    return level = keep * level + x + static_cast<float>(number % 2);
  }
};

TYPED_TEST_P(Parts, ShortEqualSeriesHaveTheirOwnStartsAndParameters) {
  this->for_seeds(12, [](Draw& draw) {
    const specwave::EqualLengths lengths{500 + draw.below(4000), 1 + draw.length(70)};
    const std::vector<float> x = draw.floats(lengths.series * lengths.rows);
    const std::vector<float> keeps = draw.floats(lengths.series);
    const std::vector<float> starts = draw.floats(lengths.series);
    const specwave::Options options = draw.one_in(2) ? draw.options(std::ssize(x)) : specwave::Options{};
    std::vector<float> outputs(x.size());
    std::vector<float> ends = starts;
    for (std::size_t row = 0; row < x.size(); ++row) {
      const std::size_t series = row / static_cast<std::size_t>(lengths.rows);
      outputs[row] = LeakyByNumber{}(ends[series], x[row], keeps[series], static_cast<Index>(row) % lengths.rows);
    }
    TypeParam::for_each_backend([&](auto& backend) {
      const auto input = specwave::batch(specwave::zip(x, specwave::per_series(keeps), specwave::row_number), lengths);
      const auto result = specwave::solve(backend, LeakyByNumber{}, specwave::per_series(starts), input, options);
      EXPECT_TRUE(are_same({result.outputs.begin(), result.outputs.end()}, outputs)) << result.report;
      EXPECT_TRUE(are_same({result.end.begin(), result.end.end()}, ends)) << result.report;
    });
  });
}

TYPED_TEST_P(Parts, ShortUnequalSeriesRestartAtTheRightRows) {
  this->for_seeds(40, [](Draw& draw) {
    const auto longest = static_cast<int>(draw.one_of({1, 3, 20, 150, 3000}));
    const Index rows = draw.length(200'000);
    std::vector<Index> offsets{0};
    while (offsets.back() < rows) {
      offsets.insert(offsets.end(), draw.one_in(200) ? static_cast<std::size_t>(draw.length(500)) + 1 : 1,
                     std::min(offsets.back() + draw.below(longest + 1), rows));
    }
    const std::vector<float> x = draw.floats(rows);
    const std::vector<float> starts = draw.floats(std::ssize(offsets) - 1);
    const Leaky<float> step{draw.one_of({0.5F, 1.F})};
    const specwave::Options options = draw.one_in(2) ? draw.options(rows) : specwave::Options{};
    const auto check = [&](bool backward, const auto& input) {
      std::vector<float> from_own(x.size());
      std::vector<float> from_three(x.size());
      std::vector<float> ends = starts;
      for (std::size_t series = 0; series < starts.size(); ++series) {
        float level = 3;
        for (Index i = offsets[series]; i < offsets[series + 1]; ++i) {
          const auto row = static_cast<std::size_t>(backward ? offsets[series] + offsets[series + 1] - 1 - i : i);
          from_own[row] = step(ends[series], x[row]);
          from_three[row] = step(level, x[row]);
        }
      }
      TypeParam::for_each_backend([&](auto& backend) {
        std::vector<float> outputs(x.size());
        std::vector<float> got_ends(starts.size());
        specwave::solve_into(backend, step, 3, input, outputs, options);
        EXPECT_TRUE(are_same(outputs, from_three)) << describe(options);
        specwave::solve_into(backend, step, specwave::per_series(starts), input, specwave::with_ends(outputs, got_ends),
                             options);
        EXPECT_TRUE(are_same(outputs, from_own)) << describe(options);
        EXPECT_TRUE(are_same(got_ends, ends)) << describe(options);
      });
    };
    check(false, specwave::batch(x, offsets));
    check(true, specwave::backward(specwave::batch(x, offsets)));
  });
}

REGISTER_TYPED_TEST_SUITE_P(Parts, EverySourceAndSinkInABatch, ZipsAndLagsInOneSeries,
                            FloatTotalsFillEveryLevelOfTheTree, CandidatesAreExactEvenIfSomeAreMissing,
                            CandidatesMakeEveryGuessHit, AGridWithAToleranceFollowsItsDefinition,
                            BatchesOfEveryShapeWithDefaultOptions, ShortEqualSeriesHaveTheirOwnStartsAndParameters,
                            ShortUnequalSeriesRestartAtTheRightRows);

}  // namespace test
