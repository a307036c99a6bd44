#include <specwave/engine/stage.hpp>

#include <algorithm>
#include <optional>
#include <string>

namespace specwave::detail {

using Contents = Workspace::Contents;

Stage::Stage(Workspace& workspace, const Layout& layout, const Chunk& chunk, Progress* stream, Progress& split)
    : workspace_(workspace),
      layout_(layout),
      chunk_(chunk),
      is_streamed_(stream != nullptr),
      progress_(stream != nullptr ? stream : (chunk.is_split() ? &split : nullptr)),
      resumes_(chunk.rows_before > 0 || (stream != nullptr && stream->has_begun())),
      first_carried_(stream == nullptr
                         ? 0
                         : (layout.backward ? layout.series - chunk.first_series - chunk.series : chunk.first_series)) {
  const bool is_ragged = layout.offsets.place != Place::nowhere && chunk.series > 1;
  const Extent offsets = is_ragged ? layout.slice(layout.offsets, chunk.first_series, chunk.series + 1) : Extent{};
  batch_ = batch_of(layout, chunk, is_ragged ? workspace.read(offsets, Contents::other) : offsets);
  if (progress_ == nullptr) return;

  const Progress::Part done = carry_on_host(typeid(Series), sizeof(Index));
  before_ = done.old_values;
  Batch on_host = batch_of(layout, chunk, offsets);
  on_host.before = before_.column<const Index>();
  for (Index i = 0; i < chunk.series; ++i) {
    const Series series = on_host.series(i);
    done.new_values.column<Index>()[i] = series.done(series.end);
  }
}

const Batch& Stage::batch() {
  if (resumes_ && !batch_.before) {
    batch_.before = oriented(workspace_.read(oriented(before_), Contents::other)).column<const Index>();
  }
  return batch_;
}

Index Stage::rows_before_first_series() const { return resumes_ ? before_.column<const Index>()[0] : 0; }

Extent Stage::read_rows(const Extent& all) {
  return oriented(workspace_.read(layout_.slice(all, chunk_.first_row, chunk_.rows), Contents::rows));
}

Extent Stage::write_rows(const Extent& all) {
  return oriented(workspace_.write(layout_.slice(all, chunk_.first_row, chunk_.rows), Contents::rows));
}

Extent Stage::read_series(const Extent& all) {
  return oriented(workspace_.read(layout_.slice(all, chunk_.first_series, chunk_.series), Contents::other));
}

Extent Stage::write_series(const Extent& all) {
  return oriented(write(layout_.slice(all, chunk_.first_series, chunk_.series)));
}

Extent Stage::read_shared(const Extent& all) {
  return workspace_.read(all.slice(layout_.backward ? chunk_.rows_after : chunk_.rows_before, chunk_.longest),
                         Contents::rows);
}

Extent Stage::repeat(const Extent& one) {
  Extent values = workspace_.read(one, Contents::other);
  values.stride_bytes = 0;
  return values;
}

Progress::Part Stage::carry_on_host(std::type_index type, Index value_bytes) {
  if (progress_ == nullptr) return {};
  const Progress::Part all = progress_->part(parts_++, type, value_bytes);
  return {resumes_ ? oriented(all.old_values.slice(first_carried_, chunk_.series)) : Extent{},
          oriented(all.new_values.slice(first_carried_, chunk_.series))};
}

Progress::Part Stage::carry(std::type_index type, Index value_bytes) {
  const Progress::Part part = carry_on_host(type, value_bytes);
  if (progress_ == nullptr || value_bytes == 0) return {};
  return {resumes_ ? oriented(workspace_.read(oriented(part.old_values), Contents::other)) : Extent{},
          oriented(write(oriented(part.new_values)))};
}

Extent Stage::scratch(Index count, Index value_bytes) {
  return Extent{.count = count, .value_bytes = value_bytes}.packed_at(scratch<std::byte>(count * value_bytes));
}

void Stage::check_carried() const {
  if (progress_ != nullptr) progress_->expect_parts(parts_);
}

void Stage::finish(bool is_last) {
  workspace_.finish_chunk(is_last);
  if (progress_ != nullptr) progress_->commit(first_carried_, chunk_.series);
}

void check_series_in_step(std::span<const Use> uses, const Layout& layout, const Progress& stream) {
  if (!stream.has_begun() || std::ranges::count(uses, Use::Per::row_in_series, &Use::per) == 0) return;
  Layout forward = layout;
  forward.backward = false;
  const Batch batch =
      batch_of(forward, {.series = layout.series, .rows = layout.rows, .longest = layout.longest}, layout.offsets);
  std::optional<Index> usual;
  for (Index i = 0; i < layout.series; ++i) {
    const Index rows = batch.begin_of(i + 1) - batch.begin_of(i);
    const Index done = stream.rows_done()[i];
    // Backward, series may begin in different chunks, but all end together.
    const bool is_in_step =
        layout.backward ? done == 0 || rows == layout.longest : rows == 0 || done == usual.value_or(done);
    if (!is_in_step)
      refuse("a stream with a shared range needs its series at the same row, but series " + std::to_string(i) +
             " is not");
    if (rows > 0) usual = done;
  }
}

void prefetch_rows(Workspace& workspace, std::span<const Use> uses, const Layout& layout, const Chunk& next) {
  for (const Use& use : uses) {
    if (use.per == Use::Per::row && !use.is_written)
      workspace.prefetch(layout.slice(use.extent, next.first_row, next.rows));
  }
}

}  // namespace specwave::detail
