#include <specwave/problems/search.hpp>

#include <specwave/problems/edits/call.hpp>
#include <specwave/problems/edits/paths.hpp>
#include <specwave/problems/edits/tuning.hpp>

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

namespace specwave::problems {
namespace {

namespace edits = detail::edits;
using detail::Extent;
using detail::refuse;
using edits::Part;

std::uint32_t complement(std::uint32_t letter, const std::string& pattern) {
  constexpr std::string_view codes = "ACGTUMRWSYKVHDBNacgtumrwsykvhdbn";
  constexpr std::string_view complements = "TGCAAKYWSRMBDHVNtgcaakywsrmbdhvn";
  const std::size_t place = letter < 128 ? codes.find(static_cast<char>(letter)) : std::string_view::npos;
  if (place == std::string_view::npos)
    refuse(pattern + " has no other strand: not all its letters are nucleotide codes");
  return static_cast<unsigned char>(complements[place]);
}

struct Hit {
  Part part;
  std::size_t pattern;

  Index end() const { return part.target + part.columns; }
};

/// The hits that end after `skipped` letters. A first pass says where in each window there are any.
std::vector<Hit> hits_in(edits::Solver& solver, const edits::PairList& pairs, Index skipped) {
  Buffer<int> least(static_cast<std::size_t>(pairs.count()));
  Buffer<edits::Columns> columns(least.size());
  solver.measure(pairs, edits::Want::within, least, columns);

  std::vector<Part> parts;
  std::vector<Index> owners;
  for (std::size_t i = 0; i < least.size(); ++i) {
    if (least[i] == edits::over_limit) continue;
    const edits::Task task = pairs[static_cast<Index>(i)];
    const int before = std::max(columns[i].first - task.rows - task.most, 0);
    parts.push_back({task.query, task.target + before, task.rows, columns[i].last - before, task.most});
    owners.push_back(static_cast<Index>(i));
  }
  std::vector<Hit> hits;
  for_each_end(solver, parts, Mode::infix, [&](std::size_t i, int column, int distance) {
    const Index window = pairs.target_of(owners[i]);
    const Index end = parts[i].target + column;
    if (end <= skipped || (window > 0 && end <= pairs.targets.end(window - 1))) return;
    hits.push_back({{parts[i].query, parts[i].target, parts[i].rows, column, distance},
                    static_cast<std::size_t>(pairs.query_of(owners[i]))});
  });
  std::ranges::sort(hits, {}, [](const Hit& hit) { return std::pair(hit.end(), hit.pattern); });
  return hits;
}

}  // namespace

Search::Search(const detail::wave::Side& patterns, const SearchOptions& options, FromSide /*tag*/)
    : options_(options), letter_bytes_(patterns.values().value_bytes) {
  edits::checked_limit(options.max_distance);
  check(patterns.values());
  if (patterns.values().place == detail::Place::device) refuse("a search's patterns must lie on the host");
  const edits::Strings strings = edits::strings_of(patterns);
  const edits::Text text{reinterpret_cast<const std::uint8_t*>(patterns.values().first), strings.letters,
                         letter_bytes_ == 1 ? 0 : 2};
  const auto add = [&](std::uint32_t letter) {
    const auto byte = static_cast<std::byte>(letter);
    const auto bytes = letter_bytes_ == 1 ? std::span(&byte, 1) : std::as_bytes(std::span(&letter, 1));
    letters_.insert(letters_.end(), bytes.begin(), bytes.end());
  };
  longest_ = strings.longest();
  for (Index i = 0; i < strings.count; ++i) {
    const Index length = strings.end(i) - strings.begin(i);
    const std::string name = patterns.is_batch() ? "pattern " + std::to_string(i) : "the pattern";
    if (length == 0) refuse(name + " is empty, and so would occur everywhere");
    for (Index j = 0; j < length; ++j) add(text[strings.begin(i) + j]);
    offsets_.push_back(offsets_.back() + length);
    if (!options.both_strands) continue;
    for (Index j = 1; j <= length; ++j) add(complement(text[strings.end(i) - j], name));
    offsets_.push_back(offsets_.back() + length);
  }
  if (longest_ > detail::tuning::edits::chunk_letters / 16)
    refuse("a pattern may have " + std::to_string(detail::tuning::edits::chunk_letters / 16) + " letters, got " +
           std::to_string(longest_));
}

void Search::check(const Extent& text) const {
  if (text.value_bytes != letter_bytes_) refuse("the patterns and the text need letters of one size");
  if (!text.is_dense()) refuse("the letters of a sequence must lie side by side, not strided");
}

void Search::restart() {
  tail_.clear();
  fed_ = -1;
}

Hits Search::feed_letters(AnyBackend backend, const Extent& piece) {
  check(piece);
  if (piece.place == detail::Place::device) refuse("a text that is fed in pieces must lie on the host");
  std::vector<std::byte> joined;
  const Index kept = std::ssize(tail_) / letter_bytes_;
  Extent text = piece;
  if (kept > 0) {
    joined.reserve(tail_.size() + static_cast<std::size_t>(piece.bytes()));
    joined.insert(joined.end(), tail_.begin(), tail_.end());
    joined.insert(joined.end(), piece.first, piece.first + piece.bytes());
    text = {joined.data(), kept + piece.count, letter_bytes_, letter_bytes_, detail::Place::host};
  }
  const Index fed = std::max(fed_, Index{0});
  Hits hits = find(backend, text, fed - kept, fed_ < 0 ? -1 : kept);
  const Index tail_bytes = std::min(2 * longest_, text.count) * letter_bytes_;
  tail_.assign(text.first + text.bytes() - tail_bytes, text.first + text.bytes());
  fed_ = fed + piece.count;
  return hits;
}

Hits Search::find(AnyBackend backend, const Extent& text, Index origin, Index skipped) const {
  check(text);
  const bool are_equal = offsets_.back() == longest_ * (std::ssize(offsets_) - 1);
  const edits::Strings patterns{std::ssize(offsets_) - 1, offsets_.back(), are_equal ? nullptr : offsets_.data(),
                                longest_};
  const Extent pattern_letters{const_cast<std::byte*>(letters_.data()), patterns.letters, letter_bytes_, letter_bytes_,
                               detail::Place::host};
  edits::PairList pairs{patterns, {1, text.count, nullptr, text.count}, true, Mode::infix, options_.max_distance};
  const std::size_t strands = options_.both_strands ? 2 : 1;

  Report report;
  std::vector<Part> parts;
  std::vector<edits::Edit> paths;
  std::vector<Hits::Pattern> owners;
  edits::run_on(backend, pairs, {pattern_letters, text}, report, [&](edits::Kernels& kernels) {
    std::tie(parts, paths, owners) = std::tuple<decltype(parts), decltype(paths), decltype(owners)>{};
    for (Index done = skipped; done < text.count;) {
      const Index first = std::max(done - 2 * longest_, Index{0});
      const Index letters = std::min(text.count - first, detail::tuning::edits::chunk_letters);
      edits::Solver solver(kernels, {pattern_letters, text.slice(first, letters)}, options_.matching);
      pairs.targets = edits::windows_of(letters, patterns, pairs.most, kernels);
      const std::size_t earlier = parts.size();
      for (const Hit& hit : hits_in(solver, pairs, done - first)) {
        parts.push_back(hit.part);
        owners.push_back({hit.pattern / strands, hit.pattern % strands == 1});
      }
      const std::span own = std::span(parts).subspan(earlier);
      find_beginnings(solver, own);
      const Buffer<edits::Edit> own_paths = options_.with_paths ? trace(solver, own) : Buffer<edits::Edit>();
      for (Part& part : own) {
        part.target += origin + first;
        part.first_edit += std::ssize(paths);
      }
      paths.insert(paths.end(), own_paths.begin(), own_paths.end());
      done = first + letters;
    }
  });

  edits::Findings found{.distances = Buffer<int>(parts.size())};
  std::ranges::transform(parts, found.distances.begin(), &Part::distance);
  found.parts = Buffer<Part>(parts.size());
  std::ranges::copy(parts, found.parts.begin());
  if (options_.with_paths) std::ranges::copy(paths, found.edits.emplace(paths.size()).begin());
  return {{std::move(found), std::move(report)}, std::move(owners)};
}

}  // namespace specwave::problems
