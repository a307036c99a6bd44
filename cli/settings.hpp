// What the command line asks for.
#pragma once

#include <specwave/problems/edits/sequences.hpp>

#include <array>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cli {

using specwave::Index;
namespace problems = specwave::problems;

/// The user's mistake, or a file's.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The library's messages begin with its name, which the command puts before all.
inline std::string without_prefix(std::string_view message) {
  constexpr std::string_view prefix = "specwave: ";
  return std::string(message.substr(message.starts_with(prefix) ? prefix.size() : 0));
}

enum class Mode { global, prefix, infix, semi_global, local };
enum class Format { tsv, paf };

struct Settings {
  std::string queries;
  std::string targets;
  bool is_text = false;
  bool is_case_sensitive = false;

  Mode mode = Mode::global;
  std::optional<Index> max_distance;
  bool has_iupac = false;
  bool all_pairs = false;
  bool both_strands = false;

  std::optional<std::array<int, 3>> costs;  ///< of a substitution, an insertion and a deletion, as in a CIGAR
  bool has_blosum62 = false;
  std::optional<std::array<int, 2>> scores;  ///< of a match and a mismatch
  int gap_open = 11;
  int gap_extend = 1;

  Format format = Format::tsv;
  bool has_path = false;
  bool has_all_ends = false;
  bool has_report = false;

  bool is_scored() const { return has_blosum62 || scores; }
  bool needs_path() const { return has_path || format == Format::paf; }
};

void align(const Settings& settings, problems::AnyBackend backend);
void search(const Settings& settings, problems::AnyBackend backend);

}  // namespace cli
