#include <specwave/engine/forgetting.hpp>

#include <specwave/engine/tuning.hpp>

#include <algorithm>

namespace specwave::detail {

Tracer::Tracer(const cpu::Kernel& kernel)
    : kernel_(kernel), workspace_(cpu::allocate(kernel.shape().workspace_bytes, 1)) {}

Tracer::State Tracer::start() const {
  State state(kernel_.shape().state_bytes);
  kernel_.start_state(state.data());
  return state;
}

Tracer::State Tracer::guess(Index row) const {
  State state(kernel_.shape().state_bytes);
  kernel_.default_boundary(row, state.data());
  return state;
}

void Tracer::run(State& state, Index first_row, Index rows) {
  rows_run_ += rows;
  kernel_.run_block({state.data(), &first_row, rows, false, workspace_.get()});
}

std::optional<Index> Tracer::rows_until_equal(State& a, State& b, Index row, Index limit) {
  // Equal states stay equal, so strides may grow, and shrink again once one has overshot.
  State next_a;
  State next_b;
  Index done = 0;
  bool has_overshot = false;
  for (Index stride = 1; a != b;) {
    stride = std::min(stride, limit - done);
    if (stride == 0) return std::nullopt;
    run(next_a = a, row + done, stride);
    run(next_b = b, row + done, stride);
    if (next_a == next_b && stride > 1) {
      has_overshot = true;
      stride /= 2;
      continue;
    }
    a.swap(next_a);
    b.swap(next_b);
    done += stride;
    if (!has_overshot) stride = done / 4 + 1;
  }
  return done;
}

std::optional<Index> sample_forgetting(Tracer& tracer, Index rows, Index limit) try {
  limit = std::min(limit, rows / 4);
  Index longest = 0;
  for (Index place = 0; place < tuning::forgetting_samples; ++place) {
    const Index first = (rows - 2 * limit) / (tuning::forgetting_samples - 1) * place;
    const Index head_start = std::min(std::max(longest, tuning::least_head_start_rows), limit);
    Tracer::State early = place == 0 ? tracer.start() : tracer.guess(first);
    tracer.run(early, first, head_start);
    const Index row = first + head_start;
    Tracer::State late = tracer.guess(row);
    const std::optional<Index> length = tracer.rows_until_equal(early, late, row, limit);
    if (!length) return std::nullopt;
    longest = std::max(longest, *length);
  }
  return std::max(longest, Index{1});
} catch (...) {  // perhaps only from a guess; the scheduler knows how to tell
  return std::nullopt;
}

}  // namespace specwave::detail
