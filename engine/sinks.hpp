// How each kind of output is checked, becomes a leaf of a chunk's sink, and is completed once the chunk has run.
#pragma once

#include <specwave/engine/layout.hpp>
#include <specwave/engine/outputs.hpp>
#include <specwave/engine/stage.hpp>
#include <specwave/engine/tree.hpp>
#include <specwave/kernels/cpu/instruction_set.hpp>
#include <specwave/kernels/grid.hpp>
#include <specwave/kernels/sink.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace specwave::detail {

using OutputUses = std::array<Use, 3>;

/// One output through a whole call. Each has
///   takes<Field>     whether it can take this field of what the step returns
///   uses()           its ranges
///   scratch_bytes    that it needs for 64 rows
///   leaf(stage, processor) before a chunk runs, and finish(stage, processor) after it
template <class Part>
class Sinker;

struct NeedsNothingMore {
  static constexpr Index scratch_bytes = 0;
  static constexpr bool runs_on_device = true;
  static void finish(Stage& /*stage*/, auto& /*processor*/) {}
};

template <>
class Sinker<Discard> : public NeedsNothingMore {
 public:
  static constexpr bool on_device = false;
  template <class Field>
  static constexpr bool takes = true;

  Sinker(Discard /*part*/, Index /*cells*/) {}
  static OutputUses uses() { return {}; }
  static Drop leaf(Stage& /*stage*/, auto& /*processor*/) { return {}; }
};

template <class T, Place kPlace>
  requires(!std::is_const_v<T>)
class Sinker<View<T, kPlace>> : public NeedsNothingMore {
 public:
  static constexpr bool on_device = kPlace == Place::device;
  template <class Field>
  static constexpr bool takes = std::is_convertible_v<Field, T> && Plain<T>;

  Sinker(const View<T, kPlace>& view, Index cells) : use_{view.extent, Use::Per::row, "output", true, cells} {}
  OutputUses uses() const { return {use_}; }
  Store<T> leaf(Stage& stage, auto& /*processor*/) const {
    return {stage.write_rows(use_.whole()).template column<T>()};
  }

 private:
  Use use_;
};

template <class T, class Operation>
struct FoldSums {
  using Value = T;
  const T* group_sums;
  Operation operation;
  T empty;

  SPECWAVE_FN T identity() const { return empty; }
  SPECWAVE_FN T of_group(Index slot, bool /*is_open*/) const { return group_sums[slot]; }
  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN T combine(const T& earlier, const T& later) const { return static_cast<T>(operation(earlier, later)); }
};

/// Each row holds the sum within its group; this adds the groups before, in the tree's own order, so that the last row
/// has the total's bits. kThreads neighbours share a group.
template <class T, int kThreads>
struct AddEarlierGroups {
  Tree<FoldSums<T, Plus>> tree;
  Batch batch;
  Column<T> rows;

  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN void operator()(Index item) const {
    const Group group = Grouping{sum_group_shift}.group_in(batch, item / kThreads);
    if (!group.exists) return;
    T earlier[max_tree_levels];
    for (int level = 0; level < max_tree_levels; ++level)
      earlier[level] = tree.earlier_in_node(level, group.series, group.number);
    const auto add_earlier = [&](T& sum) SPECWAVE_INLINE_LAMBDA {
      T all = sum;
      SPECWAVE_UNROLL
      for (const T in_node : earlier) all = Plus{}(in_node, all);
      sum = all;
    };
    const Column<T> own{rows.data + (group.begin + item % kThreads) * rows.stride, kThreads * rows.stride};
    const Index count = ceil_div<Index>(group.end - group.begin - item % kThreads, kThreads);
    constexpr int most = (1 << sum_group_shift) / kThreads;
    if (count < most || rows.stride != 1) {
      for (Index i = 0; i < count; ++i) add_earlier(own[i]);
    } else if constexpr (kThreads == 1) {
      cpu::for_each_lane<most>([&](int i) SPECWAVE_INLINE_LAMBDA { add_earlier(own.data[i]); });
    } else {  // of a known shape, so that all loads go out at once
      SPECWAVE_UNROLL
      for (Index i = 0; i < most; ++i) add_earlier(own.data[i * kThreads]);
    }
  }
};

template <class ViewType, class Operation, bool kRunning>
class Sinker<Reduction<ViewType, Operation, kRunning>> {
  using T = typename ViewType::Value;
  using SumTree = Tree<FoldSums<T, Operation>>;

 public:
  static constexpr bool on_device = ViewType::on_device;
  static constexpr bool runs_on_device = RunsOnDevice<Operation>;
  static constexpr Index scratch_bytes = sizeof(T);
  template <class Field>
  static constexpr bool takes =
      std::is_convertible_v<Field, T> && Plain<T> && !(std::is_integral_v<T> && std::is_floating_point_v<Field>);

  Sinker(const Reduction<ViewType, Operation, kRunning>& part, Index /*cells*/) : part_(part) {}

  OutputUses uses() const {
    return {Use{part_.view.extent, kRunning ? Use::Per::row : Use::Per::series, kRunning ? "output" : "total", true}};
  }

  Accumulate<T, Operation, kRunning> leaf(Stage& stage, auto& /*processor*/) {
    using Open = typename SumTree::Open;
    const Progress::Part open = stage.carry(typeid(SumTree), sizeof(Open));
    sums_ = stage.scratch<T>(Grouping{sum_group_shift}.slots(stage.batch()));
    column_ =
        (kRunning ? stage.write_rows(part_.view.extent) : stage.write_series(part_.view.extent)).template column<T>();
    memory_ = {open.old_values.column<const Open>(), open.new_values.column<Open>(), kRunning ? sums_ : nullptr,
               kRunning ? Column<T>{} : column_};
    return {column_, sums_, open.old_values.column<const T>(), part_.operation, part_.identity};
  }

  template <class Processor>
  void finish(Stage& stage, Processor& processor) const {
    constexpr Grouping groups{sum_group_shift};
    SumTree tree({sums_, part_.operation, part_.identity}, stage.batch(), groups, memory_);
    tree.build(stage, processor);
    if constexpr (kRunning) {
      constexpr int threads = Processor::threads_per_group;
      processor.for_each(groups.slots(stage.batch()) * threads, groups.rows(),
                         AddEarlierGroups<T, threads>{tree, stage.batch(), column_});
    }
  }

 private:
  Reduction<ViewType, Operation, kRunning> part_;
  T* sums_ = nullptr;
  Column<T> column_;
  typename SumTree::Memory memory_;
};

}  // namespace specwave::detail
