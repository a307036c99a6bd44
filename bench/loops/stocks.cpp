// Sums with a floor, a ceiling or a reset.
#include "loops.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace loops {
namespace {

using specwave::solve_into;
using specwave::zip;

void add_groups(Table& table, const Floats& demand) {
  const SumWithReset step{20};
  table.add(
      "sum with reset, numbering the groups", std::ssize(demand), std::tuple{demand, std::vector<int>(demand.size())},
      [=](const auto& x, auto& groups) {
        float sum = 0;
        int group = 0;
        for (std::size_t i = 0; i < x.size(); ++i) groups[i] = group += step(sum, x[i]);
      },
      [=](auto& backend, const auto& options, const auto& x, auto& groups) {
        solve_into(backend, step, 0.F, x, specwave::running_sum(groups), options);
      });
}

void add_battery(Table& table, const std::string& name, const Battery& step, const Floats& supply,
                 const Floats& demand) {
  table.add<1>(
      name, std::ssize(supply), std::tuple{supply, demand, Floats(supply.size()), std::vector<double>(1)},
      [=](const auto& in, const auto& out, auto& charges, auto& throughput) {
        float charge = 0;
        double total = 0;
        for (std::size_t i = 0; i < in.size(); ++i) {
          const auto [now, moved] = step(charge, in[i], out[i]);
          charges[i] = now;
          total += moved;
        }
        throughput[0] = total;
      },
      [=](auto& backend, const auto& options, const auto& in, const auto& out, auto& charges, auto& throughput) {
        solve_into(backend, step, 0.F, zip(in, out), zip(charges, specwave::sum(throughput)), options);
      });
}

/// Each value 60 times.
Floats by_the_minute(const Floats& hourly) {
  Floats values(hourly.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = hourly[i / 60];
  return values;
}

void add_minimum_gap(Table& table, const std::string& name, const Floats& gaps) {
  std::vector<std::int64_t> times;
  for (const float gap : gaps) times.push_back((times.empty() ? 0 : times.back()) + static_cast<std::int64_t>(gap));
  const MinimumGap step{7000};
  table.add(
      name, std::ssize(times), std::tuple{times, std::vector<std::int64_t>()},
      [=](const auto& all, auto& kept) {
        kept.clear();
        std::int64_t last = 0;
        for (const std::int64_t time : all) {
          if (step(last, time).is_present) kept.push_back(time);
        }
      },
      [=](auto& backend, const auto& options, const auto& all, auto& kept) {
        solve_into(backend, step, 0, all, specwave::select(kept), options);
      });
}

}  // namespace

void add_stocks(Table& table, const Series& series) {
  const Index rows = table.rows();
  add_plain(table, "clamped sum", ClampedSum{}, 0.F, Series::uniform(rows, -1, 1));

  const Index year = 8760;
  const Floats yearly_demand = series.demand(rows / year * year, 1);
  add_zipped(table, "floored sum per customer, in deficit", FlooredSum{}, series.supply(rows / year * year, 0.9F),
             yearly_demand, year);
  add_zipped(table, "floored sum per customer, in surplus", FlooredSum{}, series.supply(rows / year * year, 1.5F),
             yearly_demand, year);

  const Floats supply = series.supply(rows, 1);
  const Floats demand = series.demand(rows, 1);
  add_groups(table, demand);
  add_battery(table, "battery with throughput, hourly", Battery{1}, supply, demand);
  add_battery(table, "battery with throughput, by the minute", Battery{1.F / 60}, by_the_minute(supply),
              by_the_minute(demand));

  const Floats gaps = Series::exponential(rows, 1, 2);
  add_zipped(table, "queue at load 0.8", Queue{}, Series::exponential(rows, 0.8F), gaps, rows);
  add_zipped(table, "queue at load 0.99", Queue{}, Series::exponential(rows, 0.99F), gaps, rows);
  add_zipped(table, "queue at load 1.02", Queue{}, Series::exponential(rows, 1.02F), gaps, rows);

  add_minimum_gap(table, "minimum gap, random times", Series::exponential(rows, 1000));
  add_minimum_gap(table, "minimum gap, regular ticks", Floats(static_cast<std::size_t>(rows), 1000));
}

}  // namespace loops
