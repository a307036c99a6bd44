// The arguments of edit distance and search, which are compiled into the library and so take no templates.
#pragma once

#include <specwave/engine/auto.hpp>
#include <specwave/engine/cpu.hpp>
#include <specwave/engine/cuda.hpp>
#include <specwave/engine/wavefront/grids.hpp>

#include <concepts>
#include <type_traits>
#include <variant>

namespace specwave {
namespace detail::edits {

template <class A, class B>
constexpr void check_letters() {
  static_assert(std::is_integral_v<A> && (sizeof(A) == 1 || sizeof(A) == 4),
                "specwave: letters are bytes or 32-bit code points");
  static_assert(std::is_integral_v<B> && sizeof(A) == sizeof(B), "specwave: both sides need letters of one size");
}

template <class Given>
using LetterOf = typename decltype(wave::side_view(std::declval<const Given&>()))::Value;

}  // namespace detail::edits

namespace problems {

/// A Cpu, a Cuda or an Auto, for one call.
struct AnyBackend {
  template <class Backend>
    requires std::convertible_to<std::remove_reference_t<Backend>*, std::variant<Cpu*, Cuda*, Auto*>>
  AnyBackend(Backend&& backend) : pointer(&backend) {}  // NOLINT(*-explicit-*,*-forward*)

  std::variant<Cpu*, Cuda*, Auto*> pointer;
};

/// What `all_pairs` returns.
struct AllPairs {
  detail::wave::Side queries;
  detail::wave::Side targets;
};

/// Each query with every target, query after query. Each side is a sequence or a `batch` of them.
template <class Queries, class Targets>
AllPairs all_pairs(const Queries& queries, const Targets& targets) {
  detail::edits::check_letters<detail::edits::LetterOf<Queries>, detail::edits::LetterOf<Targets>>();
  static_assert(!std::is_array_v<Queries> && !std::is_array_v<Targets>,
                "specwave: a string literal would bring its final zero; pass a std::string_view or a std::span");
  return {detail::wave::side_of(queries), detail::wave::side_of(targets)};
}

/// `against(queries, targets)` or `all_pairs(queries, targets)`, for one call.
struct Pairs {
  template <class QueryView, class TargetView, bool kIsBatch>
  Pairs(const Grids<QueryView, TargetView, kIsBatch>& grids)  // NOLINT(*-explicit-*)
      : queries(grids.rows()), targets(grids.columns()), is_all(!queries.is_batch() || !targets.is_batch()) {
    detail::edits::check_letters<typename QueryView::Value, typename TargetView::Value>();
    if (grids.has_band()) detail::refuse("levenshtein finds its own band; give it a max_distance instead");
    if (grids.is_picked()) detail::refuse("levenshtein takes whole batches, not only() some of their pairs");
  }

  Pairs(const AllPairs& all) : queries(all.queries), targets(all.targets), is_all(true) {}  // NOLINT(*-explicit-*)

  const detail::wave::Side& queries;
  const detail::wave::Side& targets;
  bool is_all;
};

}  // namespace problems
}  // namespace specwave
