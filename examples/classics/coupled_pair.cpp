// C[i] = f(C[i-1]) and D[i] = g(C[i-1], D[i-1]): a grid of two columns, with no input but a count of rows.
#include "backends.hpp"

#include <cmath>

struct F {
  SPECWAVE_FN double operator()(const auto& at) const { return std::sqrt(at.above(0) + 2); }
};

struct G {
  SPECWAVE_FN double operator()(const auto& at) const { return (at.above(1) + at.above(0) * at.above(0)) / 2; }
};

int main() {
  const auto pair = specwave::columns<double>(F{}, G{});
  const specwave::Row<double, 2> first{7, 1};
  const auto count = specwave::rows(1'000'000);
  on_each_backend([&](auto& backend) {
    const auto all = specwave::solve(backend, pair, first, count).outputs;
    const auto last = specwave::solve_into(backend, pair, first, count, specwave::discard).end;
    std::cout << "C[1] = " << all[0][0] << ", D[1] = " << all[0][1] << ", D[2] = " << all[1][1]
              << "; at last C = " << last[0] << ", D = " << last[1] << '\n';
  });
}
