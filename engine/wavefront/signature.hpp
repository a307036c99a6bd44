// What a wavefront's recurrence must be.
#pragma once

#include <specwave/engine/wavefront/results.hpp>
#include <specwave/kernels/fields.hpp>
#include <specwave/kernels/wavefront/sweep.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace specwave::detail::wave {

/// The kernels' buffers lie on the stack and in shared memory.
constexpr std::size_t max_value_bytes = 32;

template <class T>
concept Small = Plain<T> && sizeof(T) <= max_value_bytes;

template <class Recurrence, class... Inputs>
concept Computes = requires(const Recurrence& recurrence, const CellOf<Recurrence>& cell, const Inputs&... inputs) {
  { recurrence(cell, cell, cell, inputs...) } -> std::same_as<CellOf<Recurrence>>;
};

template <class Recurrence>
concept Ranks = HasScore<Recurrence> ||
                (std::is_arithmetic_v<CellOf<Recurrence>> &&
                 !requires(const Recurrence& recurrence, CellOf<Recurrence> cell) { recurrence.score(cell); });

/// Fails the build with the first reason why the call cannot run, and returns whether it can.
template <class Recurrence, class Row, class Column, bool kHasTable, class Want>
constexpr bool check_recurrence() {
  constexpr bool never = sizeof(Recurrence*) == 0;
  if constexpr (!requires { Want::seek; }) {
    static_assert(never, "specwave: after the grids comes what is wanted, such as last_cell");
  } else if constexpr (!requires { typename CellOf<Recurrence>; }) {
    static_assert(never, "specwave: a recurrence needs `Cell border(int row, int column) const`");
  } else if constexpr (!Small<CellOf<Recurrence>> || !Small<Row> || !Small<Column>) {
    static_assert(never, "specwave: a wavefront's cells and inputs must be plain values of up to 32 bytes");
  } else if constexpr (!(kHasTable ? Computes<Recurrence, std::int8_t> : Computes<Recurrence, Row, Column>)) {
    static_assert(
        never,
        "specwave: a recurrence is called as (above, left, diagonal, row input, column input), or on scored grids "
        "as (above, left, diagonal, score); it returns the type that border does, and must be const");
  } else if constexpr ((Want::seek == Seek::best_cell || Want::seek == Seek::best_edge_cell) && !Ranks<Recurrence>) {
    static_assert(never, "specwave: to find the best cell, it or the recurrence's `score(cell)` must be a number");
  } else if constexpr (Want::seek == Seek::diagonal_sum && !HasIncrement<Recurrence>) {
    static_assert(never,
                  "specwave: for a diagonal_sum, a recurrence needs `increment(cell)`, which returns an integer");
  } else if constexpr (Want::keep == Keep::lattice &&
                       !(kHasTable ? TracesBack<Recurrence, std::int8_t> : TracesBack<Recurrence, Row, Column>)) {
    static_assert(
        never,
        "specwave: for a path, a recurrence needs `Move back(int& layer, const Around<Cell>&, inputs...) const`");
  } else {
    return true;
  }
  return false;
}

}  // namespace specwave::detail::wave
