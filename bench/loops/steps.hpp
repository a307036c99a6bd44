// Loops that people have asked how to parallelise, each as specwave would have it.
#pragma once

#include <specwave/specwave.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>

namespace loops {

using specwave::emit_if;
using specwave::Index;

/// Returns what was really added.
struct ClampedSum {
  SPECWAVE_FN float operator()(float& sum, float x) const {
    const float before = sum;
    sum = std::min(std::max(sum + x, -1.F), 1.F);
    return sum - before;
  }
};

struct FlooredSum {
  SPECWAVE_FN float operator()(float& stock, float supply, float demand) const {
    return stock = std::max(stock + supply - demand, 0.F);
  }
};

/// Returns 1 where a new group starts; the running sum of that is the group's number.
struct SumWithReset {
  float limit;

  SPECWAVE_FN int operator()(float& sum, float x) const {
    const bool is_full = sum + x > limit;
    sum = is_full ? 0 : sum + x;
    return is_full ? 1 : 0;
  }
};

/// Returns the charge and the energy moved.
struct Battery {
  float hours_per_row;

  SPECWAVE_FN std::pair<float, float> operator()(float& charge, float supply, float demand) const {
    const float before = charge;
    const float power = std::min(std::max(supply - demand, -3.F), 3.F);
    charge = std::min(std::max(charge + power * hours_per_row, 0.F), 10.F);
    return {charge, std::abs(charge - before)};
  }
};

struct Queue {
  SPECWAVE_FN float operator()(float& wait, float service, float gap) const {
    return wait = std::max(wait + service - gap, 0.F);
  }
};

/// A soil store, filled and emptied through tanh, leaks into a routing store. Returns the river's flow.
struct Catchment {
  struct Capacities {
    float soil;
    float routing;
  };
  struct Stores {
    float soil;
    float routing;
  };

  SPECWAVE_FN static float drained(float level, float scale) {
    const float square = level / scale * (level / scale);
    return level * (1 - 1 / std::sqrt(std::sqrt(1 + square * square)));
  }

  SPECWAVE_FN float operator()(Stores& stores, float rain, float evaporation, Capacities capacity) const {
    const float fullness = stores.soil / capacity.soil;
    const float net = std::tanh((rain - evaporation) / capacity.soil);
    const float soaked = net > 0 ? capacity.soil * (1 - fullness * fullness) * net / (1 + fullness * net)
                                 : stores.soil * (2 - fullness) * net / (1 - (1 - fullness) * net);
    const float leaked = drained(stores.soil + soaked, 2.25F * capacity.soil);
    stores.soil += soaked - leaked;
    stores.routing += leaked + (net > 0 ? rain - evaporation - soaked : 0);
    const float flow = drained(stores.routing, capacity.routing);
    stores.routing -= flow;
    return flow;
  }
};

struct MovingAverage {
  float weight;

  SPECWAVE_FN float operator()(float& mean, float x) const { return mean += weight * (x - mean); }
  SPECWAVE_FN static float guess(float x) { return x; }
};

struct RelativeStrength {
  struct Averages {
    float rise;
    float fall;
  };

  SPECWAVE_FN float operator()(Averages& mean, float price, float last_price) const {
    mean.rise += (std::max(price - last_price, 0.F) - mean.rise) / 14;
    mean.fall += (std::max(last_price - price, 0.F) - mean.fall) / 14;
    return mean.rise / mean.fall;
  }
};

/// Returns the row's share of the log-likelihood.
struct Garch {
  SPECWAVE_FN float operator()(float& variance, float r) const {
    const float likelihood = -0.5F * (std::log(variance) + r * r / variance);
    variance = 0.05F + 0.08F * r * r + 0.91F * variance;
    return likelihood;
  }
};

struct Egarch {
  SPECWAVE_FN float operator()(float& variance, float r) const {
    const float z = r / std::sqrt(variance);
    return variance = std::exp(0.01F + 0.1F * (std::abs(z) - 0.8F) - 0.05F * z + 0.95F * std::log(variance));
  }
};

/// Tracks a position and its velocity, and returns the position.
struct Kalman {
  struct Belief {
    Eigen::Vector2f mean;
    Eigen::Vector3f covariance;  ///< of position, of both, of velocity
  };

  SPECWAVE_FN float operator()(Belief& belief, float reading) const {
    const Eigen::Vector3f& old = belief.covariance;
    const Eigen::Vector3f spread(old[0] + 2 * old[1] + old[2] + 0.01F, old[1] + old[2], old[2] + 0.01F);
    const Eigen::Vector2f gain = Eigen::Vector2f(spread[0], spread[1]) / (spread[0] + 1);
    const float position = belief.mean[0] + belief.mean[1];
    belief.mean = Eigen::Vector2f(position, belief.mean[1]) + gain * (reading - position);
    belief.covariance = spread - Eigen::Vector3f(gain[0] * spread[0], gain[0] * spread[1], gain[1] * spread[1]);
    return belief.mean[0];
  }
};

struct Envelope {
  SPECWAVE_FN float operator()(float& level, float x) const {
    const float keep = std::abs(x) > level ? 0.99F : 0.9995F;
    return level = keep * level + (1 - keep) * std::abs(x);
  }
};

struct Biquad {
  float b0, b1, b2, a1, a2;

  SPECWAVE_FN float operator()(std::array<float, 2>& delay, float x) const {
    const float y = b0 * x + delay[0];
    delay = {b1 * x - a1 * y + delay[1], b2 * x - a2 * y};
    return y;
  }
};

struct Hysteresis {
  SPECWAVE_FN bool operator()(bool& is_on, float x) const { return is_on = x >= (is_on ? 80.F : 95.F); }
};

/// Emits the time of each spike.
struct Neuron {
  SPECWAVE_FN specwave::Maybe<int> operator()(float& voltage, float x, Index time) const {
    const float charged = 0.9F * voltage + x;
    voltage = charged > 1 ? 0 : charged;
    return emit_if(charged > 1, static_cast<int>(time));
  }
};

struct QuoteParity {
  SPECWAVE_FN bool operator()(bool& is_quoted, char letter) const { return is_quoted = is_quoted != (letter == '"'); }
  static std::array<bool, 2> candidates() { return {false, true}; }
};

/// Emits the times that it keeps.
struct MinimumGap {
  std::int64_t gap;

  SPECWAVE_FN specwave::Maybe<std::int64_t> operator()(std::int64_t& last, std::int64_t time) const {
    const bool keeps = time - last >= gap;
    last = keeps ? time : last;
    return emit_if(keeps, time);
  }
};

/// The two sweeps that solve -x[i-1] + diagonal x[i] - x[i+1] = d[i].
struct Eliminate {
  using Row = std::pair<float, float>;  ///< the upper diagonal and the right side
  float diagonal;

  SPECWAVE_FN Row operator()(Row& row, float d) const {
    const float pivot = diagonal + row.first;
    return row = {-1 / pivot, (d + row.second) / pivot};
  }
};

struct Substitute {
  SPECWAVE_FN float operator()(float& x, float upper, float right) const { return x = right - upper * x; }
};

struct DiscountedReturn {
  SPECWAVE_FN float operator()(float& later, float reward, std::uint8_t is_done) const {
    return later = reward + (is_done != 0 ? 0 : 0.94F * later);
  }
};

/// One unit of an echo-state network.
struct EchoUnit {
  static constexpr int units = 16;
  float input_weight;
  float weights[units];

  SPECWAVE_FN float start(int /*unit*/, float x) const { return input_weight * x; }
  SPECWAVE_FN float above(float sum, int /*unit*/, int j, float other) const { return sum + weights[j] * other; }
  SPECWAVE_FN static float finish(float sum, int /*unit*/) { return std::tanh(sum); }
};

struct LogisticMap {
  SPECWAVE_FN double operator()(double& x) const { return x = 4 * x * (1 - x); }
};

}  // namespace loops
