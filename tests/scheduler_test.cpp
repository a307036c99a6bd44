// The scheduler's budget and recovery, on real loops but under modelled costs, so that no clock decides a test.
#include "support/reference.hpp"
#include "support/steps.hpp"

#include <specwave/engine/scheduler.hpp>
#include <specwave/specwave.hpp>

#include <limits>
#include <vector>

namespace test {
namespace {

using namespace specwave::detail;

struct Machine {
  const char* name;
  Capacity capacity;
  double speed_up;  ///< the least that a forgetful loop should reach on a long input
};

void PrintTo(const Machine& machine, std::ostream* out) { *out << machine.name; }

class ModelledExecutor {
 public:
  ModelledExecutor(const cpu::Kernel& kernel, const Capacity& capacity)
      : capacity_(capacity), real_(kernel, resources_, {1, capacity.max_blocks, false}) {}

  const Capacity& capacity() const { return capacity_; }
  static void decide(const auto& decision) { decision(); }
  float cost(const Pass& pass, const Tally& tally) const { return capacity_.cost(pass.window, tally); }

  Tally run(const Pass& pass) {
    const Tally tally = real_.run(pass);
    if (pass.kind == PassKind::serial) {
      total_cost += capacity_.overhead(1) + static_cast<float>(tally.rows);
    } else if (pass.kind == PassKind::by_series) {
      total_cost += capacity_.cost(tally.blocks, tally.rows / tally.blocks);
    } else {
      total_cost += cost(pass, tally);
    }
    return tally;
  }

  double total_cost = 0;

 private:
  Capacity capacity_;
  cpu::Resources resources_;
  cpu::Executor real_;
};

/// Sums its input, but forgets everything at a negative one.
struct ResettingSum {
  float operator()(float& sum, float x) const { return sum = x < 0 ? 0 : sum + x; }
};

class Budget : public testing::TestWithParam<Machine> {
 protected:
  static constexpr Index long_rows = 4'000'000;

  /// The modelled time, as a share of the plain loop's. Like `Cuda`, it passes on what a solve has learnt.
  template <class Step>
  double relative_time(const Step& step, const std::vector<float>& input, const specwave::Options& options = {},
                       Index series = 1) {
    std::vector<float> outputs(input.size());
    const Batch batch{.count = series, .rows = std::ssize(input), .longest = std::ssize(input) / series};
    const float start = 1;
    const States<float> starts(Extent{.first = Extent::of(&start, 1).first, .count = series});
    const Loop<Step, float, decltype(guess_of<float, float>(step)), Source<false, ByRow<float>>,
               Sink<false, Store<float>>, ManySeries<float>>
        loop{
            step, {}, {{ByRow<float>{{input.data()}}}}, {{Store<float>{{outputs.data()}}}}, {batch, starts, starts, {}},
            {}};
    const cpu::LoopKernel kernel(loop, specwave::best_instruction_set());
    ModelledExecutor executor(kernel, GetParam().capacity);
    Prior prior = prior_of(loop);
    prior.forgetting = options.block_rows ? 0 : forgetting_;
    Scheduler scheduler(batch.rows, options, executor.capacity(), prior);
    run_schedule(scheduler, executor);
    if (!options.block_rows) forgetting_ = scheduler.forgetting();

    std::vector<float> expected(input.size());
    float state = start;
    for (std::size_t row = 0; row < input.size(); ++row) {
      if (static_cast<Index>(row) % batch.longest == 0) state = start;
      expected[row] = step(state, input[row]);
    }
    EXPECT_TRUE(same(outputs, expected));
    return executor.total_cost / static_cast<double>(input.size());
  }

  /// Input for ResettingSum that forgets about every 20 rows from `first` to `end`, and elsewhere never.
  static std::vector<float> forgetful_between(Index first, Index end, Index rows = long_rows) {
    Draw draw(1);
    std::vector<float> input = draw.floats(rows);
    for (Index row = first; row < end; ++row) {
      if (draw.one_in(20)) input[static_cast<std::size_t>(row)] = -1;
    }
    return input;
  }

 private:
  Index forgetting_ = 0;
};

TEST_P(Budget, AForgetfulLoopRunsAtTheMachinesSpeed) {
  EXPECT_LT(relative_time(ResettingSum{}, forgetful_between(0, long_rows)), 1 / GetParam().speed_up);
}

TEST_P(Budget, ALoopThatNeverForgetsCostsLittleMore) {
  EXPECT_LT(relative_time(ResettingSum{}, forgetful_between(0, 0)), 1.12);
  EXPECT_LT(relative_time(ResettingSum{}, forgetful_between(0, 0, 50'000)), 1.35);
}

TEST_P(Budget, NoticesWhenTheLoopStopsForgetting) {
  EXPECT_LT(relative_time(ResettingSum{}, forgetful_between(0, long_rows / 2)), 0.5 + 0.5 / GetParam().speed_up + 0.17);
}

TEST_P(Budget, NoticesWhenTheLoopStartsForgetting) {
  EXPECT_LT(relative_time(ResettingSum{}, forgetful_between(long_rows / 4, long_rows)),
            0.25 + 0.75 / GetParam().speed_up + 0.2);
}

TEST_P(Budget, DefaultOptionsComeNearTheBestHandSetBlocks) {
  for (const auto& [memory, slowdown] : {std::pair{long_rows / 2000, 1.25}, {long_rows / 200, 2.0}}) {
    std::vector<float> input(long_rows, 1);
    for (Index row = 0; row < long_rows; row += memory) input[static_cast<std::size_t>(row)] = -1;
    double best = 1;
    for (Index blocks = GetParam().capacity.lanes; blocks > 1 && 4 * blocks >= GetParam().capacity.lanes / 64;
         blocks /= 2) {
      best = std::min(best, relative_time(ResettingSum{}, input, {.block_rows = long_rows / blocks + 1}));
    }
    EXPECT_LT(relative_time(ResettingSum{}, input), 2 * best) << "at first, forgetting in " << memory;
    EXPECT_LT(relative_time(ResettingSum{}, input), slowdown * best) << "forgets in " << memory;
  }
}

TEST_P(Budget, ANanSettlesAtOnce) {
  std::vector<float> input = Draw(1).floats(long_rows);
  input[long_rows / 3] = std::numeric_limits<float>::quiet_NaN();
  EXPECT_LT(relative_time(Leaky<float>{0.5F}, input), 1 / GetParam().speed_up + 0.1);
}

TEST_P(Budget, AGuessThatTurnsToNanIsDropped) {
  EXPECT_LT(relative_time(PoisonedByGuess{}, Draw(1).floats(long_rows)), 1 / GetParam().speed_up + 0.1);
}

/// The sums are small integers, so a wrong run often crosses an out-of-date one.
struct SumModulo {
  float operator()(float& sum, float x) const {
    return sum = x < 0 ? 0 : static_cast<float>(static_cast<int>(sum + 3 * x) % 3);
  }
};

TEST_P(Budget, EveryPathOfTheSchedulerIsExact) {
  for (int seed = 0; seed < cases(40) && !HasFailure(); ++seed) {
    Draw draw(seed);
    std::vector<float> input = draw.floats(1 + draw.rows(400'000));
    // Stretches that forget at very different rates, so that windows fail, merge their blocks and recover.
    for (std::size_t row = 0; row < input.size();) {
      const Index gap = 1 + draw.length(20'000);
      for (Index resets = draw.length(300); resets >= 0 && row < input.size();
           --resets, row += static_cast<std::size_t>(gap))
        input[row] = -1;
    }
    SCOPED_TRACE(seed);
    relative_time(SumModulo{}, input);
    relative_time(ResettingSum{}, input);
  }
}

TEST_P(Budget, ABatchThatNeverForgetsRunsItsSeriesAtOnce) {
  const Capacity& capacity = GetParam().capacity;
  for (const Index series : {8, 1000, 400'000}) {
    const Index blocks = std::min(series, capacity.lanes);
    const double at_once = capacity.cost(blocks, long_rows / blocks) / long_rows;
    EXPECT_LT(relative_time(ResettingSum{}, forgetful_between(0, 0), {}, series), std::min(2.5 * at_once, 1.12))
        << series;
  }
}

TEST_P(Budget, AFewLongSeriesAreSpeculatedWithin) {
  EXPECT_LT(relative_time(ResettingSum{}, forgetful_between(0, long_rows), {}, 2), 1 / GetParam().speed_up);
}

TEST_P(Budget, HandSetBlocksLoseOnlyTheirFirstRounds) {
  const Capacity& capacity = GetParam().capacity;
  const Index block_rows = long_rows / capacity.lanes;
  EXPECT_LT(relative_time(ResettingSum{}, forgetful_between(0, 0), {.block_rows = block_rows}),
            1.12 + 2 * capacity.cost(capacity.lanes, block_rows) / long_rows);
}

INSTANTIATE_TEST_SUITE_P(, Budget,
                         testing::Values(Machine{"OneCore", {16, 3, 3, 200, 1, 16, 64, 16, 200}, 5},
                                         Machine{"TwoScalarCores", {2, 1.05F, 1.05F, 2000, 8, 16, 64, 1, 200}, 1.7},
                                         Machine{"SixteenCores", {256, 8, 3, 4000, 8, 2048, 64, 16, 200}, 25},
                                         Machine{"Gpu", {33'792, 7, 1.25F, 270, 1, 33'792, 64}, 500}),
                         [](const auto& machine) { return machine.param.name; });

}  // namespace
}  // namespace test
