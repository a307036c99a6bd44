#include "affine_suite.hpp"
#include "filters_suite.hpp"
#include "support/on_cpu.hpp"

namespace test {
INSTANTIATE_TYPED_TEST_SUITE_P(Cpu, Affine, OnCpu, );
INSTANTIATE_TYPED_TEST_SUITE_P(Cpu, Filters, OnCpu, );
}  // namespace test
