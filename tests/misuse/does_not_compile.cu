// Each CASE leaves out one SPECWAVE_FN, which must fail the build. Without a CASE the file compiles.
#include <specwave/specwave.hpp>

#include <vector>

#ifndef CASE_unmarked_helper
SPECWAVE_FN
#endif
inline float halved(float x) {
  return x / 2;
}

struct Step {
#ifndef CASE_unmarked_step
  SPECWAVE_FN
#endif
  float operator()(float& x, float a) const {
    return x = halved(x) + a;
  }

#ifndef CASE_unmarked_guess
  SPECWAVE_FN
#endif
  float guess(float a) const {
    return a;
  }
};

struct Column {
#ifndef CASE_unmarked_column
  SPECWAVE_FN
#endif
  float operator()(const auto& at) const {
    return at.above(0);
  }
};

struct Fold {
  SPECWAVE_FN float start(int /*column*/) const { return 0; }
  SPECWAVE_FN float above(float sum, int /*column*/, int /*j*/, float cell) const { return sum + cell; }
#ifndef CASE_unmarked_fold
  SPECWAVE_FN
#endif
  float finish(float sum, int /*column*/) const {
    return sum;
  }
};

struct ZippedStep {
#ifndef CASE_unmarked_zipped_step
  SPECWAVE_FN
#endif
  float operator()(float& x, float a, float b) const {
    return x = a + b;
  }
};

struct Operation {
#ifndef CASE_unmarked_operation
  SPECWAVE_FN
#endif
  float operator()(float a, float b) const {
    return a + b;
  }
};

int main() {
  const std::vector<float> input(3);
  float total = 0;
  specwave::solve_into(specwave::Cuda{}, ZippedStep{}, 0.F, specwave::zip(input, input),
                       specwave::reduce(total, Operation{}, 0));
  specwave::solve(specwave::Cuda{}, Step{}, 0.F, input);
  specwave::solve(specwave::Cuda{}, specwave::columns<float>(Column{}, Fold{}), specwave::Row<float, 2>{}, input);
}
