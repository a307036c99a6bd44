// What is known of a loop before its first pass.
#pragma once

#include <specwave/engine/lessons.hpp>
#include <specwave/engine/tuning.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/series.hpp>
#include <specwave/kernels/sink.hpp>

namespace specwave::detail {

/// The series of a batch, as far as planning needs them.
struct SeriesLengths {
  Index count = 1;
  Index longest = 0;
  bool are_equal = true;
  float least_gain = tuning::min_gain_over_series;  ///< that speculation must promise over running whole series
};

/// What earlier windows have shown of the loop. 0 means unknown.
struct Memory {
  Index forgetting = 0;  ///< the most rows that a block lately needed to forget its guess
  Index too_short = 0;   ///< a block length with which a whole window went by without forgetting

  /// The `forgetting` of a loop whose guesses are its true states.
  static constexpr Index right_at_once = 1;
};

struct Prior {
  Index forgetting = 0;    ///< as Memory has it
  float stake = 0;         ///< credit on top for the first window
  Index row_multiple = 1;  ///< blocks of a multiple of this begin where groups do
  Index lead_rows = 0;     ///< to run serially first, after which rows are aligned in memory
  SeriesLengths series{};
  LoopIdentity loop{};  ///< of no type if nothing is to be learnt
};

template <class Loop>
Prior prior_of(const Loop& loop) {
  const Batch& batch = loop.segments.batch;
  Prior prior{.series = {batch.count, batch.longest, !batch.offsets}};
  if constexpr (Loop::has_seams) {
    prior.forgetting = prior.row_multiple = loop.seams.grouping.rows();
    if constexpr (Loop::Seams::always_forgets) {
      prior.stake = static_cast<float>(batch.rows);
      const bool begins_at_seams =
          !batch.before && !batch.offsets && (batch.count == 1 || batch.longest % prior.row_multiple == 0);
      if (begins_at_seams) prior.forgetting = Memory::right_at_once;
    }
  } else if constexpr (Loop::Sink::has_sums) {
    prior.row_multiple = Grouping{sum_group_shift}.rows();
  }
  if (!Loop::has_seams && batch.rows >= tuning::least_rows_to_remember) prior.loop = identity_of(loop);
  return prior;
}

}  // namespace specwave::detail
