// Loops that run backward, and one that reads nothing.
#include "loops.hpp"

#include <cstdint>
#include <vector>

namespace loops {
namespace {

using specwave::backward;
using specwave::solve_into;
using specwave::zip;

void add_tridiagonal(Table& table, const std::string& name, const Eliminate& eliminate, const Floats& sides) {
  table.add(
      name, std::ssize(sides), std::tuple{sides, sides, sides, sides},
      [=](const auto& d, auto& upper, auto& right, auto& x) {
        Eliminate::Row row{};
        for (std::size_t i = 0; i < d.size(); ++i) std::tie(upper[i], right[i]) = eliminate(row, d[i]);
        float later = 0;
        for (std::size_t i = d.size(); i-- > 0;) x[i] = Substitute{}(later, upper[i], right[i]);
      },
      [=](auto& backend, const auto& options, const auto& d, auto& upper, auto& right, auto& x) {
        solve_into(backend, eliminate, Eliminate::Row{}, d, zip(upper, right), options);
        solve_into(backend, Substitute{}, 0.F, backward(zip(upper, right)), x, options);
      });
}

void add_returns(Table& table, Index rows) {
  const Index each = 2048;
  const Floats rewards = Series::normal(rows / each * each, 0, 1);
  std::vector<std::uint8_t> dones;
  for (const float draw : Series::uniform(std::ssize(rewards), 0, 1, 2)) dones.push_back(draw < 0.001F ? 1 : 0);
  table.add(
      "discounted return, 2,048 steps each", std::ssize(rewards), std::tuple{rewards, dones, rewards},
      [=](const auto& reward, const auto& done, auto& returns) {
        for (std::size_t first = 0; first < reward.size(); first += each) {
          float later = 0;
          for (std::size_t i = first + each; i-- > first;) returns[i] = DiscountedReturn{}(later, reward[i], done[i]);
        }
      },
      [=](auto& backend, const auto& options, const auto& reward, const auto& done, auto& returns) {
        solve_into(backend, DiscountedReturn{}, 0.F, backward(specwave::batch(zip(reward, done), {rows / each, each})),
                   returns, options);
      });
}

}  // namespace

void add_sweeps(Table& table, const Series& series) {
  const Index rows = table.rows();
  const Floats temperature = series.temperature(rows);
  add_tridiagonal(table, "tridiagonal solve, diagonal 4", Eliminate{4}, temperature);
  add_tridiagonal(table, "tridiagonal solve, diagonal 2", Eliminate{2}, temperature);
  add_returns(table, rows);
  table.add(
      "logistic map", rows, std::tuple{std::vector<double>(static_cast<std::size_t>(rows))},
      [](auto& values) {
        double x = 0.3;
        for (double& value : values) value = LogisticMap{}(x);
      },
      [=](auto& backend, const auto& options, auto& values) {
        solve_into(backend, LogisticMap{}, 0.3, specwave::rows(rows), values, options);
      });
}

}  // namespace loops
