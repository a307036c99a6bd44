// Debug builds catch a functor that reads outside its cells. This program has its own, whatever the build type.
#undef NDEBUG
#include <specwave/specwave.hpp>

#include <gtest/gtest.h>

namespace {

void solve_with(const auto& functor) {
  specwave::solve(specwave::Cpu{}, specwave::columns<int>(specwave::repeat<3>(functor)), specwave::Row<int, 3>{},
                  specwave::rows(1));
}

TEST(DebugChecksDeathTest, LeftOfItself) {
  EXPECT_DEATH(solve_with([](const auto& at) { return at.left(at.column); }), "needs 0 <= j < at.column\"");
}

TEST(DebugChecksDeathTest, AboveTheEdge) {
  EXPECT_DEATH(solve_with([](const auto& at) { return at.above(at.column + 1); }), "needs 0 <= j < at.columns");
}

}  // namespace
