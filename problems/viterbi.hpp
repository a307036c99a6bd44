// Viterbi decoding as two loops that both forget: forward for each state's best predecessor, and backward along those.
//
// Scores are integers whose lowest bits name a predecessor, so one maximum finds both. With the best score subtracted
// they forget. Those below a floor are raised to it and marked: a path that avoids the marks is then the best of all,
// since every other was only flattered. If it cannot, 64-bit scores decide, whose floor only a probability of 0
// reaches.
#pragma once

#include <specwave/problems/markov_model.hpp>
#include <specwave/specwave.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <utility>

namespace specwave::problems {

/// A state's predecessor is kStates at the first symbol, and kStates + 1 where its score was raised.
template <std::size_t kStates>
using Predecessors = std::array<std::uint8_t, kStates>;

template <std::size_t kStates, class Score>
class ViterbiForward {
 public:
  static constexpr bool runs_on_device = true;
  static constexpr bool is_wide = true;
  using Scores = std::array<Score, kStates>;

  /// Logarithms are rounded to multiples of this.
  static constexpr double resolution = 0x1p-18;

  explicit ViterbiForward(const MarkovModel<kStates>& model) {
    double likeliest = MarkovModel<kStates>::never;
    for (std::size_t from = 0; from < kStates; ++from)
      likeliest = std::max(likeliest, std::ranges::max(model.entered[from]));
    for (std::size_t from = 0; from <= kStates; ++from) {
      const auto& row = model.entered[from];
      entered_[from].scores = rounded(row, from < kStates ? likeliest : std::ranges::max(row), name(from));
    }
    for (std::size_t symbol = 0; symbol < emitted_.size(); ++symbol)
      emitted_[symbol].scores = rounded(model.emitted[symbol], std::ranges::max(model.emitted[symbol]), 0);
  }

  /// No real score is positive.
  static Scores start() { return {1}; }

  SPECWAVE_FN Predecessors<kStates> operator()(Scores& scores, std::uint8_t symbol) const {
    const Score peak = peak_of<kStates>(scores);
    Scores next;
    // At the first symbol only the beginning leads anywhere.
    const Score* const first = aligned(entered_[peak > 0 ? kStates : 0]);
    const Score before_first = peak > 0 ? 0 : scores[0];
    for_each_column<kStates>([&](std::size_t state)
                                 SPECWAVE_INLINE_LAMBDA { next[state] = before_first + first[state]; });
    if (peak <= 0) {
      const auto enter_from = [&](std::size_t from) SPECWAVE_INLINE_LAMBDA {
        const Score before = scores[from];
        const Score* const entered = aligned(entered_[from]);
        for_each_column<kStates>([&](std::size_t state) SPECWAVE_INLINE_LAMBDA {
          next[state] = std::max<Score>(next[state], before + entered[state]);
        });
      };
      if constexpr (is_unrolled) {
        SPECWAVE_UNROLL_ON_GPU
        for (std::size_t from = 1; from < kStates; ++from) enter_from(from);
      } else {
        SPECWAVE_KEEP_ROLLED
        for (std::size_t from = 1; from < kStates; ++from) enter_from(from);
      }
    }

    const Score* const emitted = aligned(emitted_[symbol]);
    const Score subtracted = std::min<Score>(peak, 0);
    Predecessors<kStates> predecessors;
    for_each_column<kStates>([&](std::size_t state) SPECWAVE_INLINE_LAMBDA {
      next[state] = std::max<Score>(next[state] - subtracted + emitted[state], floor + name(kStates + 1));
      scores[state] = next[state] & ~names;
    });
    for_each_column<kStates>([&](std::size_t state) SPECWAVE_INLINE_LAMBDA {
      predecessors[state] = static_cast<std::uint8_t>(~next[state] & names);
    });
    return predecessors;
  }

 private:
  struct alignas(sizeof(Scores) < 64 ? 16 : 64) Row {
    Scores scores;
  };

  /// A GPU then loads four scores at a time.
  SPECWAVE_FN static const Score* aligned(const Row& row) {
    return static_cast<const Score*>(__builtin_assume_aligned(row.scores.data(), alignof(Row)));
  }

  /// More scores would not stay in a GPU's registers, and the wide ones seldom run. Both take minutes to compile.
  static constexpr bool is_unrolled = kStates <= 32 && sizeof(Score) == 4;

  static constexpr Score unit = static_cast<Score>(std::bit_ceil(kStates + 2));
  static constexpr Score names = unit - 1;
  static constexpr Score floor = std::numeric_limits<Score>::min() / 2 + unit;

  /// Of equal scores the lowest state then wins.
  SPECWAVE_FN static constexpr Score name(std::size_t predecessor) { return names - static_cast<Score>(predecessor); }

  /// Taking the same amount from all alternatives changes no choice.
  static Scores rounded(const std::array<double, kStates>& logarithms, double largest, Score low_bits) {
    Scores scores;
    for (std::size_t state = 0; state < kStates; ++state) {
      const double score = (std::round(logarithms[state] / resolution) - std::round(largest / resolution)) * unit;
      scores[state] = (score > static_cast<double>(floor) ? static_cast<Score>(score) : floor - unit) + low_bits;
    }
    return scores;
  }

  template <std::size_t kCount>
  SPECWAVE_FN SPECWAVE_INLINE static Score peak_of(const std::array<Score, kCount>& scores) {
    if constexpr (kCount == 1) {
      return scores[0];
    } else {
      std::array<Score, (kCount + 1) / 2> halves;
      for_each_column<(kCount + 1) / 2>([&](std::size_t i) SPECWAVE_INLINE_LAMBDA {
        halves[i] = std::max<Score>(scores[i], scores[i + kCount / 2]);
      });
      return peak_of(halves);
    }
  }

  std::array<Row, kStates + 1> entered_;
  std::array<Row, MarkovModel<kStates>::max_symbols> emitted_;
};

/// Gives a symbol's state, and the logarithm of getting there and emitting it.
template <std::size_t kStates>
struct ViterbiBackward {
  static constexpr bool runs_on_device = true;
  MarkovModel<kStates> model;

  SPECWAVE_FN std::pair<std::uint8_t, double> operator()(std::uint8_t& state, const Predecessors<kStates>& predecessors,
                                                         std::uint8_t symbol) const {
    const std::uint8_t own = state;
    const std::uint8_t before = predecessors[own];
    state = before < kStates ? before : 0;
    return {own,
            before > kStates ? MarkovModel<kStates>::never : model.entered[before][own] + model.emitted[symbol][own]};
  }
};

struct Decoding {
  double log_probability = 0;  ///< of the states and the symbols together
  Report report;               ///< of the forward loop, with the time of all

  /// If not, no path gives these symbols, and the states mean nothing.
  bool is_possible() const { return log_probability > -std::numeric_limits<double>::infinity(); }
};

}  // namespace specwave::problems

namespace specwave::detail {

/// specwave::problems holds this for 8, 16, 32 and 64 states. Each extent may lie on the host or on the device.
template <std::size_t kStates>
problems::Decoding decode_on_gpu(Cuda& backend, const problems::MarkovModel<kStates>& model, const Extent& symbols,
                                 const Extent& states, const Options& options);

inline namespace SPECWAVE_DIALECT {

template <class Backend, std::size_t kStates, class Symbols, class States>
problems::Decoding decode(Backend& backend, const problems::MarkovModel<kStates>& model, const Symbols& symbols,
                          const States& states, const Options& options) {
  const LoanGuard guard(backend, first_borrowed_by_problems, first_borrowed_by_problems + 1);
  const auto predecessors = borrow<problems::Predecessors<kStates>>(
      backend, static_cast<std::size_t>(symbols.extent.count), first_borrowed_by_problems);
  using Backward = problems::ViterbiBackward<kStates>;
  const auto trace = std::make_unique<Backward>(Backward{model});
  problems::Decoding decoding;
  Report::Seconds compute_time{};
  Report::Seconds transfer_time{};
  const auto decode_with = [&]<class Score>(std::type_identity<Score> /*score*/) {
    const auto step = std::make_unique<problems::ViterbiForward<kStates, Score>>(model);
    auto [scores, report] = solve_into(backend, *step, step->start(), symbols, predecessors, options);
    const auto last_state = static_cast<std::uint8_t>(std::ranges::max_element(scores) - scores.begin());
    const auto back = solve_into(backend, *trace, last_state, backward(zip(predecessors, symbols)),
                                 zip(states, sum(decoding.log_probability)), options);
    report.compute_time = compute_time += report.compute_time + back.report.compute_time;
    report.transfer_time = transfer_time += report.transfer_time + back.report.transfer_time;
    decoding.report = std::move(report);
  };
  decode_with(std::type_identity<std::int32_t>{});
  if (!decoding.is_possible()) decode_with(std::type_identity<std::int64_t>{});
  return decoding;
}

}  // namespace SPECWAVE_DIALECT
}  // namespace specwave::detail

namespace specwave::problems {
inline namespace SPECWAVE_DIALECT {

/// Writes the likeliest path of states, by logarithms that are rounded to 2^-18. Symbols and states are host or device
/// ranges of bytes. Of equally likely paths it takes the one with the lowest last state, and so on back. It borrows
/// kStates bytes for each symbol. From a file that nvcc does not compile, the GPU takes kStates as a power of two, and
/// at least 8.
template <class Backend, std::size_t kStates, class Symbols, class States>
Decoding viterbi(Backend&& backend, const MarkovModel<kStates>& model, const Symbols& symbols, States&& states,
                 const Options& options = {}) {
  using SymbolView = detail::ViewOf<const Symbols>;
  using StateView = detail::ViewOf<std::remove_reference_t<States>>;
  static_assert(sizeof(typename SymbolView::Value) == 1, "specwave: a model's symbols are bytes");
  const SymbolView symbol_view = detail::view_of(symbols);
  const StateView state_view = detail::view_of(states);
  using Given = std::remove_cvref_t<Backend>;
  if constexpr (std::is_same_v<Given, Auto> && (SymbolView::on_device || StateView::on_device)) {
    Report choice;
    Decoding decoding = viterbi(backend.for_device_data(choice), model, symbol_view, state_view, options);
    decoding.report.reason = std::move(choice.reason);
    return decoding;
  } else if constexpr (std::is_same_v<Given, Cuda> && !detail::compiles_kernels) {
    static_assert(sizeof(typename StateView::Value) == 1 && detail::WritableRange<StateView>,
                  "specwave: the states go to a writable range of bytes");
    const auto padded = std::make_unique<MarkovModel<std::bit_ceil(std::max<std::size_t>(kStates, 8))>>(model);
    return detail::decode_on_gpu(backend, *padded, symbol_view.extent, state_view.extent, options);
  } else {
    return detail::decode(backend, model, symbol_view, state_view, options);
  }
}

}  // namespace SPECWAVE_DIALECT
}  // namespace specwave::problems
