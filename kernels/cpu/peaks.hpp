// The highest score that each SIMD lane has met in one step, so that only few lanes need a look for the best cell.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cpu/instruction_set.hpp>
#include <specwave/kernels/fields.hpp>
#include <specwave/kernels/wavefront/sweep.hpp>

#include <cstddef>
#include <cstdint>

namespace specwave::detail::cpu {

/// It does nothing unless the sweep seeks the best cell.
template <class Sweep, int kLanes>
class Peaks {
  using Summary = wave::Summary<typename Sweep::Recurrence>;
  using Score = typename Summary::Score;

 public:
  SPECWAVE_INLINE Peaks() {
    if constexpr (Sweep::seeks_best)
      for_each_lane<kLanes>([&](int lane) SPECWAVE_INLINE_LAMBDA { peaks_[lane] = Summary::least_score; });
  }

  SPECWAVE_INLINE void note([[maybe_unused]] const typename Sweep::Recurrence& recurrence, [[maybe_unused]] int lane,
                            [[maybe_unused]] const auto&... cells) {
    if constexpr (Sweep::seeks_best) {
      Score peak = peaks_[lane];
      const auto raise = [&](Score score) SPECWAVE_INLINE_LAMBDA { peak = score > peak ? score : peak; };
      (raise(wave::score_of(recurrence, cells)), ...);
      peaks_[lane] = peak;
    }
  }

  /// Calls `visit(lane, peak)` for the lanes whose peak is above the summary's score, or with kMayTie, level with it.
  template <bool kMayTie, class Visit>
  SPECWAVE_INLINE void for_each_rival([[maybe_unused]] const Summary& summary,
                                      [[maybe_unused]] const Visit& visit) const {
    if constexpr (Sweep::seeks_best) {
      const Score best = summary.score;
      const std::uint8_t is_first = summary.has_cell() ? 0 : 1;
      alignas(64) std::uint8_t rivals[kLanes];
      for_each_lane<kLanes>([&](int lane) SPECWAVE_INLINE_LAMBDA {
        rivals[lane] = (kMayTie ? peaks_[lane] >= best : peaks_[lane] > best) ? 1 : is_first;
      });
      const auto eight = [&](int lane) SPECWAVE_INLINE_LAMBDA {
        return load_value<std::uint64_t>(reinterpret_cast<const std::byte*>(rivals + lane));
      };
      std::uint64_t any = 0;
      SPECWAVE_UNROLL
      for (int lane = 0; lane < kLanes; lane += 8) any |= eight(lane);
      for (int from = 0; any != 0 && from < kLanes; from += 8) {
        for (int lane = eight(from) == 0 ? from + 8 : from; lane < from + 8; ++lane) {
          if (rivals[lane] != 0) visit(lane, peaks_[lane]);
        }
      }
    }
  }

 private:
  alignas(64) Score peaks_[kLanes];
};

}  // namespace specwave::detail::cpu
