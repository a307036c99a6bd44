#include "parasail.hpp"

#ifdef SPECWAVE_HAS_PARASAIL
#include <parasail.h>
#include <parasail/io.h>
#endif

#include <memory>
#include <stdexcept>

namespace test {

#ifdef SPECWAVE_HAS_PARASAIL

const bool has_parasail = true;

int parasail_score(std::span<const char> query, std::span<const char> target, specwave::problems::Ends ends) {
  using specwave::problems::Ends;
  const auto align = ends == Ends::global ? parasail_nw : (ends == Ends::local ? parasail_sw : parasail_sg);
  // Its opening cost includes the gap's first letter.
  const std::unique_ptr<parasail_result_t, decltype(&parasail_result_free)> result(
      align(query.data(), static_cast<int>(query.size()), target.data(), static_cast<int>(target.size()), 12, 1,
            parasail_matrix_lookup("blosum62")),
      parasail_result_free);
  return parasail_result_get_score(result.get());
}

std::vector<std::string> read_fasta(const std::string& path) {
  const std::unique_ptr<parasail_sequences_t, decltype(&parasail_sequences_free)> file(
      parasail_sequences_from_file(path.c_str()), parasail_sequences_free);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::vector<std::string> sequences;
  sequences.reserve(file->l);
  for (std::size_t i = 0; i < file->l; ++i) sequences.emplace_back(file->seqs[i].seq.s, file->seqs[i].seq.l);
  return sequences;
}

#else

const bool has_parasail = false;

int parasail_score(std::span<const char> /*query*/, std::span<const char> /*target*/,
                   specwave::problems::Ends /*ends*/) {
  throw std::logic_error("built without parasail");
}

std::vector<std::string> read_fasta(const std::string& /*path*/) { throw std::logic_error("built without parasail"); }

#endif

}  // namespace test
