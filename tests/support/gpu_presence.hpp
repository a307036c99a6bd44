// Whether a test that finds no device is skipped or fails.
#pragma once

#include <specwave/engine/cuda.hpp>

#include <cstdlib>
#include <string_view>

namespace test {

inline bool is_gpu_required() {
  const char* required = std::getenv("SPECWAVE_REQUIRE_GPU");  // NOLINT(concurrency-mt-unsafe)
  return required != nullptr && std::string_view(required) == "1";
}

}  // namespace test
