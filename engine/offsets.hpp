// The offsets of a batch: checked, measured and brought to one type, wherever they lie.
#pragma once

#include <specwave/engine/buffer.hpp>
#include <specwave/engine/layout.hpp>
#include <specwave/kernels/column.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/workspace.hpp>

#include <cstddef>
#include <type_traits>

namespace specwave::detail {

/// For each offset, the length of the series that it ends; or, if it is wrong, more than any length, and the more the
/// earlier it comes.
template <class Offset>
struct CheckOffset {
  Column<const Offset> offsets;
  Index series;
  Index rows;
  Index* copy;  ///< may be null

  SPECWAVE_FN Index operator()(Index i) const {
    const auto offset = static_cast<Index>(offsets[i]);
    const Index before = i == 0 ? 0 : static_cast<Index>(offsets[i - 1]);
    if (copy != nullptr) copy[i] = offset;
    const bool is_right =
        0 <= before && before <= offset && offset <= (i == 0 ? 0 : rows) && (i < series || offset == rows);
    return is_right ? offset - before : 2 * max_rows - i;
  }
};

/// Throws std::invalid_argument, which says what is wrong with offset `i`.
[[noreturn]] void refuse_offset(const Layout& layout, Index i, Index offset, Index before);

/// Sets the layout's `longest` and `offsets`. `processor` must be one that reaches them where they lie, and a copy of
/// them goes to `kept` on the host and to its scratch memory on the device.
template <class Offset, class Processor>
void measure_offsets(Processor& processor, Layout& layout, Buffer<Index>& kept) {
  const Extent given = layout.offsets;
  const Column<const Offset> offsets = given.column<const Offset>();
  Index* copy = nullptr;
  if (!std::is_same_v<std::make_signed_t<Offset>, Index> || !given.is_dense()) {
    const auto count = static_cast<std::size_t>(given.count);
    copy = given.place == Place::host ? (kept = Buffer<Index>(count)).data()
                                      : reinterpret_cast<Index*>(processor.scratch(count * sizeof(Index)));
    layout.offsets = Extent::of(copy, given.count, given.place);
  }
  layout.longest = processor.max_of(given.count, CheckOffset<Offset>{offsets, layout.series, layout.rows, copy});
  if (layout.longest > max_rows) {
    const Index wrong = 2 * max_rows - layout.longest;
    Offset pair[2] = {};
    processor.fetch(&pair[1], &offsets[wrong], sizeof(Offset));
    if (wrong > 0) processor.fetch(&pair[0], &offsets[wrong - 1], sizeof(Offset));
    refuse_offset(layout, wrong, static_cast<Index>(pair[1]), static_cast<Index>(pair[0]));
  }
  const bool are_equal = layout.series == 0 || layout.longest <= layout.rows / layout.series;
  if (are_equal) layout.offsets = {};
}

inline void bring_offsets_to_host(Workspace& workspace, Layout& layout, Buffer<Index>& kept) {
  if (layout.offsets.place != Place::device) return;
  kept = Buffer<Index>(static_cast<std::size_t>(layout.offsets.count));
  workspace.fetch(kept.data(), layout.offsets.first, kept.size() * sizeof(Index));
  layout.offsets = Extent::of(kept.data(), layout.offsets.count);
}

}  // namespace specwave::detail
