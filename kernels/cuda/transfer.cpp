#include <specwave/kernels/cuda/transfer.hpp>

#include <specwave/kernels/config.hpp>
#include <specwave/kernels/cuda/copy.hpp>
#include <specwave/kernels/stopwatch.hpp>
#include <specwave/kernels/tuning.hpp>

#include <algorithm>
#include <exception>
#include <utility>

namespace specwave::detail::gpu {
namespace {

using Area = Device::Area;
using Queue = Device::Queue;

std::size_t bytes_of(const Extent& values) { return static_cast<std::size_t>(values.bytes()); }
std::size_t padded_bytes(const Extent& values) { return round_up<std::size_t>(bytes_of(values), max_value_alignment); }

/// Adds its lifetime to a total.
class Timed {
 public:
  explicit Timed(std::chrono::duration<double>& total, bool counts = true) : total_(total), counts_(counts) {}
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;
  ~Timed() {
    if (counts_) total_ += watch_.elapsed();
  }

 private:
  std::chrono::duration<double>& total_;
  bool counts_;
  Stopwatch watch_;
};

}  // namespace

Transfer::~Transfer() {
  if (is_finished_) return;
  device_.drain();
  if (std::uncaught_exceptions() > 0) device_.release_scratch();
}

Extent Transfer::read(const Extent& values, Contents contents) {
  if (values.place != Place::host || values.count == 0) return values;
  // Earlier work in the caller's stream may still be filling a pinned input.
  if (!has_waited_for_caller_ && Device::device_address(values.first) != nullptr) {
    device_.wait(Queue::work);
    has_waited_for_caller_ = true;
  }

  const Timed timed(time_);
  const auto& known = bulk_[turn_].inputs;
  auto found = std::ranges::find(known, values, &Crossing::host);
  if (contents != Contents::rows) found = known.end();  // the same address may hold other values by now
  if (found == known.end() && fits(staged_inputs_, values)) {
    const Crossing crossing = put_on(staged_inputs_, values, contents);
    copy_on_host(values.packed_at(crossing.pinned), values, Reader::bus);
    return values.packed_at(crossing.device);
  }
  std::byte* const memory = found == known.end() ? upload(turn_, values, contents).device : found->device;
  device_.follow(Queue::work, Queue::upload);
  return values.packed_at(memory);
}

Extent Transfer::write(const Extent& values, Contents contents) {
  if (values.place != Place::host || values.count == 0) return values;
  const Crossing& crossing = fits(staged_outputs_, values)
                                 ? staged_.emplace_back(put_on(staged_outputs_, values, contents))
                                 : bulk_[turn_].outputs.emplace_back(reserve_bulk(turn_, values, contents, true));
  return values.packed_at(crossing.device);
}

void Transfer::prefetch(const Extent& rows) {
  if (rows.place != Place::host || bytes_of(rows) <= tuning::gpu::max_staged_bytes) return;
  const Timed timed(time_);
  const auto& known = bulk_[1 - turn_].inputs;
  if (!std::ranges::contains(known, rows, &Crossing::host)) upload(1 - turn_, rows, Contents::rows);
}

std::byte* Transfer::scratch(std::size_t bytes) { return device_.reserve(Area::scratch, take_scratch_number(), bytes); }

void Transfer::send(void* to, const void* from, std::size_t bytes) { device_.send(to, from, bytes); }

void Transfer::fetch(void* to, const void* from, std::size_t bytes) {
  queue(take_upload());
  device_.copy(Queue::work, to, from, bytes);
  device_.wait(Queue::work);
}

void Transfer::finish_chunk(bool is_last) {
  queue(take_download());
  device_.finish_work();
  const Timed timed(time_, !staged_.empty() || !bulk_[0].outputs.empty() || !bulk_[1].outputs.empty());
  deliver(staged_);

  // The last chunk's rows have had this one's time to arrive. This chunk's leave while those are unpacked.
  std::vector<Crossing>& earlier = bulk_[1 - turn_].outputs;
  std::vector<Crossing>& own = bulk_[turn_].outputs;
  if (!earlier.empty()) device_.wait(Queue::download);
  for (const Crossing& crossing : own) {
    device_.copy(Queue::download, crossing.pinned != nullptr ? crossing.pinned : crossing.host.first, crossing.device,
                 bytes_of(crossing.host));
  }
  deliver(earlier);
  const auto is_needed_now = [&](const Crossing& crossing) { return is_last || crossing.contents != Contents::rows; };
  if (std::ranges::any_of(own, is_needed_now)) {
    device_.wait(Queue::download);
    deliver(own);
  }

  bulk_[turn_].inputs.clear();
  turn_ = 1 - turn_;
  free_scratches();
  staged_inputs_.used = staged_inputs_.crossed = staged_outputs_.used = staged_outputs_.crossed = 0;
  is_finished_ = is_last;
}

KernelCopy Transfer::take_upload() {
  Stage& stage = staged_inputs_;
  const std::size_t first = std::exchange(stage.crossed, stage.used);
  return {stage.device + first, stage.pinned + first, stage.used - first};
}

KernelCopy Transfer::take_download() {
  Stage& stage = staged_outputs_;
  const std::size_t first = std::exchange(stage.crossed, stage.used);
  return {stage.pinned + first, stage.device + first, stage.used - first};
}

void Transfer::queue(const KernelCopy& copy) {
  if (copy.bytes > 0) device_.copy(Queue::work, copy.to, copy.from, copy.bytes);
}

bool Transfer::fits(const Stage& stage, const Extent& values) {
  return bytes_of(values) <= tuning::gpu::max_staged_bytes &&
         stage.used + padded_bytes(values) <= tuning::gpu::stage_bytes;
}

Transfer::Crossing Transfer::put_on(Stage& stage, const Extent& values, Contents contents) {
  if (stage.pinned == nullptr) {
    const std::size_t number = &stage == &staged_inputs_ ? 0 : 1;
    stage.device = device_.reserve(Area::stage, number, tuning::gpu::stage_bytes);
    stage.pinned = device_.reserve(Area::pinned_stage, number, tuning::gpu::stage_bytes);
  }
  const std::size_t first = std::exchange(stage.used, stage.used + padded_bytes(values));
  return {values, stage.pinned + first, stage.device + first, contents};
}

Transfer::Crossing Transfer::reserve_bulk(std::size_t turn, const Extent& values, Contents contents, bool is_output) {
  const Bulk& bulk = bulk_[turn];
  const std::size_t number = 4 * (is_output ? bulk.outputs : bulk.inputs).size() + (is_output ? 2 : 0) + turn;
  const bool is_pinned = values.is_dense() && Device::is_pinned(values.first, bytes_of(values));
  return {values, is_pinned ? nullptr : device_.reserve(Area::pinned_bulk, number, bytes_of(values)),
          device_.reserve(Area::bulk, number, bytes_of(values)), contents};
}

const Transfer::Crossing& Transfer::upload(std::size_t turn, const Extent& values, Contents contents) {
  const Crossing& crossing = bulk_[turn].inputs.emplace_back(reserve_bulk(turn, values, contents, false));
  if (crossing.pinned != nullptr) copy_on_host(values.packed_at(crossing.pinned), values, Reader::bus);
  device_.copy(Queue::upload, crossing.device, crossing.pinned != nullptr ? crossing.pinned : values.first,
               bytes_of(values));
  return crossing;
}

void Transfer::deliver(std::vector<Crossing>& outputs) {
  for (const Crossing& crossing : outputs) {
    if (crossing.pinned != nullptr) copy_on_host(crossing.host, crossing.host.packed_at(crossing.pinned), Reader::host);
  }
  outputs.clear();
}

}  // namespace specwave::detail::gpu
