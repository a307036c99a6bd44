// A narrow grid whose column functors are known at compile time.
#pragma once

#include <specwave/kernels/cell.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/tuning.hpp>

#include <array>
#include <cstddef>
#include <type_traits>

namespace specwave {

/// One row of a grid.
template <class Cell, std::size_t kColumns>
using Row = std::array<Cell, kColumns>;

namespace detail {

template <class Functor>
concept RunsOnDevice = requires { requires Functor::runs_on_device; };

/// `kCount` neighbouring columns, served by one functor or by one each.
template <class FunctorType, int kCount, bool kShared>
struct ColumnGroup {
  using Functor = FunctorType;
  static constexpr int count = kCount;
  static constexpr bool shared = kShared;

  std::array<Functor, kShared ? 1 : kCount> functors;

  SPECWAVE_FN const Functor& operator[](int i) const { return functors[kShared ? 0 : static_cast<std::size_t>(i)]; }
};

/// A group at its place in the grid. The place also keeps groups of one type apart as base classes.
template <int kFirst, class GroupType>
struct Placed {
  using Group = GroupType;
  static constexpr int first = kFirst;
  Group group;
};

/// A step whose state and output are a row. `columns` makes one.
template <class CellType, class... Groups>
struct Grid : Groups... {
  using Cell = CellType;
  static constexpr int width = (Groups::Group::count + ...);
  using State = Row<Cell, width>;
  static constexpr bool is_unrolled = width <= tuning::max_unrolled_columns;  ///< so column numbers are constants
  static constexpr bool runs_on_device = (RunsOnDevice<typename Groups::Group::Functor> && ...);

  template <class Input>
  static constexpr bool has_fold = (Fold<typename Groups::Group::Functor, Input> || ...);

  template <class Input>
  static constexpr bool check_columns() {
    return (check_column<typename Groups::Group::Functor, Cell, Input>() && ...);
  }

  /// Calls `visit(group, first_column)` from left to right.
  SPECWAVE_CALLS_USER_CODE
  template <class Visit>
  SPECWAVE_FN SPECWAVE_INLINE void for_each_group(const Visit& visit) const {
    (visit(static_cast<const Groups&>(*this).group, int{Groups::first}), ...);
  }

  template <class Input>
  SPECWAVE_FN SPECWAVE_INLINE State operator()(State& above, const Input& input) const {
    State row;
    for_each_group(ComputeGroup<Input>{above, row, input});
    above = row;
    return row;
  }

 private:
  template <class Input>
  struct ComputeGroup {
    const State& above;
    State& row;
    const Input& input;

    template <class Group>
    SPECWAVE_FN SPECWAVE_INLINE void operator()(const Group& group, int first) const {
#ifdef __CUDA_ARCH__
      constexpr bool gains = true;  // both rows stay in registers
#else
      constexpr bool gains = !Fold<typename Group::Functor, Input>;
#endif
      if constexpr (gains && is_unrolled) {
        SPECWAVE_UNROLL
        for (int i = 0; i < Group::count; ++i) compute(group[i], first + i);
      } else {
        for (int i = 0; i < Group::count; ++i) compute(group[i], first + i);
      }
    }

    template <class Functor>
    SPECWAVE_FN SPECWAVE_INLINE void compute(const Functor& functor, int column) const {
      const At<const Cell*> at(above.data(), row.data(), column, width);
      row[static_cast<std::size_t>(column)] = compute_cell<Cell>(functor, at, input);
    }
  };
};

template <class Step>
constexpr bool is_grid = false;
template <class Cell, class... Groups>
constexpr bool is_grid<Grid<Cell, Groups...>> = true;

}  // namespace detail
}  // namespace specwave
