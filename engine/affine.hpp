// Recurrences x = A x + b, which need not forget: their boundaries are computed by a scan.
#pragma once

#include <specwave/engine/composition.hpp>
#include <specwave/engine/coordinates.hpp>
#include <specwave/engine/inputs.hpp>
#include <specwave/engine/rules.hpp>
#include <specwave/engine/solve.hpp>
#include <specwave/kernels/config.hpp>

#include <tuple>
#include <type_traits>
#include <utility>

namespace specwave {
namespace detail {

template <class T>
concept SquareMatrix = T::RowsAtCompileTime == T::ColsAtCompileTime && T::RowsAtCompileTime > 0 &&
                       std::same_as<T, typename T::PlainObject>;

template <class T>
concept Factor = PlainNumber<T> || SquareMatrix<T>;

template <class Value>
constexpr bool is_floating = std::is_floating_point_v<typename NumberIn<Value>::type>;

/// Adds A x to `sums`, from left to right. A number as A multiplies each coordinate.
template <class State, class A>
SPECWAVE_FN SPECWAVE_INLINE State add_products(State sums, const A& factor, const State& x) {
  using Number = typename Coordinates<State>::Number;
  constexpr int size = Coordinates<State>::count;
  static_assert(Factor<A>, "specwave: a factor is a number or a fixed-size square Eigen matrix");
  static_assert(!std::is_integral_v<Number> || !is_floating<A>,
                "specwave: the state has the start's type, and an integer would truncate: write 0.f");
  static_assert(!std::is_same_v<Number, float> || !WiderThanFloat<typename NumberIn<A>::type>,
                "specwave: a float state would round this factor; make the factor a float, or the start a double");
  if constexpr (PlainNumber<A>) {
    for (int i = 0; i < size; ++i)
      coordinate(sums, i) = add_product(coordinate(sums, i), static_cast<Number>(factor), coordinate(x, i));
  } else {
    static_assert(A::RowsAtCompileTime == size, "specwave: the matrix needs as many rows as the state has numbers");
    for (int j = 0; j < size; ++j) {
      for (int i = 0; i < size; ++i)
        coordinate(sums, i) =
            add_product(coordinate(sums, i), static_cast<Number>(factor.coeff(i, j)), coordinate(x, j));
    }
  }
  return sums;
}

template <class State, class A, class B>
SPECWAVE_FN SPECWAVE_INLINE State affine_image(const State& x, const A& factor, const B& offset) {
  using Number = typename Coordinates<State>::Number;
  static_assert(Coordinates<B>::count == Coordinates<State>::count,
                "specwave: an offset needs as many numbers as the state has");
  static_assert(!std::is_integral_v<Number> || !is_floating<B>,
                "specwave: the state has the start's type, and an integer would truncate: write 0.f");
  State sums;
  for (int i = 0; i < Coordinates<State>::count; ++i) coordinate(sums, i) = static_cast<Number>(coordinate(offset, i));
  return add_products(sums, factor, x);
}

template <class A>
struct ConstantFactor {
  static constexpr bool runs_on_device = true;
  A factor;

  template <class State, class B>
  SPECWAVE_FN SPECWAVE_INLINE State operator()(State& x, const B& offset) const {
    return x = affine_image(x, factor, offset);
  }
};

struct FactorFromInput {
  static constexpr bool runs_on_device = true;

  template <class State, class A, class B>
  SPECWAVE_FN SPECWAVE_INLINE State operator()(State& x, const A& factor, const B& offset) const {
    return x = affine_image(x, factor, offset);
  }

  template <class State, class A, class B>
  SPECWAVE_FN SPECWAVE_INLINE static void multiply(State& x, const std::tuple<A, B>& input) {
    State zero;
    for (int i = 0; i < Coordinates<State>::count; ++i) coordinate(zero, i) = 0;
    x = add_products(zero, std::get<0>(input), x);
  }
};

}  // namespace detail

/// The step x = A x + b, for `solve`, `solve_into` or a Stream; its input is b. See `affine_scan`.
template <detail::Factor A>
auto affine(const A& factor) {
  return detail::with_seam_rule(detail::ConstantFactor<A>{factor}, detail::Composition<true>{});
}

/// The same with `zip(A, b)` as its input.
inline auto affine() { return detail::with_seam_rule(detail::FactorFromInput{}, detail::Composition<false>{}); }

/// A step of the caller's own, solved by scan. Its new state must be a constant multiple of the old, plus anything
/// that follows from the input; its output may be anything. It must be generic, since it is also run on a state of
/// twice the precision, which has only +, - and *.
///
///   as_linear([](auto& level, float x) { return level += 0.001f * (x - level); })
template <class Step>
auto as_linear(Step step) {
  return detail::with_seam_rule(std::move(step), detail::Composition<true>{});
}

namespace detail {

/// Returns `solve(step, input)`, where the factor has gone into the one or the other.
template <class A, class Input, class Solve>
auto with_factor(const A& factor, const Input& offsets, const Solve& solve) {
  if constexpr (Factor<A>) {
    return solve(affine(factor), offsets);
  } else {
    static_assert(Zippable<const A>,
                  "specwave: a factor is a number, a fixed-size square Eigen matrix, or a range or view of those");
    const auto given = arranged(offsets);
    const auto both = zip(factor, given.zip);
    return solve(affine(), Arranged<std::remove_const_t<decltype(both)>, decltype(given.lengths)>{both, given.lengths,
                                                                                                  given.backward});
  }
}

}  // namespace detail

inline namespace SPECWAVE_DIALECT {

/// Computes x[i] = A[i] x[i-1] + b[i] from x[-1] = `start`, and returns what `solve` does.
///
/// The start's type is that of the results: an integer, which wraps, a float, a double, or a fixed-size Eigen vector or
/// std::array of those. `factor` is a number or a square Eigen matrix, or a range of them with one for each row, or
/// `per_series` or `shared`. `offsets` is any input of one column, so it may be a batch or run backward.
///
/// Floats round differently from the loop, about as accurately, and always to the same bits.
///
///   affine_scan(Cpu{}, 2, 1, std::vector{0, 1, 0}).outputs;  // {2, 5, 10}
template <class BackendType, class A, class Start, class Input>
auto affine_scan(BackendType&& backend, const A& factor, const Start& start, const Input& offsets,
                 const Options& options = {}) {
  return detail::with_factor(factor, offsets, [&](const auto& step, const auto& input) {
    return solve(backend, step, start, input, options);
  });
}

/// The same with any output of `solve_into`.
template <class BackendType, class A, class Start, class Input, class Output>
auto affine_scan_into(BackendType&& backend, const A& factor, const Start& start, const Input& offsets, Output&& output,
                      const Options& options = {}) {
  return detail::with_factor(factor, offsets, [&](const auto& step, const auto& input) {
    return solve_into(backend, step, start, input, output, options);
  });
}

}  // namespace SPECWAVE_DIALECT
}  // namespace specwave
