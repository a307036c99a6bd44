// Computes a strip of a scored wavefront with a run of rows in each SIMD lane.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/diagonal_inputs.hpp>
#include <specwave/kernels/cpu/instruction_set.hpp>
#include <specwave/kernels/cpu/lanes.hpp>
#include <specwave/kernels/cpu/lockstep.hpp>
#include <specwave/kernels/cpu/peaks.hpp>
#include <specwave/kernels/cpu/relay.hpp>
#include <specwave/kernels/wavefront/sweep.hpp>
#include <specwave/kernels/wavefront/tuning.hpp>

#include <algorithm>

namespace specwave::detail::cpu {

/// Whether a strip is large enough for stripes of that many lanes, has no band, and shows few of its cells.
template <class Strip>
bool suits_stripes(const Strip& strip, int lanes) {
  const wave::Region& region = strip.region;
  return region.first_column(strip.bottom) == region.left + 1 && region.last_column(strip.top + 1) == region.right &&
         !strip.keeps_rows() && strip.seek != wave::Seek::diagonal_sum &&
         std::min(strip.bottom - strip.top, region.columns()) >= tuning::wave::cpu_least_stripes * lanes;
}

/// Lane l has `depth` rows, and takes them through their column s - l in step s. Against diagonals, a cell's neighbours
/// lie in registers or aligned, and there are half as many steps. But a lane's rows wait for each other, which only a
/// short chain of integer operations hides, and a band would leave most lanes idle.
template <class Sweep, int kLanes>
class Stripes {
  using Cell = typename Sweep::Cell;
  using Strip = wave::Strip<Sweep>;
  using Recurrence = typename Sweep::Recurrence;

  static constexpr int lanes = kLanes;
  static constexpr int max_rows = tuning::wave::cpu_strip_rows(Sweep::kind);
  static constexpr int chunk = tuning::wave::cpu_diagonals_per_chunk;

  using Stripe = Lanes<Cell, lanes>;
  using Inputs = ScoredInputs<Sweep, max_rows>;

 public:
  struct Memory {
    alignas(64) Stripe stripes[max_rows / lanes];
    alignas(64) Stripe corners;  ///< above and to the left of the lanes' next first cells
    Inputs inputs;
  };

  SPECWAVE_INLINE Stripes(Strip& strip, Memory& memory)
      : strip_(strip),
        memory_(memory),
        rows_(strip.bottom - strip.top),
        depth_(2 * ceil_div(rows_, 2 * lanes)),
        columns_(strip.region.columns()),
        bottom_lane_((rows_ - 1) / depth_),
        window_{lanes, columns_ + bottom_lane_} {}

  SPECWAVE_INLINE void run(InstructionSet set, const Relay& relay) {
    const wave::Region& region = strip_.region;
    memory_.inputs.begin(set, strip_, depth_ * lanes, [&](int slot) SPECWAVE_INLINE_LAMBDA {
      return RowAt{slot % lanes * depth_ + slot / lanes, slot % lanes};
    });
    const Cell filler = strip_.edge(strip_.top + 1, region.left);
    for_each_lane<lanes>([&](int lane) SPECWAVE_INLINE_LAMBDA { memory_.stripes[0].set(lane, filler); });
    std::fill_n(memory_.stripes + 1, depth_ - 1, memory_.stripes[0]);
    shift_lanes(strip_.edge(strip_.top, region.left), memory_.stripes[0], memory_.corners);

    for (int begin = 0; begin < window_.all_diagonals; begin += chunk) {
      const int end = std::min(begin + chunk, window_.all_diagonals);
      relay.wait_for(std::min(region.left + end, region.last_column(strip_.top)));
      memory_.inputs.prepare(strip_, window_, begin, 0, depth_ * lanes - 1);
      run_chunk(begin, end);
      relay.announce(region.left + std::max(end - bottom_lane_, 0));
    }
  }

 private:
  SPECWAVE_INLINE int first_row(int lane) const { return strip_.top + 1 + lane * depth_; }
  SPECWAVE_INLINE int rows_in(int lane) const { return std::min(depth_, rows_ - lane * depth_); }

  /// Lanes also run before their first column and after their last, which counts for nothing.
  SPECWAVE_INLINE void run_chunk(int begin, int end) {
    const int left = strip_.region.left;
    Stripe* const stripes = memory_.stripes;
    const Stripe& bottom = stripes[rows_in(bottom_lane_) - 1];
    const bool shows_bottom = strip_.needs_bottom();
    const int first_shown_right = strip_.needs_right() ? 0 : bottom_lane_;
    for (int step = begin; step < end; ++step) {
      if (step <= bottom_lane_) {
        for (int k = 0; k < rows_in(step); ++k) stripes[k].set(step, strip_.edge(first_row(step) + k, left));
      }
      const Cell top = strip_.above(strip_.top + 1, left + std::min(step + 1, columns_));
      compute(strip_.recurrence, memory_.inputs, step, top, memory_.corners, stripes);
      if (shows_bottom && step >= bottom_lane_)
        strip_.at_bottom(left + 1 + step - bottom_lane_, bottom.get(bottom_lane_));
      if (const int lane = step + 1 - columns_; lane >= first_shown_right) {
        for (int k = 0; k < rows_in(lane); ++k) strip_.at_right(first_row(lane) + k, stripes[k].get(lane));
      }
    }
  }

  SPECWAVE_INLINE void compute(const Recurrence& given, const Inputs& __restrict inputs, int step, const Cell& top,
                               Stripe& __restrict corners, Stripe* __restrict stripes) {
    Local<Recurrence> recurrence = given;
    const Index place = Inputs::place(window_, step);
    const Index depth = depth_;
    alignas(64) Stripe aboves;
    alignas(64) Stripe diagonals;
    Peaks<Sweep, lanes> peaks;
    shift_lanes(top, stripes[depth - 1], aboves);
    for_each_lane<lanes>([&](int lane) SPECWAVE_INLINE_LAMBDA {
      diagonals.set(lane, corners.get(lane));
      corners.set(lane, aboves.get(lane));
    });
    for (Index k = 0; k < depth; k += 2) {  // two rows at once, since g++ keeps the peaks in memory
      for_each_lane<lanes>([&](int lane) SPECWAVE_INLINE_LAMBDA {
        const Cell upper_left = stripes[k].get(lane);
        const Cell lower_left = stripes[k + 1].get(lane);
        const Cell upper =
            inputs.compute(recurrence, place, k * lanes, lane, aboves.get(lane), upper_left, diagonals.get(lane));
        const Cell lower = inputs.compute(recurrence, place, (k + 1) * lanes, lane, upper, lower_left, upper_left);
        stripes[k].set(lane, upper);
        stripes[k + 1].set(lane, lower);
        aboves.set(lane, lower);
        diagonals.set(lane, lower_left);
        peaks.note(recurrence, lane, upper, lower);
      });
    }
    peaks.template for_each_rival<true>(strip_.summary, [&](int lane, auto peak) SPECWAVE_INLINE_LAMBDA {
      const int column = strip_.region.left + 1 + step - lane;
      if (lane > std::min(step, bottom_lane_) || step - lane >= columns_ ||
          !strip_.summary.is_beaten_by(peak, first_row(lane), column))
        return;
      int k = 0;
      while (k < rows_in(lane) && wave::score_of(recurrence, stripes[k].get(lane)) != peak) ++k;
      if (k < rows_in(lane)) return strip_.offer(first_row(lane) + k, column, stripes[k].get(lane));
      while (k-- > 0) strip_.offer(first_row(lane) + k, column, stripes[k].get(lane));
    });
  }

  Strip& strip_;
  Memory& memory_;
  int rows_;
  int depth_;
  int columns_;
  int bottom_lane_;
  ColumnWindow window_;
};

}  // namespace specwave::detail::cpu
