#include "affine_suite.hpp"
#include "filters_suite.hpp"
#include "support/on_cuda.cuh"

namespace test {
INSTANTIATE_TYPED_TEST_SUITE_P(Cuda, Affine, OnCuda, );
INSTANTIATE_TYPED_TEST_SUITE_P(Cuda, Filters, OnCuda, );
}  // namespace test
