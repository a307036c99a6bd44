// Built with contraction on, and with it off but fast maths on the device. Prints the refusal.
#include <specwave/specwave.hpp>

#include <iostream>
#include <stdexcept>

struct Step {
  SPECWAVE_FN float operator()(float& x, specwave::Index /*row*/) const { return x = x * x + 0.1F; }
};

int main() {
#ifdef __CUDACC__
  using Backend = specwave::Cuda;
#else
  using Backend = specwave::Cpu;
  if (!specwave::is_supported(specwave::InstructionSet::avx2)) return 77;  // nothing to fuse with: skipped
#endif
  try {
    specwave::solve(Backend{}, Step{}, 0.F, specwave::rows(10));
  } catch (const std::exception& error) {
    std::cout << error.what() << '\n';
  }
}
