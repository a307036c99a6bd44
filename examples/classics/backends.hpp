// Lets each example run on the CPU, and on the GPU where there is one.
#pragma once

#include <specwave/specwave.hpp>

#include <iostream>

/// Prints each back end's name, and calls `show(backend)`.
template <class Show>
void on_each_backend(const Show& show) {
  specwave::Cpu cpu;
  std::cout << "Cpu: ";
  show(cpu);
#ifdef __CUDACC__
  if (!specwave::Cuda::available()) return;
  specwave::Cuda gpu;
  std::cout << "Cuda: ";
  show(gpu);
#endif
}
