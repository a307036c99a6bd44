// Averages, filters and switches.
#include "loops.hpp"

#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <span>
#include <vector>

namespace loops {
namespace {

using specwave::solve_into;

void add_relative_strength(Table& table, const Floats& prices) {
  const RelativeStrength step;
  const RelativeStrength::Averages start{1, 1};
  table.add(
      "relative strength", std::ssize(prices), std::tuple{prices, Floats(prices.size())},
      [=](const auto& x, auto& ratios) {
        auto means = start;
        for (std::size_t i = 0; i < x.size(); ++i) ratios[i] = step(means, x[i], i == 0 ? 80 : x[i - 1]);
      },
      [=](auto& backend, const auto& options, const auto& x, auto& ratios) {
        solve_into(backend, step, start, specwave::zip(x, specwave::lag(x, 1, 80)), ratios, options);
      });
}

void add_kalman(Table& table, const Floats& readings) {
  const Kalman::Belief start{{80, 0}, {1, 0, 1}};
  add_plain(table, "Kalman filter", Kalman{}, start, readings);
  table.add<1>(
      "Kalman filter, within 1e-6", std::ssize(readings), std::tuple{readings, Floats(readings.size())},
      [=](const auto& x, auto& positions) {
        auto belief = start;
        for (std::size_t i = 0; i < x.size(); ++i) positions[i] = Kalman{}(belief, x[i]);
      },
      [=](auto& backend, const auto& options, const auto& x, auto& positions) {
        solve_into(backend, specwave::with_tolerance(Kalman{}, {.absolute = 1e-6, .relative = 1e-6}), start, x,
                   positions, options);
      });
}

/// A quarter of a host or device vector.
template <class Vector>
auto quarter(Vector& values, std::size_t number) {
  const std::size_t first = values.size() * number / 4;
  const std::size_t count = values.size() * (number + 1) / 4 - first;
  if constexpr (requires { values.data().get(); }) {
    return specwave::DeviceSpan(values.data().get() + first, count);
  } else {
    return std::span(values).subspan(first, count);
  }
}

void add_envelope(Table& table, const Floats& music) {
  table.add(
      "envelope follower, streamed in four chunks", std::ssize(music), std::tuple{music, Floats(music.size())},
      [](const auto& x, auto& levels) {
        float level = 0;
        for (std::size_t i = 0; i < x.size(); ++i) levels[i] = Envelope{}(level, x[i]);
      },
      [](auto& backend, const auto& options, const auto& x, auto& levels) {
        specwave::Stream stream(backend, Envelope{}, 0.F, options);
        for (std::size_t chunk = 0; chunk < 4; ++chunk) stream.feed_into(quarter(x, chunk), quarter(levels, chunk));
      });
}

/// A second-order low-pass or notch at 44.1 kHz.
Biquad biquad(bool is_notch, double hertz, double quality) {
  const double angle = 2 * std::numbers::pi * hertz / 44'100;
  const double damping = std::sin(angle) / (2 * quality);
  const auto scaled = [&](double value) { return static_cast<float>(value / (1 + damping)); };
  const double outer = is_notch ? 1 : (1 - std::cos(angle)) / 2;
  const double middle = is_notch ? -2 * std::cos(angle) : 2 * outer;
  return {scaled(outer), scaled(middle), scaled(outer), scaled(-2 * std::cos(angle)), scaled(1 - damping)};
}

void add_neurons(Table& table, Index rows) {
  const Index each = 1000;
  const Floats currents = Series::normal(rows / each * each, 0.05F, 0.15F);
  table.add(
      "spiking neurons, 1,000 steps each", std::ssize(currents),
      std::tuple{currents, std::vector<int>(), std::vector<int>(static_cast<std::size_t>(rows / each))},
      [=](const auto& x, auto& spikes, auto& counts) {
        spikes.clear();
        const float* current = x.data();
        for (int& count : counts) {
          const std::size_t before = spikes.size();
          float voltage = 0;
          for (Index time = 0; time < each; ++time) {
            if (const auto spike = Neuron{}(voltage, *current++, time); spike.is_present) spikes.push_back(spike.value);
          }
          count = static_cast<int>(spikes.size() - before);
        }
      },
      [=](auto& backend, const auto& options, const auto& x, auto& spikes, auto& counts) {
        const auto input = specwave::batch(specwave::zip(x, specwave::row_number), {rows / each, each});
        solve_into(backend, Neuron{}, 0.F, input, specwave::select(spikes, counts), options);
      });
}

/// Lines of four fields, of which a third are quoted and hold commas.
std::vector<char> csv_text(Index letters) {
  std::string text;
  for (const float draw : Series::uniform(letters / 4, 0, 1)) {
    const std::string number = std::to_string(static_cast<int>(1e6F * draw) + 1000);
    text += draw < 0.33F ? std::string("\"").append(number).append(", Mill Lane\"") : number;
    text += text.size() % 4 == 0 ? '\n' : ',';
  }
  return {text.begin(), text.begin() + letters};
}

}  // namespace

void add_signals(Table& table, const Series& series) {
  const Index rows = table.rows();
  Floats temperature = series.temperature(rows);
  for (const int span : {20, 200, 5000}) {
    add_plain(table, "moving average, span " + std::to_string(span), MovingAverage{2.F / static_cast<float>(span + 1)},
              80.F, temperature);
  }
  add_relative_strength(table, temperature);
  add_kalman(table, temperature);
  add_plain<std::uint8_t>(table, "hysteresis", Hysteresis{}, false, temperature);
  temperature[temperature.size() / 3] = std::numeric_limits<float>::quiet_NaN();
  add_plain(table, "moving average, span 20, with a NaN", MovingAverage{2.F / 21}, 80.F, temperature);

  const Floats music = series.music(rows);
  add_envelope(table, music);
  add_plain(table, "biquad, low-pass at 2 kHz", biquad(false, 2000, 0.707), std::array<float, 2>{}, music);
  add_plain(table, "biquad, notch at 50 Hz", biquad(true, 50, 30), std::array<float, 2>{}, music);
  add_neurons(table, rows);
  add_plain<std::uint8_t>(table, "quote parity", QuoteParity{}, false, csv_text(rows));
}

}  // namespace loops
