// The boundary rule of an affine step: its states at the seams are computed, not guessed.
//
// A first solve finds, in twice the precision, the map x -> A x + b of each group of rows. Maps compose, so a Tree of
// them takes the start state to every seam. The loop proper then runs in its own precision from seam to seam.
#pragma once

#include <specwave/engine/coordinates.hpp>
#include <specwave/engine/proposals.hpp>
#include <specwave/engine/segments.hpp>
#include <specwave/engine/tree.hpp>
#include <specwave/engine/tuning.hpp>
#include <specwave/engine/twice.hpp>
#include <specwave/kernels/cpu/instruction_set.hpp>
#include <specwave/kernels/seams.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace specwave::detail {

/// Seams every 1,024 rows. This is no tuning constant: it decides how a scan rounds.
constexpr int affine_seam_shift = 10;

/// The seam rule. With kHasConstantFactor, A is what the step does on an input of zero. Otherwise the step has a member
/// `multiply(state, input)` that applies the row's A alone.
template <bool kHasConstantFactor>
struct Composition {};

/// x -> A x + b, as the columns of A and then b.
template <class State>
struct AffineMap {
  using Number = typename Coordinates<State>::Number;
  using Wide = TwiceOf<Number>;
  using Vector = typename Coordinates<State>::template With<Wide>;
  static constexpr int size = Coordinates<State>::count;

  Vector columns[size + 1];

  SPECWAVE_FN Vector& offset() { return columns[size]; }
  SPECWAVE_FN const Vector& offset() const { return columns[size]; }

  SPECWAVE_FN static AffineMap identity() {
    AffineMap map;
    for (int j = 0; j <= size; ++j) {
      for (int i = 0; i < size; ++i) coordinate(map.columns[j], i) = static_cast<Wide>(i == j ? 1 : 0);
    }
    return map;
  }

  /// This map after `earlier`.
  SPECWAVE_FN AffineMap after(const AffineMap& earlier) const {
    AffineMap map;
    for (int j = 0; j < size; ++j) map.columns[j] = times(earlier.columns[j]);
    map.offset() = of(earlier.offset());
    return map;
  }

  /// A x + b. It is NaN where a large factor is cancelled by the offset, since no digit of that can be trusted.
  SPECWAVE_FN Vector of(const Vector& x) const {
    const Vector product = times(x);
    Vector image;
    for (int i = 0; i < size; ++i)
      coordinate(image, i) = add_product<Wide>(coordinate(product, i), 1, coordinate(offset(), i));
    if constexpr (std::is_floating_point_v<Number>) {
      constexpr double large = 0x1p20;
      if (norm(product) > large * std::max(norm(x), norm(image)))
        coordinate(image, 0) = std::numeric_limits<Number>::quiet_NaN();
    }
    return image;
  }

 private:
  /// A x. Factors alone may overflow, so zero times anything is zero here; an infinite input still shows in the offset.
  SPECWAVE_FN Vector times(const Vector& x) const {
    Vector product;
    for (int i = 0; i < size; ++i) coordinate(product, i) = 0;
    for (int j = 0; j < size; ++j) {
      if constexpr (std::is_floating_point_v<Number>) {
        if (coordinate(x, j).leading() == 0) continue;
      }
      for (int i = 0; i < size; ++i)
        coordinate(product, i) = add_product(coordinate(product, i), coordinate(columns[j], i), coordinate(x, j));
    }
    if constexpr (std::is_same_v<Number, double>) {
      // A factor that has underflowed may have owed so large an x a product that has not.
      if (norm(x) > 0x1p100 && norm(product) < norm(x) * 0x1p-1000)
        coordinate(product, 0) = std::numeric_limits<Number>::quiet_NaN();
    }
    return product;
  }

  SPECWAVE_FN static double norm(const Vector& x) {
    double most = std::abs(coordinate(x, 0).leading());
    for (int i = 1; i < size; ++i) most = std::max(most, std::abs(coordinate(x, i).leading()));
    return most;
  }
};

/// The step of the first solve where each row has its own factor.
template <class StepHolder>
struct ExtendMap {
  StepHolder step;

  template <class State, class Input>
  SPECWAVE_FN SPECWAVE_INLINE void operator()(AffineMap<State>& map, const Input& input) const {
    for (int j = 0; j < AffineMap<State>::size; ++j) step.multiply(map.columns[j], input);
    call_with_input(step, input, map.offset());
  }
};

template <class State, bool kHasConstantFactor>
struct ComposeMaps {
  using Value = AffineMap<State>;

  /// What the first solve records of a group: with a constant factor, only the offset.
  using Record = std::conditional_t<kHasConstantFactor, typename Value::Vector, Value>;

  const Record* records;
  const Value* of_zeros;  ///< the map of a group whose inputs are zero

  SPECWAVE_FN static Value identity() { return Value::identity(); }
  SPECWAVE_FN static Value combine(const Value& earlier, const Value& later) { return later.after(earlier); }

  /// The first solve carries an open group along itself.
  SPECWAVE_FN Value of_group(Index slot, bool is_open) const {
    if (is_open) return identity();
    if constexpr (kHasConstantFactor) {
      Value map = *of_zeros;
      map.offset() = records[slot + 1];
      return map;
    } else {
      return records[slot + 1];
    }
  }
};

template <class State, class Fold>
struct ApplyMaps {
  Tree<Fold> tree;
  ManySeries<State> segments;
  State* proposals;

  SPECWAVE_FN void operator()(Index slot) const {
    using Map = AffineMap<State>;
    const Group group = Grouping{affine_seam_shift}.group_in(segments.batch, slot);
    if (!group.exists) return;
    State state = segments.default_guess(group.series);
    typename Map::Vector wide;
    for (int i = 0; i < Map::size; ++i) coordinate(wide, i) = coordinate(state, i);
    wide = tree.before(group.series, group.number).of(wide);
    for (int i = 0; i < Map::size; ++i) coordinate(state, i) = static_cast<typename Map::Number>(coordinate(wide, i));
    proposals[slot] = state;
  }
};

/// Takes over each computed state. Where that or the loop's own is not finite, the loop goes on as `solve` would.
template <class State>
struct AdoptIfFinite {
  static constexpr bool always_forgets = true;
  Grouping grouping;
  const State* proposals;  ///< null if there are none

  template <class Loop>
  SPECWAVE_FN SPECWAVE_INLINE void cross(const Loop& /*loop*/, const Series& series, Index row, State& state,
                                         bool /*store*/) const {
    if (proposals == nullptr) return;
    const State proposal = proposals[grouping.slot_at(series, row)];
    if (is_finite(proposal) && is_finite(state)) state = proposal;
  }

  SPECWAVE_CALLS_USER_CODE
  template <class Loop>
  SPECWAVE_FN State guess(const Loop& loop, const Series& series, Index row) const {
    return proposals == nullptr ? loop.guess_at(series, row) : proposals[grouping.slot_at(series, row)];
  }

  SPECWAVE_FN SPECWAVE_INLINE static bool is_finite([[maybe_unused]] const State& state) {
    bool is_all = true;
    if constexpr (std::is_floating_point_v<typename Coordinates<State>::Number>) {
      for (int i = 0; i < Coordinates<State>::count; ++i) is_all = is_all && std::isfinite(coordinate(state, i));
    }
    return is_all;
  }
};

template <class State, bool kHasConstantFactor>
class Proposer<State, Composition<kHasConstantFactor>> {
  using Number = typename Coordinates<State>::Number;
  static_assert(
      std::is_same_v<Number, float> || std::is_same_v<Number, double> ||
          (std::is_integral_v<Number> && !std::is_same_v<Number, bool>),
      "specwave: a scan's state is an integer, a float, a double, or a std::array or fixed-size Eigen vector of those");
  static_assert(Coordinates<State>::count <= 32, "specwave: a scan's state has at most 32 numbers");
  using Map = AffineMap<State>;
  using Fold = ComposeMaps<State, kHasConstantFactor>;
  using Record = typename Fold::Record;
  static constexpr Grouping grouping{affine_seam_shift};

 public:
  explicit Proposer(Composition<kHasConstantFactor> /*rule*/) {}

  static AdoptIfFinite<State> seams() { return {grouping, nullptr}; }
  static Index scratch_bytes(Index state_bytes) {
    return ceil_div<Index>(64 * (Index{sizeof(Record) + sizeof(Map)} + state_bytes), grouping.rows());
  }

  template <class Loop>
  void propose(Loop& loop, const Extent& /*starts*/, Stage& stage, auto& processor, const Options& options,
               Report& report) {
    using Open = typename Tree<Fold>::Open;
    const Batch& batch = stage.batch();
    const Progress::Part open = stage.carry(typeid(Fold), sizeof(Open));
    if (open.new_values.place == Place::nowhere && batch.longest < grouping.rows()) return;

    const Index slots = grouping.slots(batch);
    const States<Record> records(stage.scratch(slots, sizeof(Record)));
    using StepHolder = decltype(loop.step);
    using FirstStep = std::conditional_t<kHasConstantFactor, StepHolder, ExtendMap<StepHolder>>;
    if constexpr (kHasConstantFactor) {
      empty_ = Map::identity().offset();
      of_zeros_ = map_of_zeros<typename Loop::Input>(loop.step);
    } else {
      empty_ = Map::identity();
    }
    const Map* const of_zeros =
        kHasConstantFactor ? stage.repeat(Extent::of(&of_zeros_, 1)).template column<const Map>().data : nullptr;
    const detail::Loop<FirstStep, Record, NoGuess, typename Loop::Source, NoSink, ManySeries<Record>, Restart<Record>>
        first{FirstStep{loop.step},
              {},
              loop.source,
              {},
              carried_segments<Record>(stage, processor, typeid(Record), stage.repeat(Extent::of(&empty_, 1)), {}),
              {grouping, records}};

    Tree<Fold> tree({records.column.data, of_zeros}, batch, grouping,
                    {open.old_values.column<const Open>(), open.new_values.column<Open>(), stage.scratch<Map>(slots)});
    auto* const proposals = stage.scratch<State>(slots);
    run_beforehand(processor, first, options, report, [&] {
      tree.build(stage, processor);
      processor.for_each(slots, tuning::values_per_applied_map, ApplyMaps<State, Fold>{tree, loop.segments, proposals});
    });
    loop.seams.proposals = proposals;
  }

  static void finish(auto&... /*unused*/) {}

 private:
  template <class Input, class Step>
  static Map map_of_zeros(const Step& step) {
    using Wide = typename Map::Wide;
    Input zero{};
    if constexpr (requires { zero.setZero(); }) zero.setZero();
    Map map = Map::identity();
    cpu::run_scalar(InstructionSet::baseline, [&]() SPECWAVE_INLINE_LAMBDA {
      // A is what the step does beside its constant term, which a float's large multiples of the axes dwarf.
      constexpr Number scale = std::is_integral_v<Number> ? 1 : static_cast<Number>(std::int64_t{1} << 60);
      typename Map::Vector constant = map.offset();
      call_with_input(step, zero, constant);
      for (int j = 0; j < Map::size; ++j) {
        coordinate(map.columns[j], j) = scale;
        call_with_input(step, zero, map.columns[j]);
        for (int i = 0; i < Map::size; ++i) {
          auto& entry = coordinate(map.columns[j], i);
          entry =
              add_product<Wide>(0, add_product<Wide>(entry, static_cast<Wide>(-1), coordinate(constant, i)), 1 / scale);
        }
      }
      for (int doubling = 0; doubling < grouping.shift; ++doubling) map = map.after(map);
    });
    return map;
  }

  Record empty_{};
  Map of_zeros_{};
};

}  // namespace specwave::detail
