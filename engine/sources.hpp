// How each kind of input is checked, and becomes a leaf of a chunk's source.
#pragma once

#include <specwave/engine/inputs.hpp>
#include <specwave/engine/layout.hpp>
#include <specwave/engine/stage.hpp>
#include <specwave/kernels/source.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <type_traits>

namespace specwave::detail {

template <class T, Place kPlace>
Use input_use(const View<T, kPlace>& view) {
  return {view.extent, Use::Per::row, "input"};
}

inline Use input_use(const RowNumbers& numbers) {
  return {{.count = numbers.count.value_or(0)}, numbers.count ? Use::Per::row : Use::Per::anything, "input"};
}

template <class View>
Use input_use(const Shared<View>& shared) {
  return {shared.view.extent, Use::Per::row_in_series, "input"};
}

template <class View>
Use input_use(const PerSeries<View>& values) {
  return {values.view.extent, Use::Per::series, "input"};
}

template <class Inner>
Use input_use(const Lagged<Inner>& lagged) {
  return input_use(lagged.inner);
}

template <class T, Place kPlace>
ByRow<std::remove_const_t<T>> input_leaf(const View<T, kPlace>& view, Stage& stage, auto& /*processor*/) {
  return {stage.read_rows(view.extent).template column<const T>()};
}

RowNumber input_leaf(const RowNumbers& /*numbers*/, Stage& stage, auto& /*processor*/) {
  if (stage.layout().backward && stage.is_streamed()) refuse("a backward stream cannot know its rows' numbers");
  return {stage.layout().backward, stage.chunk().rows_after};
}

template <class View>
ByRowInSeries<typename View::Value> input_leaf(const Shared<View>& shared, Stage& stage, auto& /*processor*/) {
  auto column = stage.read_shared(shared.view.extent).template column<const typename View::Value>();
  if (stage.layout().backward) column.stride = -column.stride;
  return {column, stage.layout().backward};
}

template <class View>
BySeries<typename View::Value> input_leaf(const PerSeries<View>& values, Stage& stage, auto& /*processor*/) {
  return {stage.read_series(values.view.extent).template column<const typename View::Value>()};
}

constexpr Index max_streamed_lag = Index{1} << 30;

/// Keeps what a lag would give for the rows after each series' end.
template <class Leaf>
struct KeepHistory {
  Leaf lag;
  Batch batch;
  Column<typename Leaf::Value> history;

  SPECWAVE_FN void operator()(Index item) const {
    const Series series = batch.series(item / lag.rows);
    (&history[series.index])[item % lag.rows] = lag.at(series, series.end + item % lag.rows);
  }
};

template <class Inner>
auto input_leaf(const Lagged<Inner>& lagged, Stage& stage, auto& processor) {
  using Value = typename Inner::Value;
  using Leaf = Lag<decltype(input_leaf(lagged.inner, stage, processor))>;
  if (stage.is_streamed() && lagged.rows > max_streamed_lag)
    refuse("a stream keeps a lag's rows, and so takes at most 2^30, got " + std::to_string(lagged.rows));
  const Index rows = stage.is_streamed() ? lagged.rows : std::min(lagged.rows, stage.layout().longest);
  const Progress::Part history = stage.carry(typeid(Lagged<View<Value, Place::host>>), rows * Index{sizeof(Value)});
  const Leaf leaf{input_leaf(lagged.inner, stage, processor), rows, lagged.fill,
                  history.old_values.column<const Value>()};
  if (history.new_values.place != Place::nowhere) {
    processor.for_each(stage.chunk().series * rows, 1,
                       KeepHistory<Leaf>{leaf, stage.fresh_batch(), history.new_values.column<Value>()});
  }
  return leaf;
}

template <class Part>
concept InputPart = requires(const Part& part) { input_use(part); };

/// The inputs of a call.
template <class ZipType>
struct Inputs {
  static constexpr bool are_valid = false;
};

template <bool kZipped, InputPart... Parts>
struct Inputs<Zip<kZipped, Parts...>> {
  using Value = InputFrom<kZipped, typename Parts::Value...>;
  static constexpr bool are_valid = true;
  static constexpr bool on_device = (Parts::on_device || ...);

  static std::array<Use, sizeof...(Parts)> uses(const Zip<kZipped, Parts...>& zip) {
    return std::apply([](const Parts&... parts) { return std::array{input_use(parts)...}; }, zip.parts);
  }

  static auto source(const Zip<kZipped, Parts...>& zip, Stage& stage, auto& processor) {
    const auto bind = [&](const Parts&... parts) {
      // Braces evaluate from left to right, which is the order in which parts carry things along.
      return Source<kZipped, decltype(input_leaf(parts, stage, processor))...>{
          {input_leaf(parts, stage, processor)...}};
    };
    return std::apply(bind, zip.parts);
  }
};

template <class Input>
using InputsOf = Inputs<decltype(arranged(std::declval<const Input&>()).zip)>;

/// The call's rows and series. With offsets it still lacks `longest`, and they are as yet unchecked.
template <class ZipType, class Lengths>
Layout layout_of(const Arranged<ZipType, Lengths>& input) {
  const auto uses = Inputs<ZipType>::uses(input.zip);
  std::optional<Index> rows = common_rows(uses);
  Layout layout;
  if constexpr (std::is_same_v<Lengths, EqualLengths>) {
    layout = equal_layout(input.lengths, rows);
  } else if constexpr (is_view<Lengths>) {
    const Extent& offsets = input.lengths.extent;
    if (offsets.count == 0 || offsets.first == nullptr)
      refuse("a batch needs one offset more than it has series, so at least one");
    if (!rows && Lengths::on_device) refuse("no input has a value for each row; add rows(n)");
    if (!rows) {
      const auto last = offsets.column<const typename Lengths::Value>()[offsets.count - 1];
      rows = checked_count(static_cast<Index>(last), "a batch's offsets need to end");
    }
    layout = {.rows = *rows, .series = offsets.count - 1, .offsets = offsets, .is_batch = true};
  } else {
    if (!rows) refuse("no input has a value for each row; add rows(n)");
    layout = {.rows = *rows, .longest = *rows};
  }
  layout.backward = input.backward;
  return layout;
}

}  // namespace specwave::detail
