// Where each back end starts to pay, and one solve round by round.
#include "../workloads.hpp"
#include "study.hpp"

#include <iomanip>
#include <iostream>
#include <string>

namespace bench {
namespace {

template <class Step, class State>
void time_by_size(Study& study, const std::string& name, const Step& step, const State& start, std::size_t most_rows) {
  std::cout << "== " << name << " by size, default options: microseconds ==\n" << std::fixed << std::setprecision(1);
  for (std::size_t rows = 256; rows <= study.rows(most_rows); rows *= 4) {
    Places places(step, start, uniform_input(rows));
    const auto record = [&](const std::string& place, const std::function<void()>& work) {
      const double seconds = study.seconds(work);
      study.results().sizes.push_back({name, place, static_cast<Index>(rows), seconds});
      std::cout << "  " << place << std::setw(10) << seconds * 1e6;
    };
    std::cout << std::setw(9) << rows;
    record("loop", [&] { places.plain_loop(); });
    for (const auto& place : places.all(true)) {
      record(place.name, [&] { place.solve({}); });
      if (!place.is_exact()) study.results().faults.push_back(name + " on " + place.name + ": wrong outputs");
    }
    std::cout << '\n';
  }
  std::cout << '\n';
}

/// The count by hand knows each block's part in each round, and `validate` shows that the engine did the same.
void trace_one_solve(Study& study) {
  const Queue step{0.95F};
  const specwave::Options options{.block_rows = 256, .warm_up_rows = 0};
  Places places(step, 0.F, uniform_input(48 * 256));
  const auto reports = study.validate("trace", step, 0.F, places.input(), places.all(false), options);
  study.results().trace = {256,
                           test::count_by_hand(step, 0.F, places.input(), options, reports[0].checkpoint_rows).rounds};
}

}  // namespace

void time_sizes(Study& study) {
  if (!study.includes("sizes")) return;
  trace_one_solve(study);
  if (study.mode() == Mode::validate) return;
  time_by_size(study, "leaky 0.9", Leaky{}, 0.F, 1 << 26);
  time_by_size(study, "dense", dense(), GridRow{}, 1 << 18);
}

}  // namespace bench
