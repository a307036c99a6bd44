// Holds the engine's rates against loops whose rates are known.
#include "../workloads.hpp"
#include "study.hpp"

#include <specwave/problems/letter_search.hpp>

#include <cmath>
#include <string>

namespace bench {
namespace {

/// Calls `check(where, report)` for each back end, after validating the solve like any other.
template <class Step, class State, class Input, class CheckReport>
void for_each_report(Study& study, const std::string& name, const Step& step, const State& start,
                     const std::vector<Input>& input, const specwave::Options& options, const CheckReport& check) {
  Places places(step, start, input);
  const auto all = places.all(false);
  const std::vector<specwave::Report> reports = study.validate(name, step, start, input, all, options);
  for (std::size_t i = 0; i < all.size(); ++i) check(name + " on " + all[i].name, reports[i]);
}

/// Measurements are means of many samples, and may stray by five standard errors.
Check near(const std::string& what, double measured, double mean, double deviation, Index samples) {
  const double margin = 5 * deviation / std::sqrt(static_cast<double>(samples));
  return {what, measured, mean - margin, mean + margin};
}

/// Two runs of a counter agree from its first reset on, and never before. A reset has probability p in each row.
void check_resetting_counter(Study& study, double p) {
  const ResettingCounter step{static_cast<float>(p)};
  const std::uint32_t start = 1U << 31;  // as a guess, it never equals a true count
  const auto block_rows = static_cast<Index>(20 / p);
  const std::vector<float> input = uniform_input(static_cast<std::size_t>(block_rows) * 800);
  const std::string name = "counter with 1/p = " + std::to_string(std::lround(1 / p));
  std::vector<Check>& checks = study.results().checks;

  for (const double resets : {0.25, 1.0, 3.0}) {
    const auto warm_up = static_cast<Index>(resets / p);
    const double hit_rate = 1 - std::pow(1 - p, warm_up);
    for_each_report(
        study, name, step, start, input, {block_rows, warm_up}, [&](const std::string& where, const auto& report) {
          checks.push_back(near(where + ", hit rate after " + std::to_string(warm_up) + " rows", report.hit_rate(),
                                hit_rate, std::sqrt(hit_rate * (1 - hit_rate)), report.speculated_blocks()));
        });
  }

  // A repair takes 1/p rows on average, and shows it at the next checkpoint.
  for_each_report(study, name, step, start, input, {block_rows, 0}, [&](const std::string& where, const auto& report) {
    double mean = 0;
    for (Index row = 0, last = 0; row < block_rows;) {
      row += report.checkpoint_rows;
      if (!test::is_checkpoint(row, report.checkpoint_rows)) continue;
      mean += static_cast<double>(row) * (std::pow(1 - p, last) - std::pow(1 - p, row));
      last = row;
    }
    checks.push_back(near(where + ", mean repair", report.mean_rows_until_met(), mean, 1.25 / p, report.repairs_met));
  });
}

/// A cell is at most m, so the best match that ends in it is at most 2m letters long.
void check_search(Study& study) {
  constexpr std::size_t letters = 32;
  const std::vector<char32_t> pattern = random_letters(letters, 3);
  const auto grid = specwave::problems::letter_search<letters, char32_t>({pattern.data(), pattern.size()});
  const std::vector<char32_t> text = random_letters(200'000, 4);
  const auto check_hit_rate = [&](Index warm_up, double least, double most) {
    for_each_report(study, "search for 32 letters", grid, specwave::problems::letter_search_start<letters>(), text,
                    {100, warm_up}, [&](const std::string& where, const auto& report) {
                      study.results().checks.push_back({where + ", hit rate after " + std::to_string(warm_up) + " rows",
                                                        report.hit_rate(), least, most});
                    });
  };
  check_hit_rate(2 * letters, 1, 1);
  check_hit_rate(letters / 4, 0, 0.01);  // the certainty is the warm-up's doing
}

/// Chaos: runs drift apart, so every round proves exactly one block.
void check_logistic_map(Study& study) {
  for_each_report(study, "logistic map", Logistic{}, 0.3, uniform_input(50'000), {1000, 500},
                  [&](const std::string& where, const auto& report) {
                    study.results().checks.push_back({where + ", hit rate", report.hit_rate(), 0, 0});
                    study.results().checks.push_back({where + ", rounds", static_cast<double>(report.rounds), 50, 50});
                  });
}

}  // namespace

void check_theory(Study& study) {
  if (!study.includes("theory")) return;
  check_resetting_counter(study, 1.0 / 64);
  check_resetting_counter(study, 1.0 / 512);
  check_search(study);
  check_logistic_map(study);
}

}  // namespace bench
