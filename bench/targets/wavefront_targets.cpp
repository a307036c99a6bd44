// Wavefronts and Viterbi decoding, against parasail, plain loops and the wavefront alone.
#include "../../tests/support/parasail.hpp"
#include "compare.hpp"
#include "loops.hpp"
#include "parasail.hpp"

#include <specwave/problems/align.hpp>
#include <specwave/problems/edit_distance.hpp>
#include <specwave/problems/viterbi.hpp>

#ifdef __CUDACC__
#include <thrust/device_vector.h>
#endif

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace bench {
namespace {

namespace problems = specwave::problems;
using problems::Ends;
using specwave::Index;

constexpr std::string_view amino_acids = "ACDEFGHIKLMNPQRSTVWY";

std::vector<char> random_letters(Index count, std::string_view letters, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<char> text(static_cast<std::size_t>(count));
  for (char& letter : text) letter = letters[random() % letters.size()];
  return text;
}

/// A copy of the same length, with about this share of its letters substituted, inserted or deleted.
std::vector<char> edited(const std::vector<char>& text, std::string_view letters, double share) {
  std::minstd_rand random(3);
  std::geometric_distribution<std::size_t> distance(share);
  std::vector<char> copy = text;
  for (std::size_t i = distance(random); i + 100 < copy.size(); i += 1 + distance(random)) {
    // Moving a letter some way on is a deletion and an insertion.
    const auto place = copy.begin() + static_cast<Index>(i);
    if (random() % 2 == 0) std::rotate(place, place + 1, place + 1 + static_cast<Index>(random() % 99));
    *place = letters[random() % letters.size()];
  }
  return copy;
}

struct Proteins {
  specwave::EqualLengths lengths;
  std::vector<char> a;
  std::vector<char> b;

  Proteins(Index pairs, Index letters, bool are_related)
      : lengths{pairs, letters},
        a(random_letters(pairs * letters, amino_acids, 1)),
        b(are_related ? edited(a, amino_acids, 0.1) : random_letters(pairs * letters, amino_acids, 2)) {}

  auto grids(const auto& rows, const auto& columns) const {
    return specwave::against(specwave::batch(rows, lengths), specwave::batch(columns, lengths));
  }

  /// Checks up to 50 pairs from all over the batch.
  bool have(const std::vector<int>& scores, Ends ends) const {
    const auto letters = static_cast<std::size_t>(lengths.rows);
    bool is_right = std::ssize(scores) == lengths.series;
    for (std::size_t i = 0; is_right && i < scores.size(); i += scores.size() / 50 + 1)
      is_right = scores[i] == test::parasail_score({&a[i * letters], letters}, {&b[i * letters], letters}, ends);
    return is_right;
  }
};

std::vector<int> scores_of(auto& backend, const auto& grids, Ends ends, bool with_paths) {
  if (with_paths) return problems::align(backend, grids, ends).map([](const auto& path) { return path.score; }).value;
  return problems::align_score(backend, grids, ends).map([](const auto& found) { return found.value; }).value;
}

void add_alignments(const std::string& kind, Ends ends, bool are_related, Index letters, bool with_paths) {
  const bool is_target = letters == 1000 && !with_paths;
  const std::string name =
      (is_target ? "D7/" : "align/") + kind + '/' + std::to_string(letters) + (with_paths ? "/paths" : "");
  add(name + "/one_thread_vs_parasail", [=](const Compare& compare) {
    const Proteins proteins(std::max<Index>(100'000'000 / letters / letters / (with_paths ? 4 : 1), 1), letters,
                            are_related);
    specwave::Cpu cpu({.threads = 1});
    std::vector<int> scores;
    compare({.baseline = fastest_parasail(proteins.a, proteins.b, letters, ends, with_paths),
             .solve = [&] { scores = scores_of(cpu, proteins.grids(proteins.a, proteins.b), ends, with_paths); },
             .is_right = [&] { return proteins.have(scores, ends); },
             .target = is_target ? 1.0 : 0});
  });
#ifdef __CUDACC__
  if (!specwave::Cuda::available()) return;
  // The baseline is the time at 10^12 cells a second, so the ratio is in TCUPS.
  add(name + "/gpu_tcups", [=](const Compare& compare) {
    const Proteins proteins(std::min<Index>(50'000'000'000 / letters / letters, 200'000) / (with_paths ? 10 : 1),
                            letters, are_related);
    const thrust::device_vector<char> a = proteins.a;
    const thrust::device_vector<char> b = proteins.b;
    specwave::Cuda gpu;
    std::vector<int> scores;
    compare({.solve = [&] { scores = scores_of(gpu, proteins.grids(a, b), ends, with_paths); },
             .is_right = [&] { return proteins.have(scores, ends); },
             .target = is_target ? 1.5 : 0,
             .baseline_seconds = 1e-12 * static_cast<double>(std::ssize(proteins.a) * letters)});
  });
#endif
}

/// Two sequences of a million values in a band 1,024 wide. One block is the wavefront alone.
template <class Backend>
void add_bands(const std::string& place, double target) {
  static constexpr Index length = 1'000'000;
  static constexpr specwave::Band band{511, 512};
  const auto compare_with_one_block = [](const Compare& compare, double least_ratio, const auto& solve) {
    Backend backend;
    decltype(solve(backend, {})) alone{};
    auto planned = alone;
    compare({.baseline = [&] { alone = solve(backend, {.block_rows = length}); },
             .solve = [&] { planned = solve(backend, {}); },
             .is_right =
                 [&] {
                   specwave::Cpu cpu({.threads = 1});
                   return planned == alone && planned == solve(cpu, {});
                 },
             .target = least_ratio});
  };
  for (const int percent : {1, 5, 20, 100}) {
    add("band/" + place + "/edits_" + std::to_string(percent) + "_percent/vs_wavefront_alone",
        [=](const Compare& compare) {
          const std::vector<char> a = random_letters(length, "ACGT", 1);
          const std::vector<char> b =
              percent == 100 ? random_letters(length, "ACGT", 2) : edited(a, "ACGT", percent / 200.0);
          compare_with_one_block(
              compare, percent == 100 ? 0 : target, [&](auto& backend, const specwave::Options& options) {
                return problems::edit_distance(backend, specwave::against(a, b, band), {3, 2, 2}, options).value;
              });
        });
  }
  add("band/" + place + "/never_forgets/vs_wavefront_alone", [=](const Compare& compare) {
    const std::vector<char> a = random_letters(length, amino_acids, 1);
    const std::vector<char> b = edited(a, amino_acids, 0.05);
    compare_with_one_block(compare, 1 / 1.15, [&](auto& backend, const specwave::Options& options) {
      return problems::align_score(backend, specwave::against(a, b, band), Ends::global, {}, options).value.value;
    });
  });
}

/// States last about ten steps, and each prefers a few of 32 symbols. The symbols come from the model itself.
MarkovData markov_data(std::size_t steps) {
  constexpr std::size_t states = MarkovData::states;
  std::minstd_rand random(1);
  std::exponential_distribution<double> weight;
  MarkovData data;
  std::vector<std::discrete_distribution<std::size_t>> next;
  std::vector<std::discrete_distribution<std::size_t>> emit;
  const auto add_row = [&](std::vector<double>& all, const auto& weight_of) {
    auto row = std::discrete_distribution<std::size_t>(states, 0, states, weight_of);
    std::ranges::copy(row.probabilities(), std::back_inserter(all));
    return row;
  };
  for (std::size_t state = 0; state < states; ++state) {
    next.push_back(add_row(data.transitions,
                           [&](double to) { return static_cast<std::size_t>(to) == state ? 280 : weight(random); }));
    emit.push_back(add_row(data.emissions, [&](double /*symbol*/) { return std::pow(weight(random), 2); }));
  }
  add_row(data.initial, [](double /*state*/) { return 1; });
  for (std::size_t state = 0; data.symbols.size() < steps; state = next[state](random))
    data.symbols.push_back(static_cast<std::uint8_t>(emit[state](random)));
  return data;
}

template <class MakeBackend>
void add_viterbi(const std::string& place, double target, const MakeBackend& make_backend) {
  add("D8/" + place, [=](const Compare& compare) {
    static const MarkovData data = markov_data(10'000'000);
    const auto model =
        std::make_unique<problems::MarkovModel<MarkovData::states>>(data.initial, data.transitions, data.emissions);
    std::vector<std::uint8_t> predecessors(data.symbols.size() * MarkovData::states);
    std::vector<std::uint8_t> plain(data.symbols.size());
    std::vector<std::uint8_t> states(data.symbols.size());
    auto backend = make_backend();
    // The two round differently, and so may part at a near tie.
    const auto is_as_likely = [&] {
      const auto log_probability = [&](const std::vector<std::uint8_t>& path) {
        double sum = 0;
        for (std::size_t t = 0; t < path.size(); ++t)
          sum += model->entered[t == 0 ? MarkovData::states : path[t - 1]][path[t]] +
                 model->emitted[data.symbols[t]][path[t]];
        return sum;
      };
      return std::abs(log_probability(states) - log_probability(plain)) < 0.01;
    };
    compare({.baseline = [&] { viterbi_loop(data, predecessors.data(), plain.data()); },
             .solve = [&] { problems::viterbi(backend, *model, data.symbols, states); },
             .is_right = is_as_likely,
             .target = target});
  });
}

}  // namespace

void add_wavefront_targets() {
  add_alignments("global", Ends::global, false, 1000, false);
  add_alignments("global_related", Ends::global, true, 1000, false);
  add_alignments("local", Ends::local, false, 1000, false);
  add_alignments("local_related", Ends::local, true, 1000, false);
  add_alignments("global_related", Ends::global, true, 1000, true);
  add_alignments("global_related", Ends::global, true, 150, false);
  add_alignments("global_related", Ends::global, true, 10'000, false);
  add_viterbi("one_thread", 2, [] { return specwave::Cpu({.threads = 1}); });
  add_viterbi("all_cores", 0, [] { return specwave::Cpu{}; });
  add_bands<specwave::Cpu>("all_cores", 0);
#ifdef __CUDACC__
  if (!specwave::Cuda::available()) return;
  add_viterbi("gpu", 100, [] { return specwave::Cuda{}; });
  add_bands<specwave::Cuda>("gpu", 10);
#endif
}

}  // namespace bench
