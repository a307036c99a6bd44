#include "affine_suite.hpp"
#include "support/on_cpu.hpp"

namespace test {
INSTANTIATE_TYPED_TEST_SUITE_P(Cpu, Affine, OnCpu, );
}
