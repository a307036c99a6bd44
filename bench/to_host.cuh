// Brings results back for checking.
#pragma once

#include <thrust/copy.h>
#include <thrust/device_vector.h>

#include <vector>

namespace bench {

template <class T>
std::vector<T> to_host(const thrust::device_vector<T>& values) {
  std::vector<T> on_host(values.size());
  thrust::copy(values.begin(), values.end(), on_host.begin());
  return on_host;
}

}  // namespace bench
