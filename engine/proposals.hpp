// Works out, before a chunk runs, the states that its seams propose. See kernels/seams.hpp.
#pragma once

#include <specwave/engine/options.hpp>
#include <specwave/engine/report.hpp>
#include <specwave/engine/rules.hpp>
#include <specwave/engine/segments.hpp>
#include <specwave/engine/stage.hpp>
#include <specwave/engine/tree.hpp>
#include <specwave/engine/tuning.hpp>
#include <specwave/kernels/cuda/device.hpp>
#include <specwave/kernels/seams.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace specwave::detail {

/// One seam rule through a whole call. Each has
///   seams()                                         that propose nothing yet
///   scratch_bytes(state_bytes)                      that it needs for 64 rows
///   propose(loop, starts, stage, processor, ...)    before a chunk runs, and finish(processor, report) after it
template <class State, class SeamRule>
class Proposer {
  static_assert(std::is_same_v<SeamRule, NoSeams>, "specwave: a step's candidates() returns a std::array of states");

 public:
  explicit Proposer(NoSeams /*rule*/) {}
  static NoSeams seams() { return {}; }
  static Index scratch_bytes(Index /*state_bytes*/) { return 0; }
  static void propose(auto&... /*unused*/) {}
  static void finish(auto&... /*unused*/) {}
};

/// Runs a loop that only prepares another, and then `next()`. Its rows count as trials.
template <class Loop>
void run_beforehand(auto& processor, const Loop& loop, const Options& options, Report& report, const auto& next) {
  if (loop.rows() == 0) return next();
  Report own;
  processor.run_before(loop, options, own, next);
  report.add_trial(own.rows_executed);
  report.transfer_time += own.transfer_time;
}

struct ReadGap {
  const double* gaps;

  SPECWAVE_FN double operator()(Index slot) const { return gaps[slot]; }
};

template <class State>
class Proposer<State, Tolerance> {
 public:
  explicit Proposer(const Tolerance& tolerance)
      : seams_{{std::countr_zero(static_cast<std::uint64_t>(tolerance.rows))},
               {},
               nullptr,
               tolerance.absolute,
               tolerance.relative} {}

  AdoptIfNear<State> seams() const { return seams_; }
  static Index scratch_bytes(Index state_bytes) { return state_bytes + Index{sizeof(double)}; }

  /// The runs from the guess are part of the loop's definition, so what they throw comes through.
  template <class Loop>
  void propose(Loop& loop, const Extent& starts, Stage& stage, auto& processor, const Options& options,
               Report& report) {
    slots_ = seams_.grouping.slots(stage.batch());
    loop.seams.proposals = States<State>(stage.scratch(slots_, starts.value_bytes));
    loop.seams.gaps = gaps_ = stage.scratch<double>(slots_);
    processor.clear(gaps_, slots_);
    const detail::Loop<decltype(loop.step), State, typename Loop::Guess, typename Loop::Source, NoSink,
                       ManySeries<State>, Restart<State>>
        restarting{loop.step,
                   loop.guess,
                   loop.source,
                   {},
                   carried_segments<State>(stage, processor, typeid(Tolerance), starts, {}),
                   {seams_.grouping, loop.seams.proposals}};
    run_beforehand(processor, restarting, options, report, [] {});
  }

  void finish(auto& processor, Report& report) const {
    report.largest_gap = std::max(report.largest_gap.value_or(0), processor.max_of(slots_, ReadGap{gaps_}));
  }

 private:
  AdoptIfNear<State> seams_;
  Index slots_ = 0;
  double* gaps_ = nullptr;
};

/// A group's value says which candidate each candidate has become at its end; kCount stands for none of them.
template <class State, std::size_t kCount>
struct ComposeCandidates {
  using Value = std::array<std::uint8_t, kCount>;
  std::array<State, kCount> candidates;
  const std::array<State, kCount>* records;

  SPECWAVE_FN std::uint8_t number_of(const State& state) const {
    std::uint8_t number = 0;
    while (number < kCount && !same_bits(candidates[number], state)) ++number;
    return number;
  }

  SPECWAVE_FN static Value identity() {
    Value map{};
    for (std::size_t i = 0; i < kCount; ++i) map[i] = static_cast<std::uint8_t>(i);
    return map;
  }

  SPECWAVE_FN static Value combine(Value earlier, const Value& later) {
    for (std::uint8_t& number : earlier) number = number < kCount ? later[number] : number;
    return earlier;
  }

  SPECWAVE_FN Value of_group(Index slot, bool is_open) const {
    Value map = identity();
    for (std::size_t i = 0; i < kCount && !is_open; ++i) map[i] = number_of(records[slot + 1][i]);
    return map;
  }
};

template <class State, std::size_t kCount>
struct ChooseCandidate {
  ComposeCandidates<State, kCount> fold;
  Tree<ComposeCandidates<State, kCount>> tree;
  Grouping grouping;
  ManySeries<State> segments;
  std::uint8_t* choices;

  SPECWAVE_FN void operator()(Index slot) const {
    const Group group = grouping.group_in(segments.batch, slot);
    if (!group.exists) return;
    const std::uint8_t first = fold.number_of(segments.start(group.series));
    choices[slot] = first < kCount ? tree.before(group.series, group.number)[first] : first;
  }
};

template <class State, class Candidate, std::size_t kCount>
class Proposer<State, std::array<Candidate, kCount>> {
  static_assert(Plain<State> && std::is_convertible_v<Candidate, State>,
                "specwave: candidates must convert to the state");
  static_assert(kCount > 0 && kCount <= 64, "specwave: list from 1 to 64 candidates");
  using All = std::array<State, kCount>;
  static constexpr Grouping grouping{tuning::candidate_seam_shift};

 public:
  explicit Proposer(const std::array<Candidate, kCount>& candidates) {
    std::ranges::transform(candidates, all_.begin(),
                           [](const Candidate& candidate) { return static_cast<State>(candidate); });
  }

  AdoptCandidate<State, kCount> seams() const { return {grouping, all_, nullptr}; }
  static Index scratch_bytes(Index state_bytes) {
    return ceil_div<Index>(Index{kCount} * (state_bytes + 2) * 64, grouping.rows());
  }

  /// Candidates change no result, so they are left out where they gain nothing, or where one of them throws.
  template <class Loop>
  void propose(Loop& loop, const Extent& /*starts*/, Stage& stage, auto& processor, const Options& options,
               Report& report) const {
    const Batch& batch = stage.batch();
    if (batch.longest <= grouping.rows()) return;
    const Index slots = grouping.slots(batch);
    const States<All> all(stage.repeat(Extent::of(&all_, 1)));
    const States<All> records(stage.scratch(slots, sizeof(All)));
    const detail::Loop<OnEachState<decltype(loop.step)>, All, NoGuess, typename Loop::Source, NoSink, ManySeries<All>,
                       Restart<All>>
        from_each{{loop.step}, {}, loop.source, {}, {batch, all, all, {}}, {grouping, records}};
    const auto choose = [&] {
      using Fold = ComposeCandidates<State, kCount>;
      const Fold fold{all_, records.column.data};
      Tree<Fold> tree(fold, batch, grouping, {.prefixes = stage.scratch<typename Fold::Value>(slots)});
      tree.build(stage, processor);
      auto* const choices = stage.scratch<std::uint8_t>(slots);
      processor.for_each(slots, tuning::values_per_choice,
                         ChooseCandidate<State, kCount>{fold, tree, grouping, loop.segments, choices});
      loop.seams.choices = choices;
    };
    try {
      if (options.always_speculate || processor.gains_by_running_first(from_each, loop))
        run_beforehand(processor, from_each, options, report, choose);
    } catch (const CudaError&) {
      throw;
    } catch (...) {  // NOLINT(bugprone-empty-catch): the loop then runs without them
    }
  }

  static void finish(auto&... /*unused*/) {}

 private:
  All all_;
};

}  // namespace specwave::detail
