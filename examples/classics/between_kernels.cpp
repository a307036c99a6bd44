// r[i] = a[i] + 1.01 r[i-1] between two other kernels, never leaving the device. It grows, so it needs a scan.
#include <specwave/specwave.hpp>

#ifdef __CUDACC__
#include <thrust/device_vector.h>
#endif

#include <iostream>
#include <vector>

void print(const char* name, const auto& values) {
  std::cout << name << ':';
  for (const float value : values) std::cout << ' ' << value;
  std::cout << '\n';
}

#ifdef __CUDACC__
constexpr int count = 5;

__global__ void produce(float* a) {
  const float values[count] = {0.840187728F, 0.394382924F, 0.783099234F, 0.798440039F, 0.911647379F};
  a[threadIdx.x] = values[threadIdx.x];
}

__global__ void consume(const float* r, float* doubled) { doubled[threadIdx.x] = 2 * r[threadIdx.x]; }

/// All three work in the default stream, and so in order.
void run_on_device() {
  thrust::device_vector<float> a(count);
  thrust::device_vector<float> r(count);
  thrust::device_vector<float> doubled(count);
  produce<<<1, count>>>(a.data().get());
  specwave::affine_scan_into(specwave::Cuda{}, 1.01F, 0.F, a, r);
  consume<<<1, count>>>(r.data().get(), doubled.data().get());
  print("Cuda", r);
  print("doubled", doubled);
}
#endif

int main() {
  const std::vector a{0.840187728F, 0.394382924F, 0.783099234F, 0.798440039F, 0.911647379F};
  print("Cpu", specwave::affine_scan(specwave::Cpu{}, 1.01F, 0.F, a).outputs);  // from 0, so that r[0] = a[0]
#ifdef __CUDACC__
  if (specwave::Cuda::available()) run_on_device();
#endif
}
