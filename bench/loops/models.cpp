// Loops that call exp, log or tanh. They are slow, and get fewer rows.
#include "loops.hpp"

#include <array>
#include <vector>

namespace loops {
namespace {

using specwave::solve_into;

void add_catchments(Table& table, const Series& series, Index rows) {
  const Index days = std::min<Index>(12'418, rows / 4);
  std::vector<Catchment::Capacities> sets;
  for (const float draw : Series::uniform(rows / days, 0, 1)) sets.push_back({100 + 1100 * draw, 300 - 280 * draw});
  const Catchment::Stores start{50, 10};
  const Index count = std::ssize(sets);
  table.add(
      "soil and routing stores, per parameter set", count * days,
      std::tuple{series.rain(days), series.evaporation(days), sets, Floats(static_cast<std::size_t>(count * days))},
      [=](const auto& rain, const auto& evaporation, const auto& capacities, auto& flows) {
        float* flow = flows.data();
        for (const auto& capacity : capacities) {
          auto stores = start;
          for (std::size_t day = 0; day < rain.size(); ++day)
            *flow++ = Catchment{}(stores, rain[day], evaporation[day], capacity);
        }
      },
      [=](auto& backend, const auto& options, const auto& rain, const auto& evaporation, const auto& capacities,
          auto& flows) {
        const auto input =
            specwave::zip(specwave::shared(rain), specwave::shared(evaporation), specwave::per_series(capacities));
        solve_into(backend, Catchment{}, start, specwave::batch(input, {count, days}), flows, options);
      });
}

void add_garch(Table& table, const Floats& returns) {
  table.add<1>(
      "GARCH log-likelihood", std::ssize(returns), std::tuple{returns, std::vector<double>(1)},
      [](const auto& r, auto& likelihood) {
        float variance = 1;
        double total = 0;
        for (const float value : r) total += Garch{}(variance, value);
        likelihood[0] = total;
      },
      [](auto& backend, const auto& options, const auto& r, auto& likelihood) {
        solve_into(backend, Garch{}, 1.F, r, specwave::sum(likelihood), options);
      });
}

void add_echo_state(Table& table, const Floats& demand) {
  constexpr int count = EchoUnit::units;
  const Floats weights = Series::normal(count * (count + 1), 0, 0.9F / 4);
  std::array<EchoUnit, count> units{};
  const float* weight = weights.data();
  for (EchoUnit& unit : units) {
    unit.input_weight = *weight++;
    for (float& own : unit.weights) own = *weight++;
  }
  const auto network = specwave::columns<float>(units);
  using State = specwave::Row<float, count>;
  add_plain<State>(table, "echo-state network", network, State{}, demand);
  table.add<1>(
      "echo-state network, within 1e-6", std::ssize(demand), std::tuple{demand, std::vector<State>(demand.size())},
      [=](const auto& x, auto& states) {
        State state{};
        for (std::size_t i = 0; i < x.size(); ++i) states[i] = network(state, x[i]);
      },
      [=](auto& backend, const auto& options, const auto& x, auto& states) {
        solve_into(backend, specwave::with_tolerance(network, {.absolute = 1e-6}), State{}, x, states, options);
      });
}

}  // namespace

void add_models(Table& table, const Series& series) {
  const Index rows = table.rows() / 4;
  add_catchments(table, series, rows);
  const Floats returns = Series::normal(rows, 0, 1);
  add_garch(table, returns);
  add_plain(table, "EGARCH", Egarch{}, 1.F, returns);
  add_echo_state(table, series.demand(rows / 16, 1));
}

}  // namespace loops
