// Folds the values of each series' groups in a tree that depends on row numbers alone.
//
// A node folds 32 neighbours from left to right, three levels of nodes lie above the groups, and the root folds the
// upper ones. The last node of each level is *open*: it holds what is complete so far, and a later chunk goes on from
// it. So a float total has the same bits for any blocks, threads and chunks.
#pragma once

#include <specwave/engine/stage.hpp>
#include <specwave/kernels/column.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/series.hpp>

#include <algorithm>

namespace specwave::detail {

constexpr int max_tree_levels = 4;

/// A value for the groups, and one for each level above them.
template <class Value>
struct Levels {
  Value values[max_tree_levels + 1];

  SPECWAVE_FN Value& operator[](int level) { return values[level]; }
  SPECWAVE_FN const Value& operator[](int level) const { return values[level]; }
};

/// `Fold` has a `Value`, `identity()`, `combine(earlier, later)` and `of_group(slot, is_open)`.
template <class Fold>
class Tree {
 public:
  using Value = typename Fold::Value;

  /// A series' open group, open nodes and root.
  using Open = Levels<Value>;

  struct Memory {
    Column<const Open> resumed{};
    Column<Open> open{};        ///< absent unless a later chunk needs it
    Value* prefixes = nullptr;  ///< a slot for each group, if `before` is wanted; it may hold the groups' own values
    Column<Value> totals{};     ///< may be absent
  };

  Tree(const Fold& fold, const Batch& batch, Grouping groups, const Memory& memory)
      : fold_(fold), batch_(batch), groups_(groups), memory_(memory) {}

  void build(Stage& stage, auto& processor) {
    // A level whose nodes are longer than any series is the root already.
    while (!memory_.open && levels_ > 1 && batch_.longest < Index{1} << (groups_.shift + node_shift * (levels_ - 1)))
      --levels_;
    if (!memory_.open) memory_.open = {stage.scratch<Open>(batch_.count)};
    nodes_[0] = memory_.prefixes;
    for (int level = 1; level <= levels_; ++level) {
      const Index count = level == levels_ ? batch_.count : grouping(level).slots(batch_);
      if (level < levels_) nodes_[level] = stage.scratch<Value>(count);
      const Index children_each = grouping(level - 1).slots(batch_) / count;
      // A combination takes about as long as an addition for each byte.
      processor.for_each(count, children_each * Index{sizeof(Value)}, FoldLevel{*this, level});
    }
  }

  /// Once the tree is built: on one level, the fold of what lies in the same node before a series' group `number`.
  SPECWAVE_FN Value earlier_in_node(int level, const Series& series, Index number) const {
    if (level >= levels_) return fold_.identity();
    return nodes_[level][grouping(level).slot(series, number >> (node_shift * level))];
  }

  /// The fold of all groups before it. Like a total it goes from the inside out, as the nodes themselves were folded.
  SPECWAVE_FN Value before(const Series& series, Index number) const {
    Value value = earlier_in_node(0, series, number);
    for (int level = 1; level < levels_; ++level) value = fold_.combine(earlier_in_node(level, series, number), value);
    return value;
  }

  struct FoldLevel {
    Tree tree;
    int level;

    SPECWAVE_FN void operator()(Index item) const {
      if (level == tree.levels_) return tree.fold_root(tree.batch_.series(item));
      const Group node = tree.grouping(level).group_in(tree.batch_, item);
      if (node.exists) tree.nodes_[level][item] = tree.fold_node(level, node.series, node.number);
    }
  };

 private:
  static constexpr int node_shift = 5;
  static constexpr int root_shift = 62;

  SPECWAVE_FN Grouping grouping(int level) const {
    return {level == levels_ ? root_shift : groups_.shift + node_shift * level};
  }

  /// Returns the node's value, and leaves in each child's place the fold of the children before it.
  SPECWAVE_FN Value fold_node(int level, const Series& series, Index number) const {
    const Grouping children = grouping(level - 1);
    const int shift = grouping(level).shift - children.shift;
    const Index first_child = series.before >> children.shift;
    const Index open_child = series.done(series.end) >> children.shift;
    const Index base = children.slot(series, 0);
    Value* const places = nodes_[level - 1];
    const bool resumes = memory_.resumed && number == first_child >> shift;
    Value value = resumes ? memory_.resumed[series.index][level] : fold_.identity();

    // Several loads go out before the first store, which for all that the compiler knows could change them.
    constexpr int at_once = sizeof(Value) <= 16 ? 16 : (sizeof(Value) <= 64 ? 4 : 1);
    const Index end = base + std::min((number + 1) << shift, open_child);
    for (Index slot = base + std::max(number << shift, first_child); slot < end; slot += at_once) {
      Value loaded[at_once];
      const auto load = [&](const auto& value_of) {
        SPECWAVE_UNROLL
        for (int i = 0; i < at_once; ++i) loaded[i] = value_of(std::min(slot + i, end - 1));
      };
      level == 1 ? load([&](Index child) { return fold_.of_group(child, false); })
                 : load([&](Index child) { return places[child]; });
      SPECWAVE_UNROLL
      for (int i = 0; i < at_once; ++i) {
        if (slot + i >= end) break;
        if (places != nullptr) places[slot + i] = value;
        value = fold_.combine(value, loaded[i]);
      }
    }
    if (number == open_child >> shift) {
      memory_.open[series.index][level - 1] = level == 1 ? open_group(series, open_child) : places[base + open_child];
      if (places != nullptr) places[base + open_child] = value;
    }
    return value;
  }

  SPECWAVE_FN Value open_group(const Series& series, Index number) const {
    const Group group = groups_.group(series, number);
    if (group.begin < group.end) return fold_.of_group(groups_.slot(series, number), true);
    return memory_.resumed && series.begin == series.end ? memory_.resumed[series.index][0] : fold_.identity();
  }

  SPECWAVE_FN void fold_root(const Series& series) const {
    Open& open = memory_.open[series.index];
    open[levels_] = fold_node(levels_, series, 0);
    if (!memory_.totals) return;
    Value total = open[0];
    for (int level = 1; level <= levels_; ++level) total = fold_.combine(open[level], total);
    memory_.totals[series.index] = total;
  }

  Fold fold_;
  Batch batch_;
  Grouping groups_;
  Memory memory_;
  int levels_ = max_tree_levels;
  Value* nodes_[max_tree_levels] = {};
};

}  // namespace specwave::detail
