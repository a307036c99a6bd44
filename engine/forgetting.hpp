// Measures how soon a loop forgets, by running a guess beside another run.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/kernel.hpp>
#include <specwave/kernels/cpu/memory.hpp>

#include <cstddef>
#include <optional>
#include <vector>

namespace specwave::detail {

/// Runs a loop from any state, writing no outputs. Throws what the step throws.
class Tracer {
 public:
  using State = std::vector<std::byte>;

  explicit Tracer(const cpu::Kernel& kernel);

  State start() const;
  State guess(Index row) const;
  void run(State& state, Index first_row, Index rows);

  /// Runs both states from `row` until they are equal, and returns the rows that took. If they still differ after
  /// `limit` rows, returns nothing and leaves them there.
  std::optional<Index> rows_until_equal(State& a, State& b, Index row, Index limit);

  Index rows_run() const { return rows_run_; }

 private:
  const cpu::Kernel& kernel_;
  cpu::Memory workspace_;
  Index rows_run_ = 0;
};

/// The longest forgetting length at a few places from the input's start to its end, or nothing if one exceeds `limit`
/// or throws. The true state is unknown there, so a run with a head start stands in for it.
std::optional<Index> sample_forgetting(Tracer& tracer, Index rows, Index limit);

}  // namespace specwave::detail
