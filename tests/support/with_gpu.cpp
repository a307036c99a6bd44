// Runs the program that its arguments name if there is a CUDA device. Otherwise it skips, as the GPU's tests do.
#include "gpu_presence.hpp"

#include <unistd.h>

#include <cstdio>

int main(int /*argc*/, char** argv) {
  if (!specwave::Cuda::available()) {
    std::puts("no CUDA device");
    return test::is_gpu_required() ? 1 : 77;
  }
  execv(argv[1], argv + 1);
  std::perror(argv[1]);
  return 1;
}
