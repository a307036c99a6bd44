#include "records.hpp"

#include "file.hpp"

#include <specwave/problems/edits/letters.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include <htslib/kseq.h>
#include <utf8.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <type_traits>
#include <utility>

namespace cli {
namespace {

/// A FASTA record is handed on in pieces of about this size.
constexpr std::size_t piece_bytes = std::size_t{32} << 20;

/// What kseq reads. For FASTA and FASTQ all line ends become line feeds, and a long FASTA record is cut by a header of
/// our own.
struct Source {
  File file;
  bool is_text;
  bool may_cut = false;
  bool is_cut = false;
  std::size_t bytes_in_piece = 0;

  static int read(Source* source, unsigned char* bytes, int size) {
    if (source->may_cut && source->bytes_in_piece >= piece_bytes) {
      source->may_cut = false;
      source->is_cut = true;
      return static_cast<int>(std::ranges::copy(std::string_view("\n>\n"), bytes).out - bytes);
    }
    const std::size_t count = source->file.read({bytes, static_cast<std::size_t>(size)});
    if (!source->is_text)
      std::transform(bytes, bytes + count, bytes, [](unsigned char byte) { return byte == '\r' ? '\n' : byte; });
    source->bytes_in_piece += count;
    return static_cast<int>(count);
  }
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wold-style-cast"
KSEQ_INIT(Source*, Source::read)  // NOLINT
#pragma GCC diagnostic pop

std::string shown(char32_t letter) {
  if (letter > ' ' && letter < 127) return {'\'', static_cast<char>(letter), '\''};
  return "code " + std::to_string(letter);
}

bool is_control(char byte) { return static_cast<unsigned char>(byte) < ' ' || byte == 127; }
bool is_letter(char byte) { return static_cast<unsigned char>((byte | 32) - 'a') < 26; }
bool is_gap(char byte) { return byte == '-' || byte == '.'; }

std::string first_word(const kstring_t& given) {
  std::string_view words(given.s, given.l);
  words.remove_prefix(std::min(words.find_first_not_of(" \t"), words.size()));
  return std::string(words.substr(0, words.find_first_of(" \t")));
}

Index usable_memory() {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  return static_cast<Index>(
      std::min(limit.rlim_cur, static_cast<rlim_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))));
}

}  // namespace

template <class Letter>
class Reader<Letter>::Parser {
  static constexpr bool is_text = std::is_same_v<Letter, char32_t>;

 public:
  Parser(const std::string& path, const Settings& given) try
      : file_name(path == "-" ? "standard input" : path),
        settings(given),
        source_{File(path), is_text},
        kseq_(kseq_init(&source_), kseq_destroy) {
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }

  /// Returns `step()`, and says where any error arose.
  auto located(const auto& step) {
    try {
      return step();
    } catch (const Error& error) {
      fail(error.what());
    }
  }

  [[noreturn]] void fail(const std::string& cause) const {
    const Index number = records + (is_between_ ? 1 : 0);
    const bool has_name = !is_text && !is_between_ && !name_.empty() && std::ranges::none_of(name_, is_control);
    throw Error(file_name + (is_text ? ", line " : ", record ") + std::to_string(number) +
                (has_name ? " (" + name_.substr(0, 100) + "): " : ": ") + cause);
  }

  bool has_more() {
    if (kseq_->last_char != 0) return true;
    is_between_ = true;
    int byte = ks_getc(kseq_->f);
    if (records == 0 && byte == 0xEF) byte = after_byte_order_mark();
    while (!is_text && std::isspace(byte) != 0) byte = ks_getc(kseq_->f);
    if (byte < 0 && records == 0) throw Error("there is none; the file is empty");
    if (byte < 0) return false;
    if (is_text) {
      --kseq_->f->begin;
    } else if (records == 0 && byte != '>' && byte != '@') {
      throw Error(
          "FASTA begins with '>' and FASTQ with '@', but this with " + shown(static_cast<char32_t>(byte)) +
          (std::isgraph(byte) != 0 ? "; for lines of text, use --text" : "; only plain text and gzip are read"));
    } else if (records > 0 && byte != '@') {
      throw Error("a FASTQ record begins with '@', but this with " + shown(static_cast<char32_t>(byte)));
    }
    if (records == 0) is_fastq_ = byte == '@';
    kseq_->last_char = is_text ? '\n' : byte;
    return true;
  }

  Piece<Letter> next() {
    const bool continues = std::exchange(source_.is_cut, false);
    if (!continues) ++records;
    is_between_ = false;
    if (!continues) name_ = is_text ? std::to_string(records) : "";
    std::basic_string_view<Letter> letters;
    if constexpr (is_text) {
      letters = read_line();
    } else {
      letters = read_sequence(continues);
    }
    if (settings.has_iupac) {
      for (const Letter letter : letters) {
        const auto code = static_cast<char32_t>(letter);
        if (specwave::detail::edits::bases_of(code) == 0) throw Error(shown(code) + " is no IUPAC nucleotide code");
      }
    }
    return {name_, letters, !source_.is_cut};
  }

  const std::string file_name;
  const Settings& settings;
  Index records = 0;

 private:
  int after_byte_order_mark() {
    kstream_t* const stream = kseq_->f;
    if (stream->end < 3 || stream->buf[1] != 0xBB || stream->buf[2] != 0xBF) return 0xEF;
    stream->begin = 3;
    return ks_getc(stream);
  }

  std::u32string_view read_line() {
    kstring_t& line = kseq_->seq;
    ks_getuntil(kseq_->f, '\n', &line, nullptr);
    kseq_->last_char = 0;
    std::string_view bytes(line.s, line.l);
    if (bytes.ends_with('\r')) bytes.remove_suffix(1);
    if (const std::size_t bad = utf8::find_invalid(bytes); bad != std::string_view::npos)
      throw Error("byte " + std::to_string(bad + 1) + " is not UTF-8");
    if (bytes.find_first_of({"\0\r", 2}) != std::string_view::npos)
      throw Error("it holds a zero byte or a carriage return; save it as UTF-8, with a line feed after each line");
    code_points_.clear();
    utf8::utf8to32(bytes.begin(), bytes.end(), std::back_inserter(code_points_));
    return code_points_;
  }

  std::string_view read_sequence(bool continues) {
    const int marker = kseq_->last_char;
    source_.may_cut = !is_fastq_;
    source_.bytes_in_piece = 0;
    // kseq leaves this alone at the end of the file, and clears it after a record that has qualities.
    constexpr int at_end = -1;
    kseq_->last_char = at_end;
    const int status = kseq_read(kseq_.get());
    if (!continues && status != -1) name_ = first_word(kseq_->name.l > 0 ? kseq_->name : kseq_->comment);
    const bool has_qualities = kseq_->last_char == 0 || status == -2;
    if (std::ranges::any_of(name_, is_control)) throw Error("its name holds a control character");
    if (is_fastq_ && !has_qualities) throw Error("it ends before its + line");
    if (!is_fastq_ && (has_qualities || marker == '@')) throw Error("a line begins with '+' or '@' in a FASTA file");
    if (status == -2) {
      throw Error("it has " + std::to_string(kseq_->seq.l) + " letters, but " + std::to_string(kseq_->qual.l) +
                  " qualities");
    }
    if (kseq_->last_char == at_end) kseq_->last_char = 0;
    return cleaned({kseq_->seq.s, kseq_->seq.l});
  }

  /// Without spaces, and in capitals unless case matters.
  std::string_view cleaned(std::span<char> letters) const {
    const char kept_bits = settings.is_case_sensitive ? ~0 : ~32;
    char has_others = 0;
    for (char& letter : letters) {
      has_others = is_letter(letter) ? has_others : char{1};
      letter = is_letter(letter) ? static_cast<char>(letter & kept_bits) : letter;
    }
    if (has_others == 0) return {letters.data(), letters.size()};
    const auto end =
        std::remove_if(letters.begin(), letters.end(), [](char byte) { return byte == ' ' || byte == '\t'; });
    const auto bad =
        std::find_if(letters.begin(), end, [](char byte) { return !is_letter(byte) && byte != '*' && !is_gap(byte); });
    if (bad != end)
      throw Error(shown(static_cast<unsigned char>(*bad)) + " is no letter of a sequence; for any text, use --text");
    if (settings.has_blosum62 && std::any_of(letters.begin(), end, is_gap))
      throw Error("it has gaps, for which BLOSUM62 has no scores");
    return {letters.begin(), end};
  }

  Source source_;
  std::unique_ptr<kseq_t, void (*)(kseq_t*)> kseq_;
  bool is_fastq_ = false;
  bool is_between_ = true;  ///< records
  std::string name_;
  std::u32string code_points_;
};

template <class Letter>
Reader<Letter>::Reader(const std::string& path, const Settings& settings)
    : parser_(std::make_unique<Parser>(path, settings)) {}

template <class Letter>
Reader<Letter>::~Reader() = default;

template <class Letter>
bool Reader<Letter>::has_more() {
  return parser_->located([this] { return parser_->has_more(); });
}

template <class Letter>
Piece<Letter> Reader<Letter>::next() {
  return parser_->located([this] { return parser_->next(); });
}

template <class Letter>
Index Reader<Letter>::records() const {
  return parser_->records;
}

template <class Letter>
const std::string& Reader<Letter>::name() const {
  return parser_->file_name;
}

/// A vector that grows holds its letters three times. A path may have an edit for each, and is found from rows of them.
template <class Letter>
Index Reader<Letter>::bytes_per_letter() const {
  return 3 * Index{sizeof(Letter)} + (parser_->settings.needs_path() ? 12 : 0);
}

template <class Letter>
void Reader<Letter>::fail(const std::string& cause) const {
  parser_->fail(cause);
}

template <class Letter>
void Records<Letter>::add(Reader<Letter>& reader) {
  static const Index memory = usable_memory();
  for (bool is_whole = false; !is_whole;) {
    const Piece<Letter> piece = reader.next();
    const Index count = std::ssize(letters) + std::ssize(piece.letters);
    if (count - offsets.back() > specwave::detail::wave::max_side)
      reader.fail("it has over 10^9 letters, which is the limit");
    if (const Index needed = count * reader.bytes_per_letter(); needed > memory) {
      reader.fail("the sequences up to here need " + std::to_string(needed >> 20) + " MiB of memory, and there are " +
                  std::to_string(memory >> 20));
    }
    letters.insert(letters.end(), piece.letters.begin(), piece.letters.end());
    is_whole = piece.is_last;
    if (is_whole) names.emplace_back(piece.name);
  }
  offsets.push_back(std::ssize(letters));
}

template class Reader<char>;
template class Reader<char32_t>;
template struct Records<char>;
template struct Records<char32_t>;

}  // namespace cli
