// Numbers of twice the precision, with only what an affine step needs: sums, differences and products.
#pragma once

#include <specwave/kernels/config.hpp>

#include <cmath>
#include <type_traits>

namespace specwave::detail {

template <class T>
concept PlainNumber = std::is_arithmetic_v<T>;

template <class T>
concept WiderThanFloat = std::is_floating_point_v<T> && !std::is_same_v<T, float>;

/// Any number converts to it by way of T, so that a step has the same coefficients in both precisions.
template <class T>
class Twice;

template <>
class Twice<float> {
 public:
  using value_type = double;

  Twice() = default;
  SPECWAVE_FN Twice(PlainNumber auto number) : value_(static_cast<float>(number)) {}  // NOLINT(*-explicit-*)

  SPECWAVE_FN explicit operator float() const { return static_cast<float>(value_); }
  SPECWAVE_FN double leading() const { return value_; }

  SPECWAVE_FN friend Twice operator+(Twice a, Twice b) { return exactly(a.value_ + b.value_); }
  SPECWAVE_FN friend Twice operator*(Twice a, Twice b) { return exactly(a.value_ * b.value_); }
  SPECWAVE_FN friend Twice operator-(Twice a, Twice b) { return exactly(a.value_ - b.value_); }
  SPECWAVE_FN friend Twice fused(Twice a, Twice b, Twice c) { return exactly(std::fma(a.value_, b.value_, c.value_)); }
  SPECWAVE_FN Twice operator-() const { return exactly(-value_); }
  SPECWAVE_FN Twice& operator+=(auto other) { return *this = *this + other; }
  SPECWAVE_FN Twice& operator-=(auto other) { return *this = *this - other; }
  SPECWAVE_FN Twice& operator*=(auto other) { return *this = *this * other; }

  // A wider coefficient keeps its digits, as it does beside a float.
  SPECWAVE_FN friend Twice operator+(Twice a, WiderThanFloat auto b) { return a + exactly(b); }
  SPECWAVE_FN friend Twice operator+(WiderThanFloat auto a, Twice b) { return exactly(a) + b; }
  SPECWAVE_FN friend Twice operator-(Twice a, WiderThanFloat auto b) { return a - exactly(b); }
  SPECWAVE_FN friend Twice operator-(WiderThanFloat auto a, Twice b) { return exactly(a) - b; }
  SPECWAVE_FN friend Twice operator*(Twice a, WiderThanFloat auto b) { return a * exactly(b); }
  SPECWAVE_FN friend Twice operator*(WiderThanFloat auto a, Twice b) { return exactly(a) * b; }

 private:
  SPECWAVE_FN static Twice exactly(auto value) {
    Twice number;
    number.value_ = static_cast<double>(value);
    return number;
  }

  double value_;
};

/// The sum of two doubles, of which the second lies below the first's last bit (Dekker 1971).
template <>
class Twice<double> {
 public:
  using value_type = double;

  Twice() = default;
  SPECWAVE_FN Twice(PlainNumber auto number) : high_(static_cast<double>(number)), low_(0) {}  // NOLINT(*-explicit-*)

  SPECWAVE_FN explicit operator double() const { return high_; }
  SPECWAVE_FN double leading() const { return high_; }

  SPECWAVE_FN friend Twice operator+(Twice a, Twice b) {
    const double sum = a.high_ + b.high_;
    const double taken = sum - a.high_;
    return {sum, (a.high_ - (sum - taken)) + (b.high_ - taken) + (a.low_ + b.low_)};
  }

  SPECWAVE_FN friend Twice operator*(Twice a, Twice b) {
    const double product = a.high_ * b.high_;
    return {product, std::fma(a.high_, b.low_, std::fma(a.low_, b.high_, std::fma(a.high_, b.high_, -product)))};
  }

  SPECWAVE_FN friend Twice operator-(Twice a, Twice b) { return a + -b; }
  SPECWAVE_FN Twice operator-() const {
    Twice negative = *this;
    negative.high_ = -high_;
    negative.low_ = -low_;
    return negative;
  }
  SPECWAVE_FN Twice& operator+=(Twice other) { return *this = *this + other; }
  SPECWAVE_FN Twice& operator-=(Twice other) { return *this = *this - other; }
  SPECWAVE_FN Twice& operator*=(Twice other) { return *this = *this * other; }

 private:
  SPECWAVE_FN Twice(double large, double small) : high_(large + small), low_(small - (high_ - large)) {}

  double high_;
  double low_;
};

/// Integers need no more: they wrap, and so compose exactly.
template <class T>
using TwiceOf = std::conditional_t<std::is_integral_v<T>, T, Twice<T>>;

}  // namespace specwave::detail
