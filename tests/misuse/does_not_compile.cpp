// Each CASE is a mistake that must fail the build with the message that tests/misuse/CMakeLists.txt expects.
#include <specwave/specwave.hpp>

#include <list>
#include <optional>
#include <string>
#include <vector>

using namespace specwave;

struct Good {
  SPECWAVE_FN float operator()(float& x, float a) const { return x = a; }
};

struct Fold {
  SPECWAVE_FN float start(int /*column*/) const { return 0; }
  SPECWAVE_FN float above(float sum, int /*column*/, int /*j*/, float cell) const { return sum + cell; }
};

int main() {
  const std::vector<float> input(3);
#if defined(CASE_state_by_value)
  solve(Cpu{}, [](float x, float a) { return x + a; }, 0.F, input);
#elif defined(CASE_generic_state_by_value)
  solve(Cpu{}, [](auto x, auto a) { return x + a; }, 0.F, input);
#elif defined(CASE_integer_start)
  solve(Cpu{}, [](auto& x, auto a) { return x += a; }, 0, input);
#elif defined(CASE_mutable_step)
  solve(Cpu{}, [calls = 0](float& x, float a) mutable { return x = a + static_cast<float>(++calls); }, 0.F, input);
#elif defined(CASE_owning_state)
  solve(Cpu{}, [](std::string& text, float) { return text.size(); }, "", input);
#elif defined(CASE_wrong_start)
  solve(Cpu{}, Good{}, "zero", input);
#elif defined(CASE_list_input)
  solve(Cpu{}, Good{}, 0.F, std::list<float>{});
#elif defined(CASE_const_output)
  solve_into(Cpu{}, Good{}, 0.F, input, input);
#elif defined(CASE_device_range_on_cpu)
  solve(Cpu{}, Good{}, 0.F, DeviceSpan<const float>{});
#elif defined(CASE_cuda_without_nvcc)
  solve(Cuda{}, Good{}, 0.F, input);
#elif defined(CASE_column_without_at)
  solve(Cpu{}, columns<float>([](float a) { return a; }), Row<float, 1>{}, input);
#elif defined(CASE_registered_column_without_at)
  ColumnRegistry<float, float>().add([](float a) { return a; });
#elif defined(CASE_registry_truncates_input)
  solve(Cpu{}, ColumnRegistry<float>(), input, input);
#elif defined(CASE_guess_of_wrong_type)
  solve(Cpu{}, with_guess(Good{}, [](float) { return "zero"; }), 0.F, input);
#elif defined(CASE_fold_without_finish)
  solve(Cpu{}, columns<float>(Fold{}), Row<float, 1>{}, input);
#elif defined(CASE_fold_with_wrong_left)
  struct Wrong final : Fold {
    float left(float sum, float cell) const { return sum + cell; }
    float finish(float sum, int /*column*/) const { return sum; }
  };
  solve(Cpu{}, columns<float>(Wrong{}), Row<float, 1>{}, input);
#elif defined(CASE_guess_not_const)
  struct Wrong : Good {
    float guess(float a) { return a; }
  };
  solve(Cpu{}, Wrong{}, 0.F, input);
#elif defined(CASE_too_few_outputs)
  solve_into(Cpu{}, Good{}, 0.F, input, zip(discard, discard));
#elif defined(CASE_integer_total_of_floats)
  int total = 0;
  solve_into(Cpu{}, Good{}, 0.F, input, sum(total));
#elif defined(CASE_select_without_maybe)
  std::vector<float> hits;
  solve_into(Cpu{}, Good{}, 0.F, input, specwave::select(hits));
#elif defined(CASE_backward_inside_zip)
  zip(input, backward(input));
#elif defined(CASE_tolerance_on_hidden_floats)
  solve(Cpu{}, with_tolerance([](std::optional<float>& x, float a) { x = a; }, {}), std::nullopt, input);
#elif defined(CASE_scan_truncates)
  affine_scan(Cpu{}, 0.5F, 0, std::vector{1, 2});
#elif defined(CASE_scan_rounds_factor)
  affine_scan(Cpu{}, 0.99999, 0.F, input);
#elif defined(CASE_starts_without_batch)
  solve(Cpu{}, Good{}, per_series(input), input);
#elif defined(CASE_recurrence_without_border)
  wavefront(Cpu{}, Good{}, against(input, input), last_cell);
#elif defined(CASE_path_without_back)
  struct Counter {
    int operator()(int above, int, int, float, float) const { return above + 1; }
    static int border(int, int) { return 0; }
  };
  wavefront(Cpu{}, Counter{}, against(input, input), path_to(last_cell));
#elif defined(CASE_literal_side)
  against("kitten", "sitting");
#else
  solve(Cpu{}, Good{}, 0.F, input);
#endif
}
