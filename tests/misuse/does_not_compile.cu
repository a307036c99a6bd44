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

struct Recurrence {
  SPECWAVE_FN float operator()(float above, float /*left*/, float /*diagonal*/, float a, float b) const {
    return above + a * b;
  }

#ifndef CASE_unmarked_border
  SPECWAVE_FN
#endif
  float border(int /*row*/, int /*column*/) const {
    return 0;
  }
};

// A CASE compiles only the call that it concerns.
int main() {
  const std::vector<float> input(3);
#if !defined(CASE) || defined(CASE_unmarked_zipped_step) || defined(CASE_unmarked_operation)
  float total = 0;
  specwave::solve_into(specwave::Cuda{}, ZippedStep{}, 0.F, specwave::zip(input, input),
                       specwave::reduce(total, Operation{}, 0));
#endif
#if !defined(CASE) || defined(CASE_unmarked_step) || defined(CASE_unmarked_helper) || defined(CASE_unmarked_guess)
  specwave::solve(specwave::Cuda{}, Step{}, 0.F, input);
#endif
#if !defined(CASE) || defined(CASE_unmarked_column) || defined(CASE_unmarked_fold)
  specwave::solve(specwave::Cuda{}, specwave::columns<float>(Column{}, Fold{}), specwave::Row<float, 2>{}, input);
#endif
#if !defined(CASE) || defined(CASE_unmarked_border)
  specwave::wavefront(specwave::Cuda{}, Recurrence{}, specwave::against(input, input), specwave::last_cell);
#endif
}
