#include "edit_peers.hpp"

#include "../timing.hpp"

#include <edlib.h>

extern "C" {
#include <utils/commons.h>  // which the next needs, and does not include

#include <wavefront/wfa.h>
}

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <vector>

namespace bench {
namespace {

int run_edlib(const TextPair& pair, const EdlibAlignConfig& config) {
  const EdlibAlignResult result = edlibAlign(pair.first.data(), static_cast<int>(pair.first.size()), pair.second.data(),
                                             static_cast<int>(pair.second.size()), config);
  edlibFreeAlignResult(result);
  return result.editDistance;
}

using Aligner = std::function<int(const TextPair&)>;

Aligner wfa2(bool from_both_ends, bool with_paths) {
  wavefront_aligner_attr_t settings = wavefront_aligner_attr_default;
  settings.distance_metric = edit;
  settings.alignment_scope = with_paths ? compute_alignment : compute_score;
  settings.heuristic.strategy = wf_heuristic_none;
  settings.memory_mode = from_both_ends ? wavefront_memory_ultralow : wavefront_memory_high;
  const std::shared_ptr<wavefront_aligner_t> aligner(wavefront_aligner_new(&settings), wavefront_aligner_delete);
  return [aligner, with_paths](const TextPair& pair) {
    wavefront_align(aligner.get(), pair.first.data(), static_cast<int>(pair.first.size()), pair.second.data(),
                    static_cast<int>(pair.second.size()));
    return with_paths ? cigar_score_edit(aligner->cigar) : aligner->cigar->score;
  };
}

}  // namespace

int edlib_distance(const TextPair& pair, bool with_path) {
  return run_edlib(
      pair, edlibNewAlignConfig(-1, EDLIB_MODE_NW, with_path ? EDLIB_TASK_PATH : EDLIB_TASK_DISTANCE, nullptr, 0));
}

int edlib_infix_distance(const TextPair& pair, int limit) {
  return run_edlib(pair, edlibNewAlignConfig(limit, EDLIB_MODE_HW, EDLIB_TASK_DISTANCE, nullptr, 0));
}

std::function<void()> fastest_edit_peer(std::span<const TextPair> pairs, bool with_paths) {
  const bool are_very_long = pairs[0].first.size() > 200'000;
  std::vector<Aligner> aligners{[=](const TextPair& pair) { return edlib_distance(pair, with_paths); },
                                wfa2(true, with_paths)};
  // From one end, the path of a very long pair takes many gigabytes.
  if (!are_very_long || !with_paths) aligners.push_back(wfa2(false, with_paths));
  const auto distances_by = [&](const Aligner& align) {
    std::vector<int> distances;
    for (const auto& [query, target] : pairs.first(pairs.size() / 10 + 1)) {
      const std::size_t most = are_very_long ? query.size() / 10 : std::string_view::npos;
      distances.push_back(align({query.substr(0, most), target.substr(0, most)}));
    }
    return distances;
  };
  const std::vector<int> expected = distances_by(aligners[0]);
  const auto time = [&](const Aligner& align) {
    const auto run = [&] {
      if (distances_by(align) != expected) throw std::runtime_error("WFA2's distances differ from edlib's");
    };
    Times times;
    times.take(run, 0.02);
    return times.median();
  };
  return [pairs, align = std::ranges::min(aligners, {}, time)] { std::ranges::for_each(pairs, align); };
}

}  // namespace bench
