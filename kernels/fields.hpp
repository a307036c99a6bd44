// Sees a plain value as the numbers it is made of, so that padding never counts and each field can fill SIMD lanes.
#pragma once

#include <specwave/kernels/config.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <limits>
#include <numeric>
#include <tuple>
#include <type_traits>
#include <utility>

namespace specwave::detail {

/// A value that lives wholly in its own bytes. Fixed-size Eigen types qualify, though not trivially copyable.
template <class T>
concept Plain = std::is_trivially_destructible_v<T> && std::is_default_constructible_v<T> &&
                std::is_copy_constructible_v<T> && std::is_copy_assignable_v<T> && alignof(T) <= max_value_alignment;

template <class T>
struct ArrayTraits {};
template <class T, std::size_t N>
struct ArrayTraits<T[N]> {
  using Element = T;
  static constexpr std::size_t size = N;
};
template <class T, std::size_t N>
struct ArrayTraits<std::array<T, N>> : ArrayTraits<T[N]> {};

template <class T>
concept Array = requires { ArrayTraits<T>::size; };

template <class Derived>
struct AnyBaseOf {
  template <class Base>
    requires(std::is_base_of_v<Base, Derived> && !std::is_same_v<Base, Derived>)
  operator Base() const;
};

/// An aggregate that a structured binding can take apart: no base class, and at most 16 fields.
template <class T>
concept Aggregate = std::is_class_v<T> && std::is_aggregate_v<T> && !requires { sizeof(std::tuple_size<T>); } &&
                    !requires { T{AnyBaseOf<T>{}}; } && requires { T{{}}; } &&
                    !requires { T{{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}}; };

template <class T>
constexpr bool is_tuple = false;
template <class First, class Second>
constexpr bool is_tuple<std::pair<First, Second>> = true;
template <class First, class... Rest>
constexpr bool is_tuple<std::tuple<First, Rest...>> = true;

template <class T>
concept Struct = is_tuple<T> || Aggregate<T>;

/// Returns `use(fields...)`.
template <class T, class Use>
  requires is_tuple<T>
SPECWAVE_FN SPECWAVE_INLINE auto with_fields(T& value, const Use& use) {
  return std::apply(use, value);
}

// Each pair of braces initialises exactly one field, array or not, so the longest list that compiles counts them.
#define SPECWAVE_UNWRAP(...) __VA_ARGS__
#define SPECWAVE_TRY_FIELDS(braces, ...)                   \
  if constexpr (requires { T{SPECWAVE_UNWRAP braces}; }) { \
    auto& [__VA_ARGS__] = value;                           \
    return use(__VA_ARGS__);                               \
  } else

template <Aggregate T, class Use>
SPECWAVE_FN SPECWAVE_INLINE auto with_fields(T& value, const Use& use) {
  // clang-format off
  SPECWAVE_TRY_FIELDS(({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  SPECWAVE_TRY_FIELDS(({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  SPECWAVE_TRY_FIELDS(({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  SPECWAVE_TRY_FIELDS(({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i, j, k, l, m)
  SPECWAVE_TRY_FIELDS(({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i, j, k, l)
  SPECWAVE_TRY_FIELDS(({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i, j, k)
  SPECWAVE_TRY_FIELDS(({}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i, j)
  SPECWAVE_TRY_FIELDS(({}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i)
  SPECWAVE_TRY_FIELDS(({}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h)
  SPECWAVE_TRY_FIELDS(({}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g)
  SPECWAVE_TRY_FIELDS(({}, {}, {}, {}, {}, {}), a, b, c, d, e, f)
  SPECWAVE_TRY_FIELDS(({}, {}, {}, {}, {}), a, b, c, d, e)
  SPECWAVE_TRY_FIELDS(({}, {}, {}, {}), a, b, c, d)
  SPECWAVE_TRY_FIELDS(({}, {}, {}), a, b, c)
  SPECWAVE_TRY_FIELDS(({}, {}), a, b)
  SPECWAVE_TRY_FIELDS(({}), a)
  return use();
  // clang-format on
}

#undef SPECWAVE_TRY_FIELDS
#undef SPECWAVE_UNWRAP

/// Calls `visit(leaf, offset)` on each part of `value` that is neither an array nor a Struct.
template <class Visit>
struct LeafWalker {
  const std::byte* origin;
  const Visit& visit;

  template <class... Parts>
  SPECWAVE_FN SPECWAVE_INLINE void operator()(Parts&... parts) const {
    (walk(parts), ...);
  }

  SPECWAVE_CALLS_USER_CODE
  template <class Part>
  SPECWAVE_FN SPECWAVE_INLINE void walk(Part& part) const {
    if constexpr (Array<Part>) {
      for (std::size_t i = 0; i < ArrayTraits<Part>::size; ++i) walk(part[i]);
    } else if constexpr (Struct<Part>) {
      with_fields(part, *this);
    } else if constexpr (!std::is_empty_v<Part>) {
      // NOLINTNEXTLINE(clang-analyzer-security.PointerSub): both point into the bytes of one value
      visit(part, static_cast<std::size_t>(reinterpret_cast<const std::byte*>(&part) - origin));
    }
  }
};

template <class T, class Visit>
SPECWAVE_FN SPECWAVE_INLINE void for_each_leaf(T& value, const Visit& visit) {
  LeafWalker<Visit>{reinterpret_cast<const std::byte*>(&value), visit}.walk(value);
}

/// The size of the words that a leaf is made of: a number is one, and std::complex or an Eigen matrix has several.
template <class Leaf>
constexpr std::size_t word_of = [] {
  if constexpr (requires { typename Leaf::value_type; }) {
    if constexpr (std::is_arithmetic_v<typename Leaf::value_type>)
      return std::gcd(sizeof(Leaf), sizeof(typename Leaf::value_type));
  }
  return std::min(alignof(Leaf), std::is_scalar_v<Leaf> ? sizeof(Leaf) : 4);
}();

/// What a type's leaves add up to.
template <class T>
struct Leaves {
  // The x87 long double fills 10 of its 16 bytes.
  static constexpr bool is_x87 = std::is_same_v<T, long double> && std::numeric_limits<long double>::digits == 64;

  static constexpr std::size_t bytes = std::is_empty_v<T> ? 0 : (is_x87 ? 10 : sizeof(T));  ///< without padding
  static constexpr std::size_t common_size =
      std::is_empty_v<T> ? 0 : word_of<T>;  ///< of every word, or 0 if they differ
};

template <Array T>
struct Leaves<T> {
  using Element = Leaves<typename ArrayTraits<T>::Element>;
  static constexpr std::size_t bytes = Element::bytes * ArrayTraits<T>::size;
  static constexpr std::size_t common_size = Element::common_size;
};

template <class First, class... Rest>
struct LeavesOfFields {
  static constexpr std::size_t bytes = (Leaves<First>::bytes + ... + Leaves<Rest>::bytes);
  static constexpr std::size_t common_size =
      ((Leaves<Rest>::common_size == Leaves<First>::common_size) && ...) ? Leaves<First>::common_size : 0;
};

struct ListFields {
  template <class... Fields>
  SPECWAVE_FN LeavesOfFields<Fields...> operator()(Fields&... /*fields*/) const {
    return {};
  }
};

template <Struct T>
struct Leaves<T> : decltype(with_fields(std::declval<T&>(), ListFields{})){};

template <class T>
constexpr bool has_padding = Leaves<T>::bytes != sizeof(T);

/// Writes `value` with zeros for padding, so that equal values give equal bytes.
template <class T>
SPECWAVE_FN SPECWAVE_INLINE void store_canonical(T value, std::byte* bytes) {
  if constexpr (has_padding<T>) {
    memset(bytes, 0, sizeof(T));
    for_each_leaf(value, [bytes]<class Leaf>(Leaf& leaf, std::size_t offset) {
      memcpy(bytes + offset, static_cast<const void*>(&leaf), Leaves<Leaf>::bytes);
    });
  } else {
    memcpy(bytes, static_cast<const void*>(&value), sizeof(T));
  }
}

template <class T>
SPECWAVE_FN bool same_bits(const T& a, const T& b) {
  std::byte bytes[2][sizeof(T)];
  store_canonical(a, bytes[0]);
  store_canonical(b, bytes[1]);
  bool is_same = true;
  for (std::size_t i = 0; i < sizeof(T); ++i) is_same = is_same && bytes[0][i] == bytes[1][i];
  return is_same;
}

template <class T>
SPECWAVE_FN SPECWAVE_INLINE T load_value(const std::byte* bytes) {
  T value;
  memcpy(static_cast<void*>(&value), bytes, sizeof(T));
  return value;
}

}  // namespace specwave::detail
