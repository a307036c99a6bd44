// Measures and validates the speculation rates of any step.
#pragma once

#include "../../tests/support/count.hpp"
#include "../places.hpp"
#include "../timing.hpp"
#include "rates.hpp"

#include <specwave/specwave.hpp>

#include <iostream>
#include <map>
#include <string>
#include <vector>

namespace bench {

enum class Mode {
  validate,  ///< short inputs, and nothing is timed
  quick,
  full
};

class Study {
 public:
  /// Only workloads whose name holds `filter` run.
  Study(Mode mode, std::string filter) : mode_(mode), filter_(std::move(filter)) {}

  Mode mode() const { return mode_; }
  Results& results() { return results_; }
  bool includes(const std::string& name) const { return name.find(filter_) != std::string::npos; }

  /// The rows to give a workload that has `full` in the full mode.
  std::size_t rows(std::size_t full) const {
    return full / (mode_ == Mode::full ? 1 : (mode_ == Mode::quick ? 4 : 32));
  }

  /// Runs the loop on each back end with default options, and over block lengths and warm-ups, and prints its table.
  template <class Step, class State, class Input>
  void add(const std::string& name, const Step& step, const State& start, const std::vector<Input>& input) {
    if (!includes(name)) return;
    Workload workload{name, specwave::probe(step, start, input), {}};
    Places places(step, start, input);
    const double loop_time = seconds([&] { places.plain_loop(); });
    const auto all = places.all(false);
    const auto speed_up = [&](const auto& place, const specwave::Options& options) {
      return mode_ == Mode::validate ? 0 : loop_time / seconds([&] { place.solve(options); });
    };

    for (const auto& place : all) {
      const double ratio = speed_up(place, {});
      workload.rates.push_back({place.name, true, place.solve({}), ratio});
      if (!place.is_exact()) results_.faults.push_back(name + " on " + place.name + ": wrong outputs");
    }
    for (const specwave::Options& options : schedules(workload.probe)) {
      const std::vector<specwave::Report> reports = validate(name, step, start, input, all, options);
      for (std::size_t i = 0; i < all.size(); ++i)
        workload.rates.push_back({all[i].name, false, reports[i], speed_up(all[i], options)});
    }
    std::ranges::stable_sort(workload.rates, {}, &Rate::backend);
    print_table(std::cout, workload);
    results_.workloads.push_back(std::move(workload));
  }

  /// Solves in each place with the schedule fixed, and records a fault unless the outputs are the plain loop's and the
  /// report is the count by hand. Returns the reports.
  template <class Step, class State, class Input, class Place>
  std::vector<specwave::Report> validate(const std::string& name, const Step& step, const State& start,
                                         const std::vector<Input>& input, const std::vector<Place>& places,
                                         specwave::Options options) {
    options.always_speculate = true;
    std::vector<specwave::Report> reports;
    std::map<Index, specwave::Counts> by_hand;  // for each spacing of checkpoints
    for (const Place& place : places) {
      const specwave::Report& report = reports.emplace_back(place.solve(options));
      if (!by_hand.contains(report.checkpoint_rows)) {
        by_hand[report.checkpoint_rows] =
            test::count_by_hand(step, start, input, options, report.checkpoint_rows).counts;
      }
      const bool counts_agree = test::counted(report) == test::counted(by_hand[report.checkpoint_rows]);
      ++results_.counted_solves;
      if (place.is_exact() && counts_agree) continue;
      results_.faults.push_back(name + " on " + place.name + ", blocks of " + std::to_string(report.block_rows) +
                                ", warm-up " + std::to_string(report.warm_up_rows) +
                                (counts_agree ? ": wrong outputs" : ": the report differs from the count by hand"));
    }
    return reports;
  }

  double seconds(const std::function<void()>& work) const {
    return mode_ == Mode::validate ? 0 : median_seconds(work, mode_ == Mode::full ? 0.1 : 0.02);
  }

 private:
  /// Rounds run to the end, so blocks are never so short that it would take more than 64 of them.
  static std::vector<specwave::Options> schedules(const specwave::Probe& probe) {
    const Index memory = probe.forgetting(1).value_or(probe.rows);
    std::vector<specwave::Options> all;
    for (Index block_rows = 16; block_rows <= probe.rows / 8; block_rows *= 4) {
      for (const Index warm_up_rows : {0, 64, 512}) {
        if (64 * block_rows >= memory && warm_up_rows <= 8 * block_rows) all.push_back({block_rows, warm_up_rows});
      }
    }
    return all;
  }

  Mode mode_;
  std::string filter_;
  Results results_;
};

void add_workloads(Study& study);
void check_theory(Study& study);
void time_sizes(Study& study);

}  // namespace bench
