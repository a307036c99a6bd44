// Says which parts of a state keep a loop from forgetting, and why.
#pragma once

#include <specwave/engine/step.hpp>
#include <specwave/kernels/fields.hpp>

#include <array>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace specwave {

/// Neighbouring parts of the state that never agree with the true run, for one reason.
struct Stubborn {
  enum class Cause {
    offset,     ///< the gap stays as it is: a running total or a counter
    slow,       ///< the gap shrinks, but not within the limit
    last_bits,  ///< the gap is tiny, and stays so
    bad_guess,  ///< from the guess it becomes NaN or infinite, or the step throws
    latched,    ///< in the true run it has become NaN or infinite
    wandering   ///< the gap comes and goes, or grows: chaos, a phase, a parity
  };

  /// Such as "columns 3 to 31" or "field 2". Fields count from 0, through nested structs and arrays.
  std::string where;
  Cause cause;

  /// What to try.
  std::string_view advice() const;
};

namespace detail {

/// The numbers in a state, which is a row of cells or a single one.
struct StateLayout {
  struct Leaf {
    std::size_t offset;
    std::size_t bytes;
    long double (*value)(const std::byte*);  ///< null unless the leaf is a quantity
    long double precision;                   ///< relative; 0 for an integer
  };

  std::vector<Leaf> leaves;  ///< of one cell
  std::size_t cell_bytes = 0;
  std::size_t columns = 0;  ///< 0 unless the step is a grid
};

template <class Number>
long double read_number(const std::byte* bytes) {
  return static_cast<long double>(load_value<Number>(bytes));
}

struct LeafLister {
  std::vector<StateLayout::Leaf>& leaves;

  template <class Leaf>
  void operator()(Leaf& /*leaf*/, std::size_t offset) const {
    StateLayout::Leaf& leaf = leaves.emplace_back(StateLayout::Leaf{offset, Leaves<Leaf>::bytes, nullptr, 0});
    if constexpr (std::is_arithmetic_v<Leaf> && sizeof(Leaf) > 1) leaf.value = read_number<Leaf>;
    if constexpr (std::is_floating_point_v<Leaf>) leaf.precision = std::numeric_limits<Leaf>::epsilon();
  }
};

template <class Step, class State>
StateLayout state_layout_of([[maybe_unused]] const State& state) {
  StateLayout layout;
  const auto describe = [&](auto cell) {
    layout.cell_bytes = sizeof(cell);
    for_each_leaf(cell, LeafLister{layout.leaves});
  };
  if constexpr (IsGrid<Step>) {
    layout.columns = state.size();
    describe(typename Step::Cell{});
  } else {
    describe(state);
  }
  return layout;
}

/// A true run and one from a guess that did not meet it, at three rows in turn. Empty if the guess's run threw.
struct Disagreement {
  static constexpr std::size_t looks = 3;
  std::array<std::vector<std::byte>, looks> truth;
  std::array<std::vector<std::byte>, looks> guessed;
};

std::vector<Stubborn> diagnose(const StateLayout& layout, std::span<const Disagreement> disagreements);

}  // namespace detail
}  // namespace specwave
