// Where a solve's outputs may go beside a plain range. `zip` combines them. These are views: they own nothing.
#pragma once

#include <specwave/engine/inputs.hpp>
#include <specwave/engine/ranges.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/sink.hpp>

#include <type_traits>
#include <utility>

namespace specwave {

/// As an output: keep nothing of it.
inline constexpr Discard discard{};

/// An output that a row may lack, for `select`. A std::optional will do too, but does not vectorise.
template <class T>
struct Maybe {
  T value;
  bool is_present;

  SPECWAVE_FN bool has_value() const { return is_present; }
  SPECWAVE_FN const T& operator*() const { return value; }
};

template <class T>
SPECWAVE_FN Maybe<T> emit_if(bool condition, const T& value) {
  return {value, condition};
}

namespace detail {

/// Integers wrap.
struct Plus {
  template <class T>
  SPECWAVE_FN SPECWAVE_INLINE T operator()(T a, T b) const {
    if constexpr (std::is_integral_v<T>) {
      using Unsigned = std::make_unsigned_t<T>;
      return static_cast<T>(static_cast<Unsigned>(a) + static_cast<Unsigned>(b));
    } else {
      return a + b;
    }
  }

  static constexpr bool runs_on_device = true;
};

/// `view` has a value for each series, or with kRunning for each row.
template <class ViewType, class Operation, bool kRunning>
struct Reduction : Part {
  using Value = typename ViewType::Value;
  static constexpr bool on_device = ViewType::on_device;
  ViewType view;
  Operation operation;
  Value identity;
};

/// `Counts` is a View or Discard.
template <class Container, class Counts>
struct Selection : Part {
  static_assert(
      requires(Container& values) { values.resize(1); }, "specwave: select needs a container that can be resized");
  using Value = typename ViewOf<Container>::Value;
  static constexpr bool on_device = ViewOf<Container>::on_device || requires { requires Counts::on_device; };
  Container* container;
  Counts counts;
};

template <class ZipType, class Ends>
struct WithEnds {
  ZipType zip;
  Ends ends;  ///< a View or Discard
};

template <class T>
constexpr bool has_ends = false;
template <class ZipType, class Ends>
constexpr bool has_ends<WithEnds<ZipType, Ends>> = true;

template <class Output>
  requires(Zippable<Output> || has_ends<std::remove_const_t<Output>>)
auto as_output(Output& output) {
  if constexpr (Zippable<Output>) {
    return WithEnds<decltype(as_zip(output)), Discard>{as_zip(output), {}};
  } else {
    return output;
  }
}

/// Whether the destination holds one total for each series, each of which can take the identity.
template <class Given, class Identity>
concept RangeOfTotals =
    Viewable<Given> && !std::is_same_v<Given, Identity> &&
    (std::is_void_v<Identity> || std::is_convertible_v<const Identity, typename ViewOf<Given>::Value>);

/// A variable as a range of one, or a range as it is.
template <class Identity, class Destination>
auto totals_view(Destination&& destination) {
  using Given = std::remove_reference_t<Destination>;
  if constexpr (RangeOfTotals<Given, Identity>) {
    static_assert(WritableRange<Given>, "specwave: totals need a writable range");
    return view_of(destination);
  } else {
    static_assert(std::is_lvalue_reference_v<Destination> && !std::is_const_v<Given>,
                  "specwave: a total needs a variable");
    return View<Given, Place::host>{Extent::of(&destination, 1)};
  }
}

template <bool kRunning, class ViewType>
auto sum_into(const ViewType& view) {
  using Value = typename ViewType::Element;
  static_assert(std::is_arithmetic_v<Value> && !std::is_const_v<Value> && !std::is_same_v<Value, bool>,
                "specwave: a sum needs writable numbers; for other types use reduce");
  return Reduction<ViewType, Plus, kRunning>{{}, view, {}, 0};
}

}  // namespace detail

/// Adds up the outputs in the type of `total`, and stores none of them. For a batch, `total` is a range with a value
/// for each series. Integers wrap. Floats are added in an order that depends on row numbers alone, so they repeat bit
/// for bit, but differ from those of a loop that adds one by one.
template <class Total>
auto sum(Total&& total) {
  return detail::sum_into<false>(detail::totals_view<void>(std::forward<Total>(total)));
}

/// The same for any associative `operation(earlier, later)`, which leaves a value as it is when given `identity`.
template <class Total, class Operation, class Identity>
auto reduce(Total&& total, Operation operation, const Identity& identity) {
  const auto view = detail::totals_view<Identity>(std::forward<Total>(total));
  using ViewType = std::remove_const_t<decltype(view)>;
  static_assert(
      std::is_invocable_v<const Operation&, const typename ViewType::Value&, const typename ViewType::Value&>,
      "specwave: an operation is const, is called as operation(earlier, later), and returns their combination");
  return detail::Reduction<ViewType, Operation, false>{
      {}, view, std::move(operation), static_cast<typename ViewType::Value>(identity)};
}

/// Stores, for each row, the sum of its series' outputs up to and including its own. It adds as `sum` does.
template <class Range>
  requires detail::Viewable<std::remove_reference_t<Range>>
auto running_sum(Range&& sums) {
  return detail::sum_into<true>(detail::view_of(sums));
}

/// Collects the values that the step emits with `emit_if`, in the order of their rows. `values` is a std::vector, a
/// thrust::device_vector or the like, and is resized to hold just those.
template <class Container>
  requires detail::WritableRange<Container>
auto select(Container& values) {
  return detail::Selection<Container, Discard>{{}, &values, {}};
}

/// The same, with the number of values of each series in `counts`.
template <class Container, class Counts>
  requires detail::WritableRange<Container> && detail::WritableRange<std::remove_reference_t<Counts>>
auto select(Container& values, Counts&& counts) {
  using CountView = decltype(detail::view_of(counts));
  static_assert(std::is_integral_v<typename CountView::Value>, "specwave: counts are integers");
  return detail::Selection<Container, CountView>{{}, &values, detail::view_of(counts)};
}

/// The output of a batch, and a range for each series' end state.
template <class Output, class Ends>
  requires detail::Zippable<std::remove_reference_t<Output>> && detail::WritableRange<std::remove_reference_t<Ends>>
auto with_ends(Output&& output, Ends&& ends) {
  return detail::WithEnds<decltype(detail::as_zip(output)), decltype(detail::view_of(ends))>{detail::as_zip(output),
                                                                                             detail::view_of(ends)};
}

}  // namespace specwave
