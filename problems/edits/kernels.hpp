// The seam between planning, which is written once for the host, and the jobs that are compiled for each processor.
#pragma once

#include <specwave/engine/borrow.hpp>
#include <specwave/engine/cpu.hpp>
#include <specwave/engine/cuda.hpp>
#include <specwave/engine/for_each.hpp>
#include <specwave/engine/report.hpp>
#include <specwave/engine/wavefront/grids.hpp>
#include <specwave/engine/wavefront/results.hpp>
#include <specwave/problems/edits/furthest.hpp>
#include <specwave/problems/edits/lanes.hpp>
#include <specwave/problems/edits/letters.hpp>
#include <specwave/problems/edits/tiles.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <variant>
#include <vector>

namespace specwave::detail::edits {

using Job = std::variant<ReadIupac, Pack, GatherTiles, MeasureNear, TraceParts, RunLanes<Letters<2>>,
                         RunLanes<Letters<5>>, RunLanes<Letters<8>>, RunLanes<Letters<21>>, RunLanes<Letters<4, true>>>;

/// What memory on the processor is for. Each use lasts until the next of its kind and side.
enum class Room { letters, sets, planes, offsets, runs, tiles, items, values, columns, results, first_row };

struct Slot {
  // NOLINTNEXTLINE(*-explicit-*)
  Slot(Room room, std::size_t side = 0) : number(2 * static_cast<std::size_t>(room) + side) {}

  std::size_t number;
};

/// Gives a call's slots numbers to `borrow`: above those that callers have, and those of any search from whose callback
/// the call was made.
class SlotNumbers {
 public:
  SlotNumbers() { next_free = end(); }
  SlotNumbers(const SlotNumbers&) = delete;
  SlotNumbers& operator=(const SlotNumbers&) = delete;
  ~SlotNumbers() { next_free = first_; }

  std::size_t of(Slot slot) const { return first_ + slot.number; }
  std::size_t first() const { return first_; }
  std::size_t end() const { return of({Room::first_row, 1}) + 1; }

 private:
  static inline thread_local std::size_t next_free = first_borrowed_by_problems + 1;  // after Viterbi's
  std::size_t first_ = next_free;
};

/// A batch of grids for TileRecurrence; the rows come first. Only the offsets lie on the host.
struct TileGrids {
  Alphabet alphabet;
  const Bits* inputs[2];
  std::vector<Index> offsets[2];
  Band band;
  const Deltas* first_row;
};

using TileResults = Solution<WithLastRow<std::int64_t, Tile>, true>;

class Kernels {
 public:
  Kernels(const Kernels&) = delete;
  Kernels& operator=(const Kernels&) = delete;
  virtual ~Kernels() = default;

  virtual unsigned run(const Job& job, Index count, const ItemCost& cost) = 0;
  virtual TileResults run(const TileGrids& grids) = 0;

  template <class T>
  T* room_for(Slot slot, Index count) {
    return reinterpret_cast<T*>(reserve(slot, static_cast<std::size_t>(count) * sizeof(T)));
  }

  /// Host values where the jobs can read them.
  template <class T>
  const T* bring(Slot slot, std::span<const T> values) {
    if (!is_gpu) return values.data();
    std::byte* const memory = reserve(slot, values.size_bytes());
    send_bytes(std::as_bytes(values), memory);
    return reinterpret_cast<const T*>(memory);
  }

  /// Where jobs write these host values, which `collect` then fills.
  template <class T>
  T* outlet(Slot slot, std::span<T> values) {
    return is_gpu && !values.empty() ? room_for<T>(slot, std::ssize(values)) : values.data();
  }

  template <class T>
  void collect(const T* from, std::span<T> values) {
    if (is_gpu) fetch_bytes(reinterpret_cast<const std::byte*>(from), std::as_writable_bytes(values));
  }

  /// Calls `visit(item, scratch)` on the host's threads.
  template <class Visit>
  void on_host(std::size_t count, const ItemCost& cost, const Visit& visit) {
    for_each(host(), static_cast<Index>(count), cost, [&](Index item, std::byte* scratch) {
      visit(static_cast<std::size_t>(item), scratch);
      return 0U;
    });
  }

  /// Runs a job of `for_each_group` that only a CPU has, and returns its flags.
  template <class GroupJob>
  unsigned groups_on_host(Index count, const ItemCost& cost, const GroupJob& job) {
    const ItemsRun done = for_each_group(host(), count, cost, job);
    report.threads = std::max(report.threads, done.threads);
    return done.flags;
  }

  const bool is_gpu;
  const int threads;  ///< of a CPU
  const Index lanes;  ///< that run at once at full pace
  Report& report;

 protected:
  Kernels(bool on_gpu, int thread_count, Index lane_count, Report& into)
      : is_gpu(on_gpu), threads(thread_count), lanes(lane_count), report(into) {}

 private:
  virtual Cpu& host() = 0;
  virtual std::byte* reserve(Slot slot, std::size_t bytes) = 0;
  virtual void send_bytes(std::span<const std::byte> from, std::byte* to) = 0;
  virtual void fetch_bytes(const std::byte* from, std::span<std::byte> to) = 0;
};

/// They say in the report what runs. A GPU checks that it can reach the device ranges among `letters`.
std::unique_ptr<Kernels> kernels_on(Cpu& backend, std::span<const Extent> letters, Report& report);
std::unique_ptr<Kernels> kernels_on(Cuda& backend, std::span<const Extent> letters, Report& report);

}  // namespace specwave::detail::edits
