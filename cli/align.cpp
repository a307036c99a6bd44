// specwave align: reads the pairs in batches, and writes each batch's results.
#include "commands.hpp"
#include "error.hpp"
#include "input.hpp"
#include "memory.hpp"
#include "output.hpp"
#include "records.hpp"
#include "scorings.hpp"
#include "settings.hpp"
#include "tuning.hpp"

#include <specwave/problems/levenshtein.hpp>

#include <algorithm>
#include <type_traits>

namespace cli {
namespace {

template <class Letter>
void align_batch(const Settings& settings, problems::AnyBackend backend, const Records<Letter>& queries,
                 const Records<Letter>& targets, bool is_all, Output& output) {
  if constexpr (std::is_same_v<Letter, char>) {
    if (settings.is_scored() || settings.costs)
      return align_by_scoring(settings, backend, queries, targets, is_all, output);
  }
  const bool is_global = settings.mode == Mode::global;
  problems::LevenshteinOptions options{
      .max_distance = settings.max_distance,
      .all_ends = settings.has_all_ends,
      .matching = settings.has_iupac ? problems::Matching::iupac : problems::Matching::exact};
  if (!is_global) options.mode = settings.mode == Mode::prefix ? problems::Mode::prefix : problems::Mode::infix;
  if (!is_global) options.detail = problems::Detail::places;
  if (settings.needs_path()) options.detail = problems::Detail::path;
  const problems::Matches matches =
      is_all ? levenshtein(backend, problems::all_pairs(queries.batch(), targets.batch()), options)
             : levenshtein(backend, specwave::against(queries.batch(), targets.batch()), options);
  output.count(matches.report, std::ssize(queries.letters));

  for (std::size_t i = 0; i < matches.size(); ++i) {
    const std::size_t query = is_all ? i / targets.size() : i;
    const std::size_t target = i % targets.size();
    Row row{{queries.names[query], queries.length(query), 0, queries.length(query)},
            {targets.names[target], targets.length(target)},
            matches.distance(i)};
    if (row.value) {
      row.target.begin = is_global ? 0 : matches.begin(i);
      row.target.end = is_global ? row.target.length : matches.end(i);
      if (settings.has_all_ends) row.all_ends = matches.all_ends(i);
      if (settings.needs_path()) row.cigar = matches.cigar(i);
    }
    output.write(row);
  }
}

template <class Letter>
[[noreturn]] void refuse_counts(Input<Letter>& queries, Input<Letter>& targets) {
  const auto count = [](Input<Letter>& input) {
    while (input.has_more()) input.next();
    return input.file_name() + " has " + std::to_string(input.records()) +
           (input.records() == 1 ? " record" : " records");
  };
  throw Error(count(queries) + " and " + count(targets) +
              ", so they do not pair up; for every query against every target, use --all-pairs");
}

template <class Letter>
void align_files(const Settings& settings, problems::AnyBackend backend) {
  Input<Letter> query_input(settings.queries, settings);
  Input<Letter> target_input(settings.targets, settings);
  Output output(settings, false);
  Records<Letter> targets(settings);
  while (target_input.has_more() && (settings.all_pairs || targets.size() == 0)) targets.add(target_input);
  const bool is_all = settings.all_pairs || (targets.size() == 1 && !target_input.has_more());
  const Index batch_letters = std::min(tuning::most_batch_letters, usable_memory() / 2 / targets.bytes_per_letter());
  // Only a global path can grow with the target.
  const bool has_long_paths = settings.needs_path() && settings.mode == Mode::global;
  const Index target_letters =
      std::min(std::ssize(targets.letters),
               has_long_paths ? batch_letters : batch_letters / tuning::least_queries_against_long_target);

  // Pages that stay unused cost nothing, and growing would touch each twice.
  Records<Letter> queries(settings);
  queries.letters.reserve(static_cast<std::size_t>(batch_letters / 2));
  if (!is_all) targets.letters.reserve(queries.letters.capacity());

  for (; query_input.has_more(); queries.clear()) {
    const auto letters = [&] {
      const Index own = std::ssize(queries.letters) + tuning::letters_per_pair * std::ssize(queries);
      return queries.name_bytes() + (is_all ? own * std::ssize(targets) + target_letters * std::ssize(queries)
                                            : own + std::ssize(targets.letters) + targets.name_bytes());
    };
    do {
      queries.add(query_input);
      if (is_all) continue;
      if (targets.size() < queries.size() && target_input.has_more()) targets.add(target_input);
      if (targets.size() < queries.size() || query_input.has_more() != target_input.has_more())
        refuse_counts(query_input, target_input);
    } while (query_input.has_more() && letters() < batch_letters && queries.size() < tuning::most_batch_queries);
    align_batch(settings, backend, queries, targets, is_all, output);
    if (!is_all) targets.clear();
  }
  output.finish();
}

}  // namespace

void align(const Settings& settings, problems::AnyBackend backend) {
  settings.is_text ? align_files<char32_t>(settings, backend) : align_files<char>(settings, backend);
}

}  // namespace cli
