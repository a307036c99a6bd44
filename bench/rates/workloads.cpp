// The loops whose rates are measured. To add yours, define its step here and add a line to `add_workloads`.
#include "../workloads.hpp"

#include "study.hpp"

#include <specwave/problems/letter_search.hpp>

namespace bench {

void add_workloads(Study& study) {
  const std::vector<float> uniform = uniform_input(study.rows(1 << 22));
  study.add("clamped sum", Clamped{}, 0.F, uniform);
  study.add("leaky 0.9", Leaky{0.9F}, 0.F, uniform);
  study.add("leaky 0.999", Leaky{0.999F}, 0.F, uniform);
  study.add("queue at load 0.95", Queue{0.95F}, 0.F, uniform);
  study.add("logistic map", Logistic{}, 0.3, uniform_input(study.rows(1 << 20)));

  const std::size_t grid_rows = study.rows(1 << 17);
  study.add("cascade", cascade(), GridRow{}, uniform_input(grid_rows));
  study.add("dense", dense(), GridRow{}, uniform_input(grid_rows / 4));
  const std::vector<char32_t> pattern = random_letters(32, 1);
  study.add("search", specwave::problems::letter_search<32, char32_t>({pattern.data(), pattern.size()}),
            specwave::problems::letter_search_start<32>(), random_letters(grid_rows, 2));
}

}  // namespace bench
