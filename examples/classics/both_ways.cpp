// For each j = 1..100, with b = 0.01 j: a(i) = a(i-1) b + 1.5 from a(0) = 1, and d(i) = d(i+1) b + 1.5 from d(101) = 2.
#include "backends.hpp"

#include <vector>

int main() {
  constexpr int count = 100;
  std::vector<float> b;
  for (int j = 1; j <= count; ++j) b.push_back(static_cast<float>(j) / 100);
  const std::vector<float> offsets(count, 1.5F);
  const auto all = specwave::batch(specwave::shared(offsets), {.series = count, .rows = count});

  on_each_backend([&](auto& backend) {
    const auto a = specwave::affine_scan(backend, specwave::per_series(b), 1.F, all).outputs;
    const auto d = specwave::affine_scan(backend, specwave::per_series(b), 2.F, specwave::backward(all)).outputs;
    const auto at = [](std::size_t j, std::size_t i) { return (j - 1) * count + i - 1; };
    std::cout << "for j = 100, a(100) = " << a[at(100, 100)] << " and d(1) = " << d[at(100, 1)]
              << "; for j = 50, a(1) = " << a[at(50, 1)] << " and d(100) = " << d[at(50, 100)] << '\n';
  });
}
