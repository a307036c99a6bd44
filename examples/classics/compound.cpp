// a(i) = 1.001 (a(i-1) + 1.2) from a(0) = 1. `solve` gives the float loop's very bits, rounding errors and all. A scan
// gives other bits, and only a scan can run it in parallel.
#include "backends.hpp"

#include <iomanip>
#include <vector>

struct Compound {
  template <class Number>
  SPECWAVE_FN Number operator()(Number& a, float deposit) const {
    return a = 1.001F * (a + deposit);
  }
};

int main() {
  const std::vector<float> deposits(10'000, 1.2F);
  std::cout << std::scientific << std::uppercase << std::setprecision(7);
  on_each_backend([&](auto& backend) {
    std::cout << "the loop's bits " << specwave::solve(backend, Compound{}, 1.F, deposits).end << ", by scan "
              << specwave::solve(backend, specwave::as_linear(Compound{}), 1.F, deposits).end << '\n';
  });
  double exact = 1;
  for (const float deposit : deposits) Compound{}(exact, deposit);
  std::cout << "exact " << std::setprecision(8) << exact << '\n';
}
