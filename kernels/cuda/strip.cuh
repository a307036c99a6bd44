// Computes a wavefront's strips, each by one warp, in one launch.
#pragma once

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cuda/warp.cuh>
#include <specwave/kernels/rounding.hpp>
#include <specwave/kernels/tuning.hpp>
#include <specwave/kernels/wavefront/sweep.hpp>
#include <specwave/kernels/wavefront/tuning.hpp>

#include <cub/util_ptx.cuh>
#include <cub/util_type.cuh>
#include <cuda/atomic>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace specwave::detail::gpu {

/// Gives the cell function the inputs as they are.
template <class Sweep>
struct PairedInputs {
  using RowValue = typename Sweep::RowInput;
  using ColumnValue = typename Sweep::ColumnInput;

  __device__ explicit PairedInputs(const wave::Work& /*work*/) {}

  __device__ static RowValue of_row(const RowValue& input) { return input; }
  __device__ static ColumnValue of_column(const ColumnValue& input) { return input; }

  __device__ SPECWAVE_INLINE static auto compute(const typename Sweep::Recurrence& recurrence, const RowValue& row,
                                                 const ColumnValue& column, const auto&... cells) {
    return recurrence(cells..., row, column);
  }
};

/// Gives it their score. Each lane has a copy of the table in its own bank of shared memory, so no two ever collide,
/// and a score's address is the sum of one part for the row and one for the column. The column's includes the table's
/// own address: a sum of three would need the unit that does all maxima.
template <class Sweep>
class ScoredInputs {
 public:
  using RowValue = int;
  using ColumnValue = int;

  /// The whole thread block makes it, and then needs a barrier.
  __device__ explicit ScoredInputs(const wave::Work& work) : table_(*work.table) {
    for (int pair = static_cast<int>(threadIdx.x) / warp_size; pair < letters * letters;
         pair += static_cast<int>(blockDim.x) / warp_size)
      copies()[row_part(pair / letters) + column_part(pair % letters)] =
          table_.of_codes(pair / letters, pair % letters);
  }

  __device__ int of_row(auto letter) const { return row_part(table_.code(static_cast<unsigned char>(letter))); }
  __device__ int of_column(auto letter) const {
    return static_cast<int>(
        __cvta_generic_to_shared(copies() + column_part(table_.code(static_cast<unsigned char>(letter)))));
  }

  __device__ SPECWAVE_INLINE static auto compute(const typename Sweep::Recurrence& recurrence, int row, int column,
                                                 const auto&... cells) {
    const void* const score = __cvta_shared_to_generic(static_cast<unsigned>(row + column));
    return recurrence(cells..., *static_cast<const std::int8_t*>(score));
  }

 private:
  static constexpr int letters = LetterTable::max_letters;
  static constexpr int bank_bytes = 4;

  __device__ static int row_part(int code) { return code * letters * warp_size + this_lane() * bank_bytes; }
  __device__ static int column_part(int code) { return code / bank_bytes * bank_bytes * warp_size + code % bank_bytes; }

  __device__ SPECWAVE_INLINE static std::int8_t* copies() {
    __shared__ std::int8_t all[letters * letters * warp_size];
    return all;
  }

  const LetterTable& table_;
};

template <class Sweep>
using InputsOf = std::conditional_t<Sweep::has_table, ScoredInputs<Sweep>, PairedInputs<Sweep>>;

/// How far the row above a task is written, and its own last row. Either may be null.
struct Relay {
  int* leader;
  int* own;

  __device__ void wait_for(int column) const {
    while (leader != nullptr && Atomic(*leader).load(::cuda::memory_order_acquire) < column) {
    }
  }

  __device__ void announce(int column) const {
    __syncwarp();
    if (own != nullptr && this_lane() == 0) Atomic(*own).store(column, ::cuda::memory_order_release);
  }

 private:
  using Atomic = ::cuda::atomic_ref<int, ::cuda::thread_scope_device>;
};

/// Each lane holds one column of kRows rows in its registers, one column behind the lane above, whose last cell it
/// takes by a shuffle. The row above the strip comes in, and its last row goes out, in chunks of steps.
template <class Sweep, int kRows>
class WarpStrip {
  using Cell = typename Sweep::Cell;
  using Inputs = InputsOf<Sweep>;
  using Summary = typename wave::Strip<Sweep>::Summary;
  static constexpr int chunk = tuning::wave::gpu_chunk_steps(kRows);

 public:
  struct alignas(16) Shared {
    Cell tops[chunk];
    Cell bottoms[chunk];
    typename Inputs::ColumnValue columns[2 * warp_size];
  };

  __device__ SPECWAVE_INLINE WarpStrip(wave::Strip<Sweep>& strip, const Inputs& inputs, Shared& shared)
      : strip_(strip),
        inputs_(inputs),
        shared_(shared),
        first_row_(strip.top + 1 + this_lane() * kRows),
        first_column_(strip.first_column()),
        bottom_lane_((strip.bottom - strip.top - 1) / kRows),
        own_columns_(this_lane() <= bottom_lane_ ? static_cast<unsigned>(strip.last_column() - first_column_ + 1) : 0) {
    SPECWAVE_UNROLL
    for (int k = 0; k < kRows; ++k) {
      const int row = std::min(first_row_ + k, strip.bottom);  // further rows repeat the last
      rows_[k] = inputs.of_row(strip.row_input(row));
      cells_[k] = strip.edge(row, first_column_ - 1);
    }
  }

  __device__ SPECWAVE_INLINE void run(const Relay& relay) {
    const wave::Region& region = strip_.region;
    const int steps = strip_.last_column() - first_column_ + 1 + bottom_lane_;
    for (int begin = 0; begin < steps; begin += chunk) {
      const int end = std::min(begin + chunk, steps);
      relay.wait_for(std::min(first_column_ + end - 1, region.last_column(strip_.top)));
      if (begin == 0) corner_ = strip_.above(strip_.top + 1, first_column_ - 1);
      if (const int column = first_column_ + begin + this_lane();
          this_lane() < chunk && column <= strip_.last_column()) {
        shared_.tops[this_lane()] = strip_.above(strip_.top + 1, column);
        shared_.columns[begin % (2 * warp_size) + this_lane()] = inputs_.of_column(strip_.column_input(column));
      }
      __syncwarp();

      if (needs_care(begin, end)) {
#pragma unroll 1
        for (int step = begin; step < end; ++step) advance<Pace::careful>(step);
      } else if (has_full_pace && warp_size <= begin && begin + chunk <= steps - bottom_lane_) {
#pragma unroll 2
        for (int step = begin; step < begin + chunk; ++step) advance<Pace::full>(step);
      } else {
#pragma unroll plain_steps_at_once
        for (int step = begin; step < end; ++step) advance<Pace::plain>(step);
      }
      __syncwarp();

      const int column = first_column_ + begin + this_lane() - bottom_lane_;
      if (this_lane() < chunk && region.first_column(strip_.bottom) <= column && column <= strip_.last_column())
        strip_.at_bottom(column, shared_.bottoms[this_lane()]);
      relay.announce(first_column_ + end - 1 - bottom_lane_);
      if (Sweep::seeks_best && any_lane(has_improved_)) share_best();
    }
    finish();
  }

 private:
  /// At full pace every lane has a column, so none needs a branch around its cells, nor copies of them after it. Lanes
  /// below the strip then run too, for nothing.
  enum class Pace { careful, plain, full };
  static constexpr bool has_full_pace = kRows > tuning::wave::gpu_few_rows(Sweep::kind);
  static constexpr int plain_steps_at_once = has_full_pace ? 1 : 2;

  /// Whether these steps meet the edge of the band, or cells that matter other than the last of the last lane.
  __device__ SPECWAVE_INLINE bool needs_care(int begin, int end) const {
    const int lowest = first_column_ + begin - bottom_lane_ - strip_.bottom;
    const int highest = first_column_ + end - 1 - (strip_.top + 1);
    const int summed = strip_.summed_diagonal();
    return lowest < strip_.region.low || highest > strip_.region.high || strip_.keeps_rows() ||
           (strip_.seek == wave::Seek::diagonal_sum && lowest <= summed && summed <= highest) ||
           (strip_.needs_bottom() && (strip_.bottom - strip_.top) % kRows != 0);
  }

  template <Pace kPace>
  __device__ SPECWAVE_INLINE void advance(int step) {
    constexpr bool takes_care = kPace == Pace::careful;
    Cell above = cub::ShuffleUp<warp_size>(cells_[kRows - 1], 1, 0, whole_warp);
    if (this_lane() == 0) above = shared_.tops[step % chunk];
    Cell diagonal = corner_;
    corner_ = above;
    if constexpr (Sweep::seeks_best)
      bar_ = std::max(strip_.summary.score, cub::ShuffleUp<warp_size>(bar_, 1, 0, whole_warp));
    const auto own_step = static_cast<unsigned>(step - this_lane());
    if (kPace != Pace::full && own_step >= own_columns_) return;  // before the first column it has wrapped

    const int column = first_column_ + static_cast<int>(own_step);
    const auto column_value = shared_.columns[own_step % (2 * warp_size)];
    SPECWAVE_UNROLL
    for (int k = 0; k < kRows; ++k) {
      above = Inputs::compute(strip_.recurrence, rows_[k], column_value, above, cells_[k], diagonal);
      if constexpr (takes_care && wave::HasOutside<typename Sweep::Recurrence>) {
        if (!strip_.region.is_in_band(first_row_ + k, column)) above = strip_.outside();
      }
      diagonal = cells_[k];
      cells_[k] = above;
    }
    if (this_lane() == bottom_lane_)
      shared_.bottoms[step % chunk] = takes_care ? cell_in_row(strip_.bottom) : cells_[kRows - 1];
    if constexpr (takes_care) show(column);
    if constexpr (Sweep::seeks_best) seek_best(column, takes_care);
  }

  /// Registers have no addresses, so this looks at each.
  __device__ SPECWAVE_INLINE Cell cell_in_row(int row) const {
    Cell cell = cells_[kRows - 1];
    SPECWAVE_UNROLL
    for (int k = 0; k < kRows - 1; ++k) {
      if (first_row_ + k == row) cell = cells_[k];
    }
    return cell;
  }

  /// Calls `visit(row, cell)` for the lane's cells that belong to the pane.
  template <class Visit>
  __device__ SPECWAVE_INLINE void for_each_cell(int column, const Visit& visit) const {
    SPECWAVE_UNROLL
    for (int k = 0; k < kRows; ++k) {
      if (is_real(first_row_ + k, column)) visit(first_row_ + k, cells_[k]);
    }
  }

  __device__ SPECWAVE_INLINE bool is_real(int row, int column) const {
    return row <= strip_.bottom && strip_.region.is_in_band(row, column);
  }

  __device__ SPECWAVE_INLINE void show(int column) {
    const int last_row = first_row_ + kRows - 1;
    if constexpr (wave::HasIncrement<typename Sweep::Recurrence>) {
      const int row = column - strip_.summed_diagonal();
      if (strip_.seek == wave::Seek::diagonal_sum && first_row_ <= row && row <= std::min(last_row, strip_.bottom))
        strip_.on_summed_diagonal(cell_in_row(row));
    }
    if (strip_.keep == wave::Keep::all_cells) {
      for_each_cell(column, [&](int row, const Cell& cell) { strip_.in_row(row, column) = cell; });
    } else if (Sweep::traces && strip_.keep == wave::Keep::lattice) {  // whose spacing is a multiple of kRows
      if (strip_.is_kept_row(last_row) && is_real(last_row, column))
        strip_.in_row(last_row, column) = cells_[kRows - 1];
      if (!strip_.is_kept_column(column)) return;
      Cell* const line = &strip_.in_column(strip_.region.first_row(column), column);
      for_each_cell(column, [&](int row, const Cell& cell) { line[row - strip_.region.first_row(column)] = cell; });
    }
  }

  /// Looks at the cells only if their peak reaches the bar.
  __device__ SPECWAVE_INLINE void seek_best(int column, bool may_leave_band) {
    constexpr int group_rows = std::min(kRows, int{tuning::wave::gpu_rows_per_peak});
    typename Summary::Score peaks[kRows / group_rows];
    auto peak = Summary::least_score;
    SPECWAVE_UNROLL
    for (int group = 0; group < kRows / group_rows; ++group) {
      peaks[group] = Summary::least_score;
      SPECWAVE_UNROLL
      for (int k = group * group_rows; k < (group + 1) * group_rows; ++k) {
        const auto score = wave::score_of(strip_.recurrence, cells_[k]);
        peaks[group] = score > peaks[group] ? score : peaks[group];
      }
      peak = peaks[group] > peak ? peaks[group] : peak;
    }
    if (peak < bar_ || this_lane() > bottom_lane_ || !strip_.summary.is_beaten_by(peak, first_row_, column)) return;
    has_improved_ = true;

    // Few lanes come here at once, so a branch to the peak's group is cheaper than a choice among all cells.
    bool is_found = false;
    int first = 0;
    Cell cell = cells_[0];
    SPECWAVE_UNROLL
    for (int group = 0; group < kRows / group_rows; ++group) {
      if (!is_found && peaks[group] == peak) {
        asm volatile("");  // keeps the branch
        is_found = true;
        first = (group + 1) * group_rows - 1;
        cell = cells_[(group + 1) * group_rows - 1];
        SPECWAVE_UNROLL
        for (int k = (group + 1) * group_rows - 2; k >= group * group_rows; --k) {
          if (wave::score_of(strip_.recurrence, cells_[k]) != peak) continue;
          first = k;
          cell = cells_[k];
        }
      }
    }
    if (first_row_ + first <= strip_.bottom && (!may_leave_band || is_real(first_row_ + first, column)))
      return strip_.offer(first_row_ + first, column, cell);
#pragma unroll 1
    for (int row = first_row_; row < first_row_ + kRows; ++row) {
      if (is_real(row, column)) strip_.offer(row, column, cell_in_row(row));
    }
  }

  /// Every lane gets the merged summary.
  __device__ SPECWAVE_INLINE void share_best() {
#pragma unroll 1
    for (int distance = 1; distance < warp_size; distance *= 2)
      strip_.summary.merge(value_in_lane(strip_.summary, this_lane() ^ distance));
    has_improved_ = false;
  }

  __device__ SPECWAVE_INLINE void finish() {
    if (strip_.last_column() == strip_.region.right)
      for_each_cell(strip_.region.right, [&](int row, const Cell& cell) { strip_.at_right(row, cell); });
    share_best();
    if (this_lane() == 0) strip_.store_summary();
  }

  wave::Strip<Sweep>& strip_;
  const Inputs& inputs_;
  Shared& shared_;
  int first_row_;
  int first_column_;
  int bottom_lane_;
  unsigned own_columns_;
  bool has_improved_ = false;

  /// The best score that the warp had found by the last chunk, or that this lane or one above has found since. It moves
  /// down as fast as a gap does, so the lanes below a good alignment stay quiet.
  typename Summary::Score bar_ = Summary::least_score;

  typename Inputs::RowValue rows_[kRows];
  Cell cells_[kRows];
  Cell corner_;  ///< above and to the left of the lane's next first cell
};

/// Never called; see device_check.cuh. The cell function is called from device code anyway.
template <class Sweep>
__device__ void recurrence_must_be_marked_SPECWAVE_FN(const typename Sweep::Recurrence& recurrence) {
  using Recurrence = typename Sweep::Recurrence;
  [[maybe_unused]] const Around<typename Sweep::Cell> cells{recurrence.border(0, 0), {}, {}, {}};
  [[maybe_unused]] int layer = 0;
  if constexpr (wave::HasOutside<Recurrence>) static_cast<void>(recurrence.outside());
  if constexpr (wave::HasGuess<Recurrence>) static_cast<void>(recurrence.guess(0, 0));
  if constexpr (wave::HasScore<Recurrence>) static_cast<void>(recurrence.score(cells.cell));
  if constexpr (wave::HasIncrement<Recurrence>) static_cast<void>(recurrence.increment(cells.cell));
  if constexpr (Sweep::traces && Sweep::has_table) {
    static_cast<void>(recurrence.back(layer, cells, std::int8_t{}));
  } else if constexpr (Sweep::traces) {
    static_cast<void>(recurrence.back(layer, cells, typename Sweep::RowInput{}, typename Sweep::ColumnInput{}));
  }
}

template <class Sweep>
struct StripLaunch {
  Sweep sweep;
  const wave::Task* tasks;
  int count;
  int leaders;
  unsigned warps;  ///< of each thread block, that take tasks
  int* counters;   ///< all 0: the tasks taken, and then each leader's progress
  RoundingProbe rounding;
  bool* rounds_wrongly;
};

/// A warp takes the next task when it is free. So a task waits only for one that is running, in whichever order the
/// thread blocks start.
template <class Sweep, int kRows>
__global__ void __launch_bounds__(tuning::gpu::warps_per_thread_block* warp_size,
                                  tuning::gpu::max_warps_per_multiprocessor / tuning::gpu::warps_per_thread_block)
    strip_kernel(const __grid_constant__ StripLaunch<Sweep> launch) {
  using Recurrence = typename Sweep::Recurrence;
  using Kernel = WarpStrip<Sweep, kRows>;
  __shared__ cub::Uninitialized<typename Kernel::Shared> shared[tuning::gpu::warps_per_thread_block];
  const wave::Work& work = launch.sweep.work;
  // NOLINTNEXTLINE(readability-simplify-boolean-expr)
  if (false) recurrence_must_be_marked_SPECWAVE_FN<Sweep>(launch.sweep.recurrence);
  if (!launch.rounding.is_exact()) *launch.rounds_wrongly = true;

  const Recurrence* recurrence = &launch.sweep.recurrence;
  if constexpr (sizeof(Recurrence) > tuning::wave::gpu_max_argument_bytes) {
    __shared__ cub::Uninitialized<Recurrence> copy;
    for (std::size_t i = threadIdx.x; i < sizeof(Recurrence); i += blockDim.x)
      reinterpret_cast<std::byte*>(&copy)[i] = reinterpret_cast<const std::byte*>(recurrence)[i];
    recurrence = &copy.Alias();
  }
  const InputsOf<Sweep> inputs(work);
  __syncthreads();

  while (threadIdx.x / warp_size < launch.warps) {
    const int ticket = value_in_lane(this_lane() == 0 ? atomicAdd(launch.counters, 1) : 0, 0);
    if (ticket >= launch.count) return;
    const wave::Task task = launch.tasks[ticket];
    int* const progress = launch.counters + 1;
    const Relay relay{task.leader == wave::Task::none ? nullptr : progress + task.leader,
                      ticket < launch.leaders ? progress + ticket : nullptr};
    typename wave::Strip<Sweep>::Summary best;  // of the strips before, which few cells of the next will beat
    for (int top = task.top; top < task.bottom; top += work.strip_rows) {
      wave::Strip<Sweep> strip(*recurrence, work, task, top);
      if (Sweep::seeks_best && !strip.begins_leg()) strip.summary = best;  // a repair may replace the last leg alone
      Kernel(strip, inputs, shared[threadIdx.x / warp_size].Alias()).run(relay);
      if constexpr (Sweep::seeks_best) best = strip.summary;
    }
  }
}

}  // namespace specwave::detail::gpu
