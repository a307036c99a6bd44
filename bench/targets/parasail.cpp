#include "parasail.hpp"

#include "../../tests/support/parasail.hpp"
#include "../timing.hpp"

#include <parasail.h>

#include <algorithm>
#include <limits>
#include <string>

namespace bench {

std::function<void()> fastest_parasail(std::span<const char> a, std::span<const char> b, specwave::Index letters,
                                       specwave::problems::Ends ends, bool with_paths) {
  const auto length = static_cast<std::size_t>(letters);
  const auto score = [=](parasail_function_t* align, std::size_t pair) {
    const char* const query = &a[pair * length];
    const char* const target = &b[pair * length];
    const auto size = static_cast<int>(length);
    static const parasail_matrix_t* const matrix = parasail_matrix_lookup("blosum62");
    parasail_result_t* const result = align(query, size, target, size, 12, 1, matrix);
    const int value = result->score;
    if (with_paths && parasail_result_is_saturated(result) == 0)
      parasail_cigar_free(parasail_result_get_cigar(result, query, size, target, size, matrix));
    parasail_result_free(result);
    return value;
  };
  const std::size_t pairs = a.size() / length;
  const std::size_t samples = std::min<std::size_t>(pairs, 3);
  std::vector<int> expected(samples);
  for (std::size_t i = 0; i < samples; ++i)
    expected[i] = test::parasail_score(a.subspan(i * length, length), b.subspan(i * length, length), ends);

  parasail_function_t* fastest = nullptr;
  double least = std::numeric_limits<double>::infinity();
  const std::string kind =
      std::string(ends == specwave::problems::Ends::local ? "sw" : "nw") + (with_paths ? "_trace" : "");
  for (const char* method : {"_striped_", "_scan_", "_diag_"}) {
    for (const char* bits : {"8", "16", "32"}) {
      parasail_function_t* const align = parasail_lookup_function((kind + method + bits).c_str());
      bool is_right = true;
      const auto run = [&] {
        for (std::size_t i = 0; i < samples; ++i) is_right = score(align, i) == expected[i] && is_right;
      };
      Times times;
      times.take(run, 0.005);
      if (is_right && times.median() < least) fastest = align;
      if (fastest == align) least = times.median();
    }
  }
  return [=] {
    for (std::size_t i = 0; i < pairs; ++i) score(fastest, i);
  };
}

}  // namespace bench
