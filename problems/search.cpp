#include <specwave/problems/search.hpp>

#include <specwave/problems/edits/call.hpp>
#include <specwave/problems/edits/paths.hpp>
#include <specwave/problems/edits/tuning.hpp>

#include <algorithm>
#include <exception>
#include <functional>
#include <iterator>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>

namespace specwave::problems {
namespace {

namespace edits = detail::edits;
namespace tuned = detail::tuning::edits;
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
  Index window;

  Index end() const { return part.target + part.columns; }
};

/// The stretch of a window in which a pattern has hits.
struct Lead {
  Index window;
  std::size_t pattern;
  Part part;
};

/// In order of their windows.
std::vector<Lead> find_leads(edits::Solver& solver, const edits::PairList& pairs) {
  Buffer<int> least(static_cast<std::size_t>(pairs.count()));
  Buffer<edits::Columns> columns(least.size());
  solver.measure(pairs, edits::Want::within, least, columns);
  std::vector<Lead> leads;
  for (std::size_t i = 0; i < least.size(); ++i) {
    if (least[i] == edits::over_limit) continue;
    const auto pair = static_cast<Index>(i);
    const edits::Task task = pairs[pair];
    const int before = std::max(columns[i].first - task.rows - task.most, 0);
    leads.push_back({pairs.target_of(pair),
                     static_cast<std::size_t>(pairs.query_of(pair)),
                     {task.query, task.target + before, task.rows, columns[i].last - before, task.most}});
  }
  std::ranges::stable_sort(leads, {}, &Lead::window);
  return leads;
}

/// Removes and returns the leads of some whole windows.
std::span<const Lead> next_group(std::span<const Lead>& leads) {
  std::size_t count = 0;
  for (Index ends = 0;
       count < leads.size() && (ends < tuned::chunk_hits || leads[count].window == leads[count - 1].window); ++count)
    ends += leads[count].part.columns;
  return std::exchange(leads, leads.subspan(count)).first(count);
}

/// The leads, cut to what their ends after `skipped` letters and up to `last` need.
std::vector<Lead> clipped(std::span<const Lead> leads, Index skipped, Index last) {
  std::vector<Lead> kept;
  for (Lead lead : leads) {
    Part& part = lead.part;
    const Index begin = std::max(part.target, skipped - part.rows - part.distance);
    const Index end = std::min(part.target + part.columns, last);
    if (end <= skipped || end < begin) continue;
    part.target = begin;
    part.columns = static_cast<int>(end - begin);
    kept.push_back(lead);
  }
  return kept;
}

/// Up to where the ends after `skipped` letters are few enough to hand on at once. One window may hold too many.
Index last_of_slice(std::span<const Lead> leads, Index skipped, Index last, Index least_letters) {
  const auto ends_up_to = [&](Index place) {
    Index ends = 0;
    for (const Lead& lead : leads) {
      const Part& part = lead.part;
      ends += std::max<Index>(std::min(part.target + part.columns, place) - std::max(part.target, skipped), 0);
    }
    return ends;
  };
  while (last - skipped >= 2 * least_letters && ends_up_to(last) > 2 * tuned::chunk_hits)
    last = std::midpoint(skipped, last);
  return last;
}

/// Those that end after `skipped` letters, in order. A window leaves the ends in its overlap to the one before, and one
/// that is a text of its own has none at its spare letter.
std::vector<Hit> hits_of(edits::Solver& solver, std::span<const Lead> leads, const edits::Strings& windows,
                         Index skipped) {
  std::vector<Part> parts(leads.size());
  std::ranges::transform(leads, parts.begin(), &Lead::part);
  std::vector<Hit> hits;
  for_each_end(solver, parts, Mode::infix, [&](std::size_t i, int column, int distance) {
    const auto& [window, pattern, part] = leads[i];
    const Hit hit{{part.query, part.target, part.rows, column, distance}, pattern, window};
    const bool is_own = windows.offsets != nullptr ? hit.end() < windows.end(window)
                                                   : window == 0 || hit.end() > windows.end(window - 1);
    if (hit.end() > skipped && is_own) hits.push_back(hit);
  });
  std::ranges::sort(hits, {}, [](const Hit& hit) { return std::pair(hit.end(), hit.pattern); });
  return hits;
}

/// Calls `take(hits, last)` for the ends after `skipped` letters, a slice at a time, for as long as it returns true.
void for_each_slice(edits::Solver& solver, const edits::PairList& pairs, Index skipped,
                    const std::function<bool(const std::vector<Hit>&, Index)>& take) {
  const std::vector<Lead> all = find_leads(solver, pairs);
  const Index spare_letters = pairs.targets.offsets != nullptr ? 1 : 0;
  for (std::span<const Lead> leads = all; !leads.empty();) {
    const std::span<const Lead> group = next_group(leads);
    for (const Index end = pairs.targets.end(group.back().window) - spare_letters; skipped < end;) {
      const Index last = last_of_slice(group, skipped, end, pairs.queries.longest());
      if (!take(hits_of(solver, clipped(group, skipped, last), pairs.targets, skipped), last)) return;
      skipped = last;
    }
  }
}

template <class T>
Buffer<T> buffer_of(const std::vector<T>& values) {
  Buffer<T> buffer(values.size());
  std::ranges::copy(values, buffer.begin());
  return buffer;
}

}  // namespace

/// What one run of a back end searches.
struct Search::Stretch {
  Extent letters;
  Index origin = 0;    ///< from which its places count
  Index skipped = -1;  ///< only ends after so many letters are hits
  std::size_t first_text = 0;

  /// The offsets of several short texts, or none for one. A spare letter after each keeps its last end from being the
  /// next one's first.
  std::vector<Index> offsets{};
  Index longest = 0;

  std::size_t text_of(const Hit& hit) const {
    return first_text + static_cast<std::size_t>(offsets.empty() ? 0 : hit.window);
  }
};

struct Search::Found {
  std::vector<Part> parts;
  std::vector<edits::Edit> paths;
  std::vector<Hits::Pattern> patterns;
  std::vector<std::size_t> texts;

  void append(const Found& more) {
    for (const Part& part : more.parts) parts.emplace_back(part).first_edit += std::ssize(paths);
    paths.insert(paths.end(), more.paths.begin(), more.paths.end());
    patterns.insert(patterns.end(), more.patterns.begin(), more.patterns.end());
    texts.insert(texts.end(), more.texts.begin(), more.texts.end());
  }

  Hits hits(bool has_paths, Report report) const {
    edits::Findings found{.distances = Buffer<int>(parts.size()), .parts = buffer_of(parts)};
    std::ranges::transform(parts, found.distances.begin(), &Part::distance);
    if (has_paths) found.edits = buffer_of(paths);
    return {{std::move(found), std::move(report)}, patterns, texts};
  }
};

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
  static_assert(16 * max_pattern_letters <= tuned::chunk_letters, "chunks would be mostly overlap");
  if (longest_ > max_pattern_letters)
    refuse("a pattern may have " + std::to_string(max_pattern_letters) + " letters, got " + std::to_string(longest_));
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
}

void Search::check(const Extent& text) const {
  if (text.value_bytes != letter_bytes_) refuse("the patterns and the text need letters of one size");
  if (!text.is_dense()) refuse("the letters of a sequence must lie side by side, not strided");
}

void Search::restart() {
  tail_.clear();
  fed_ = -1;
}

Report Search::feed_letters(AnyBackend backend, const Extent& piece, const TakeHits& take) {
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
  Report report = find(backend, {text, fed - kept, fed_ < 0 ? -1 : kept},
                       [&](const Found& found) { take(found.hits(options_.with_paths, {})); });
  const Index tail_bytes = std::min(2 * longest_, text.count) * letter_bytes_;
  tail_.assign(text.first + text.bytes() - tail_bytes, text.first + text.bytes());
  fed_ = fed + piece.count;
  return report;
}

Hits Search::find_all(AnyBackend backend, const Extent& text) const {
  Found all;
  Report report = find(backend, {text}, [&](const Found& found) { all.append(found); });
  return all.hits(options_.with_paths, std::move(report));
}

Report Search::find_in_each(AnyBackend backend, const detail::wave::Side& texts, const TakeHits& take) const {
  const Extent& all = texts.values();
  check(all);
  if (all.place == detail::Place::device) refuse("a batch of texts must lie on the host");
  const Index count = texts.is_batch() ? texts.count() : 1;
  const auto letters_in = [&](Index text) { return all.slice(texts.begin(text), texts.end(text) - texts.begin(text)); };
  const auto is_short = [&](Index text) { return letters_in(text).count <= tuned::most_window_letters; };
  const Index most_texts = std::max(tuned::most_windowed_pairs / std::ssize(offsets_), Index{1});

  Report total;
  std::vector<std::byte> joined;
  for (Index next = 0; next < count;) {
    Stretch stretch{.letters = letters_in(next), .first_text = static_cast<std::size_t>(next)};
    if (!is_short(next) || letters_.empty()) {
      ++next;
    } else {
      joined.clear();
      stretch.offsets = {0};
      for (const Index end = std::min(next + most_texts, count);
           next < end && is_short(next) && stretch.offsets.back() < tuned::most_joined_letters; ++next) {
        const Extent text = letters_in(next);
        joined.insert(joined.end(), text.first, text.first + text.bytes());
        joined.insert(joined.end(), letters_.begin(), letters_.begin() + letter_bytes_);
        stretch.offsets.push_back(stretch.offsets.back() + text.count + 1);
        stretch.longest = std::max(stretch.longest, text.count + 1);
      }
      stretch.letters = {joined.data(), stretch.offsets.back(), letter_bytes_, letter_bytes_, detail::Place::host};
    }
    Report own = find(backend, stretch, [&](const Found& found) { take(found.hits(options_.with_paths, {})); });
    total = own.after(total);
  }
  return total;
}

Report Search::find(AnyBackend backend, const Stretch& stretch, const std::function<void(const Found&)>& take) const {
  const Extent& text = stretch.letters;
  const bool is_joined = !stretch.offsets.empty();
  check(text);
  const bool are_equal = offsets_.back() == longest_ * (std::ssize(offsets_) - 1);
  const edits::Strings patterns{std::ssize(offsets_) - 1, offsets_.back(), are_equal ? nullptr : offsets_.data(),
                                longest_};
  const Extent pattern_letters{const_cast<std::byte*>(letters_.data()), patterns.letters, letter_bytes_, letter_bytes_,
                               detail::Place::host};
  edits::PairList pairs{patterns, {1, text.count, nullptr, text.count}, true, Mode::infix, options_.max_distance};
  const std::size_t strands = options_.both_strands ? 2 : 1;
  std::exception_ptr callers_error;
  const auto hand_on = [&](edits::Solver& solver, const std::vector<Hit>& hits, Index first) {
    Found found;
    for (const Hit& hit : hits) {
      found.parts.push_back(hit.part);
      found.patterns.push_back({hit.pattern / strands, hit.pattern % strands == 1});
      found.texts.push_back(stretch.text_of(hit));
    }
    find_beginnings(solver, found.parts);
    if (options_.with_paths) std::ranges::copy(trace(solver, found.parts), std::back_inserter(found.paths));
    for (std::size_t i = 0; i < hits.size(); ++i)
      found.parts[i].target += is_joined ? -pairs.targets.begin(hits[i].window) : stretch.origin + first;
    try {
      take(found);
    } catch (const CudaError&) {  // the caller's own, which Auto must not take for a reason to go on
      callers_error = std::current_exception();
    }
  };

  const Index windows = tuned::most_windowed_pairs / std::max(patterns.count, Index{1}) + 1;
  const Index chunk_letters = std::clamp(windows * tuned::most_window_letters, 16 * longest_, tuned::chunk_letters);
  Report report;
  Index done = stretch.skipped;  // from where the CPU goes on if the GPU fails
  edits::run_on(backend, pairs, {pattern_letters, text}, report, [&](edits::Kernels& kernels) {
    while (done < text.count) {
      const Index first = is_joined ? 0 : std::max(done - 2 * longest_, Index{0});
      const Index letters = is_joined ? text.count : std::min(text.count - first, chunk_letters);
      edits::Solver solver(kernels, {pattern_letters, text.slice(first, letters)}, options_.matching);
      pairs.targets =
          is_joined ? edits::Strings{std::ssize(stretch.offsets) - 1, letters, stretch.offsets.data(), stretch.longest}
                    : edits::windows_of(letters, patterns, pairs.most, kernels);
      for_each_slice(solver, pairs, done - first, [&](const std::vector<Hit>& hits, Index last) {
        hand_on(solver, hits, first);
        done = first + last;
        return !callers_error;
      });
      if (callers_error) return;
      done = first + letters;
    }
  });
  if (callers_error) std::rethrow_exception(callers_error);
  return report;
}

}  // namespace specwave::problems
