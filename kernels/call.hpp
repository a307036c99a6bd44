// How a user's functor is given its input: as several arguments, as one, or not at all.
#pragma once

#include <specwave/kernels/config.hpp>

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace specwave::detail {

/// Whether the input is a tuple, and the functor takes its values one by one after `Arguments`.
template <class Functor, class Input, class... Arguments>
constexpr bool takes_apart = false;
template <class Functor, class... Values, class... Arguments>
constexpr bool takes_apart<Functor, std::tuple<Values...>, Arguments...> =
    std::is_invocable_v<const Functor&, Arguments..., const Values&...>;

template <class Functor, class Input, class... Arguments>
concept CallableWithInput =
    takes_apart<Functor, Input, Arguments...> || std::is_invocable_v<const Functor&, Arguments..., const Input&> ||
    std::is_invocable_v<const Functor&, Arguments...>;

SPECWAVE_CALLS_USER_CODE
template <class Functor, class Input, std::size_t... kValue, class... Arguments>
SPECWAVE_FN SPECWAVE_INLINE decltype(auto) call_apart(const Functor& functor, const Input& input,
                                                      std::index_sequence<kValue...> /*values*/,
                                                      Arguments&... arguments) {
  return functor(arguments..., std::get<kValue>(input)...);
}

/// Calls `functor(arguments..., input)` in whichever way it accepts.
SPECWAVE_CALLS_USER_CODE
template <class Functor, class Input, class... Arguments>
SPECWAVE_FN SPECWAVE_INLINE decltype(auto) call_with_input(const Functor& functor, const Input& input,
                                                           Arguments&... arguments) {
  if constexpr (takes_apart<Functor, Input, Arguments&...>) {
    return call_apart(functor, input, std::make_index_sequence<std::tuple_size_v<Input>>{}, arguments...);
  } else if constexpr (std::is_invocable_v<const Functor&, Arguments&..., const Input&>) {
    return functor(arguments..., input);
  } else {
    return functor(arguments...);
  }
}

template <class Visit, std::size_t... kNumber>
SPECWAVE_FN SPECWAVE_INLINE void visit_numbers(const Visit& visit, std::index_sequence<kNumber...> /*numbers*/) {
  (visit(std::integral_constant<std::size_t, kNumber>{}), ...);
}

/// Calls `visit(number)` for the numbers below kCount, each of which is a compile-time constant.
template <std::size_t kCount, class Visit>
SPECWAVE_FN SPECWAVE_INLINE void for_each_number(const Visit& visit) {
  visit_numbers(visit, std::make_index_sequence<kCount>{});
}

}  // namespace specwave::detail
