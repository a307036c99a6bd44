// The report counts what really ran.
#pragma once

#include "support/count.hpp"
#include "support/steps.hpp"
#include "support/suite.hpp"

#include <specwave/specwave.hpp>

#include <cstring>
#include <tuple>

namespace test {

template <class On>
using Reports = Suite<On>;
TYPED_TEST_SUITE_P(Reports);

inline auto counted(const specwave::Counts& c) {
  return std::tuple(c.rows, c.windows, c.blocks, c.hits, c.rounds, c.rows_executed, c.rows_serial, c.rows_warming_up,
                    c.rows_in_trials, c.repairs, c.repairs_met, c.rows_until_met, c.max_rows_until_met);
}

TYPED_TEST_P(Reports, AgreeWithACountByHand) {
  this->for_seeds(100, [&](Draw& draw) {
    const Automaton automaton = Automaton::draw(draw);
    const auto text = Automaton::draw_text(draw, 100 + draw.rows(8000));
    const auto block_rows = text.size() / static_cast<std::size_t>(2 + draw.below(70));
    const auto warm_up_rows = static_cast<std::size_t>(draw.length(300));
    TypeParam::for_each_backend([&](auto& backend) {
      const specwave::Options options{block_rows, warm_up_rows, true};
      const specwave::Report report = specwave::solve(backend, automaton, 1, text, options).report;
      const specwave::Counts expected = count_by_hand(automaton, std::uint8_t{1}, text, block_rows, warm_up_rows,
                                                      static_cast<std::size_t>(report.checkpoint_rows));
      EXPECT_EQ(counted(report), counted(expected));
      EXPECT_EQ(report.block_rows, options.block_rows);
    });
  });
}

TYPED_TEST_P(Reports, ShowWhatAGuessBuys) {
  const std::vector<float> steady(4096, 1);  // the level settles at 2
  const specwave::Options options{.block_rows = 256, .warm_up_rows = 0, .always_speculate = true};
  TypeParam::for_each_backend([&](auto& backend) {
    const Leaky<float> step{0.5F};
    EXPECT_EQ(specwave::solve(backend, step, 0.F, steady, options).report.hit_rate(), 0);
    EXPECT_EQ(specwave::solve(backend, specwave::with_guess(step, 2), 0.F, steady, options).report.hit_rate(), 1);
  });
}

/// Forgets at once, but leaves a trace of its past in the padding.
struct DirtyPadding {
  struct State {
    char flag;
    float level;
  };

  SPECWAVE_FN float operator()(State& state, float x) const {
    ++reinterpret_cast<unsigned char*>(&state)[1];
    state.flag = 1;
    return state.level = x;
  }
};

TYPED_TEST_P(Reports, PaddingCausesNoMiss) {
  Draw draw(1);
  const std::vector<float> input = draw.floats(5000);
  TypeParam::for_each_backend([&](auto& backend) {
    const specwave::Options options{.block_rows = 2000, .warm_up_rows = 1, .always_speculate = true};
    EXPECT_EQ(specwave::solve(backend, DirtyPadding{}, DirtyPadding::State{}, input, options).report.hit_rate(), 1);
  });
}

REGISTER_TYPED_TEST_SUITE_P(Reports, AgreeWithACountByHand, ShowWhatAGuessBuys, PaddingCausesNoMiss);

}  // namespace test
