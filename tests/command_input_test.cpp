// How the command reads files: clean, damaged, and larger than its memory.
#include "../cli/memory.hpp"
#include "support/command.hpp"

#include <string>
#include <string_view>

namespace test {
namespace {

using namespace std::literals;

// A sanitizer needs more address space than any cap here.
#if defined(__SANITIZE_ADDRESS__) || defined(__clang__)
constexpr bool can_cap_memory = false;
#else
constexpr bool can_cap_memory = true;
#endif

/// A gzip member with an extra field.
std::string with_field(std::string member, std::string_view field) {
  member[3] = 4;
  return member.insert(10, std::string{static_cast<char>(field.size()), '\0'}.append(field));
}

TEST_F(Command, ReadsFilesAsPeopleSaveThem) {
  write("t", ">t\nACGTAC\n");
  const std::string fasta = ">a note\nACG\nTAC\n>b\n>c\nAC\n";
  const std::string forms[] = {fasta,
                               ">a note\r\nACG\r\nTAC\r\n>b\r\n>c\r\nAC\r\n",
                               "> a note\rACG\rTAC\r>b\r>c\rAC",
                               "\xEF\xBB\xBF\n\n>a\tnote\n\nacg \n\tT AC\n\n>b\n\n>c\nac",
                               "@a\nACG\nTAC\n+a\n@II\n+>I\n@b\n\n+\n\n\n@c\nAC\n+\nII",
                               "@a\r\nACGTAC\r\n+\r\nIIIIII\r\n@b\r\n\r\n+\r\n\r\n@c\r\nAC\r\n+\r\nII\r\n",
                               zipped(fasta),
                               zipped(fasta.substr(0, 10)) + zipped("") + zipped(fasta.substr(10)),
                               zipped("\xEF") + zipped("\xBB\xBF") + zipped(fasta),
                               with_field(zipped(fasta), "BC\2\0??"sv) + with_field(zipped(""), "BC\2\0??"sv),
                               with_field(zipped(fasta.substr(0, 10)), "BC\2\0??"sv) + zipped(fasta.substr(10))};
  for (const std::string& form : forms) {
    write("q", form);
    EXPECT_EQ(rows("align q t"), "a t 0 0 6\nb t 6 0 6\nc t 4 0 6\n") << form;
  }
}

TEST_F(Command, ReadsLinesOfText) {
  write("q", "\xEF\xBB\xBFnaïve\r\n\r\na😀b\r\nCase");
  write("t", "naive\nx\nab\ncase\n");
  EXPECT_EQ(rows("align q t --text"), "1 1 1 0 5\n2 2 1 0 1\n3 3 1 0 2\n4 4 1 0 4\n");
  write("t", "fine\nna\xEFve\n");
  expect_refusal("align t t --text", "t, line 2: byte 3 is not UTF-8");
}

TEST_F(Command, NamesTheFileAndRecordOfEachFault) {
  write("t", ">t\nACGT\n");
  const std::string good = zipped(">a\nACGT\n");
  const std::pair<std::string, const char*> faults[] = {
      {"ACGT\n", "q, record 1: FASTA begins with '>'"},
      {">a\nAC\n>b\nA1C\n", "q, record 2 (b): '1' is no letter"},
      {">a\nAC\n+\nII\n", "q, record 1 (a): a line begins with '+'"},
      {">a\033[2J\nAC\n", "q, record 1: its name holds a control character"},
      {"@a\nAC\n+\nII\n@b\nAC\n", "q, record 2 (b): it ends before its + line"},
      {"@a\nAC\n+\nII\n@", "q, record 2: it ends before its + line"},
      {"@a\n\n+", "q, record 1 (a): it ends in its + line"},
      {"@a\nACG\n+\nII", "q, record 1 (a): it has 3 letters, but 2 qualities"},
      {"@a\nAC\n+\nII\nII\n@b\nA\n+\nI\n", "q, record 2: a FASTQ record begins with '@'"},
      {good + with_field(good, "BC\2\0??"sv), "the BGZF file is cut short"},
      {with_field(good, "XY\1\0?BC\2\0??"sv), "the BGZF file is cut short"},
      {good.substr(0, good.size() - 3), "the gzip stream is cut short"},
      {good.substr(0, good.size() - 6) + "xxxxxx", "the gzip stream is damaged"},
      {good + 'x' + good.substr(1), "the gzip stream is damaged"}};
  for (const auto& [bytes, cause] : faults) {
    write("q", bytes);
    expect_refusal("align q t", cause);
    expect_refusal("search t q -k 0 --format paf --iupac --both-strands >/dev/null", cause);
  }
  expect_refusal("align missing t", "missing: No such file");
  expect_refusal("align . t", ".: Is a directory");
  expect_refusal("align t t >/dev/full", "standard output, from query t on: No space left");
  write("q", ">a\nAC-T\n");
  expect_refusal("align q t --blosum62", "q, record 1 (a): it has gaps");
  write("q", ">a\nAC\n>b\nPEPTIDE\n>c\n");
  expect_refusal("align q t --iupac", "q, record 2 (b): 'P' is no IUPAC");
  expect_refusal("search q t -k 1 --both-strands", "q, record 2 (b): the pattern has no other strand");
  expect_refusal("search q t -k 1", "q, record 3 (c): the pattern is empty");
}

TEST_F(Command, SearchesARecordThatComesInPieces) {
  const std::size_t letters = 40'000'000;
  const std::string pattern = "GATTACAGATTCCAGG";
  std::string text(letters, 'A');
  std::string expected;
  // Copies lie closely all around where the first piece ends.
  for (std::size_t place = (32 << 20) - 1000; place < (32 << 20) + 40'000; place += pattern.size() + 1) {
    text.replace(place, pattern.size(), pattern);
    expected += "q t 0 + " + std::to_string(place) + ' ' + std::to_string(place + pattern.size()) + '\n';
  }
  write_pair(pattern, text + "\n>next\n" + pattern);
  EXPECT_TRUE(rows("search q t -k 0") == expected + "q next 0 + 0 16\n");
  EXPECT_EQ(rows("align q t --all-pairs -k 0 --mode infix"), "q t 0 33553432 33553448\nq next 0 0 16\n");
}

TEST_F(Command, ReadingAheadKeepsRecordsAndFaultsInOrder) {
  // Several batches and chunks, and among them a record too long to be copied.
  constexpr std::size_t count = 40'000;
  std::string queries;
  std::string targets;
  std::ostringstream expected;
  for (std::size_t i = 1; i <= count; ++i) {
    const std::size_t length = i == 35'000 ? 5'000'000 : 100 + i % 401;
    queries += ">q" + std::to_string(i) + '\n' + std::string(length, 'A') + '\n';
    targets += ">t" + std::to_string(i) + '\n' + std::string(i % 7, 'A') + '\n';
    expected << 'q' << i << " t" << i << ' ' << length - i % 7 << " 0 " << i % 7 << '\n';
  }
  write("t", targets);
  write("q", queries);
  write("q.gz", zipped(queries));
  for (const std::string input : {"q t", "q.gz t", "q.gz t --threads 1", "- t <q.gz"})
    EXPECT_TRUE(rows("align --backend cpu " + input) == expected.str()) << input;

  write("p", ">p\nGT\n");
  write("q.gz", zipped(queries + ">good\nGT\n>bad\n1\n" + queries));
  expect_refusal("search p q.gz -k 0 >/dev/null", "q.gz, record 40002 (bad): '1' is no letter");
  write("q.gz", zipped(queries + ">cut\nGT") + "\x1f");
  expect_refusal("search p q.gz -k 0 >/dev/null", "q.gz, record 40001: the gzip stream is cut short");
  write("q", ">a\nA\n>empty\n" + queries);
  expect_refusal("search q p -k 0", "q, record 2 (empty): the pattern is empty");
  expect_refusal("align q t >/dev/null", "q has 40002 records and t has 40000 records");
}

TEST_F(Command, CuttingARecordChangesNothing) {
  write("t", ">t\nCCCC\n");
  // Reads are of 16 KiB after the first three bytes, and the first piece ends with one.
  std::string text = ">a\n" + std::string((32 << 20) + (16 << 10), 'A') + ">b\nA\n";
  write("q", text);
  expect_refusal("search t q -k 0", "q, record 1 (a): '>' is no letter");
  text[2] = ' ';
  write("q", text);
  EXPECT_EQ(rows("align q t"), "a t 4 0 4\n");
}

TEST_F(Command, RefusesWhatMemoryCannotHold) {
  if (!can_cap_memory) GTEST_SKIP() << "a sanitizer may be in use";
  write("t", ">t\nACGT\n");
  const auto endless = [](const std::string& head) {
    return "ulimit -v 100000 && (printf '" + head + R"('; tr '\0' A </dev/zero) |)";
  };
  const std::string align = "align - t --backend cpu --threads 1";
  expect_refusal(align, "MiB of memory, and there are 97", endless(">a\\n"));
  for (const char* head : {">", ">a ", "@a\\n", R"(@a\nA\n+\n)"})
    expect_refusal(align, "standard input, record 1: ", endless(head));
  expect_refusal(align + " --text", "standard input, line 1: its bytes up to here need", endless(""));
  expect_refusal("align t - --all-pairs --backend cpu", "the sequences up to here need",
                 "ulimit -v 100000 && yes '>' |");
}

TEST_F(Command, StreamsQueriesThroughLittleMemory) {
  if (!can_cap_memory) GTEST_SKIP() << "a sanitizer may be in use";
  const std::string record = ">r\n" + std::string(1000, 'A') + '\n';
  std::string reads;
  for (int i = 0; i < 8000; ++i) reads += record;
  write("q", zipped(reads));
  const Outcome outcome = run("align q q --path --backend cpu --threads 2", "ulimit -v 100000 &&");
  EXPECT_EQ(outcome.errors, "");
  EXPECT_EQ(table_of(outcome.out).size(), 8000);
}

TEST_F(Command, StartsNoMoreThreadsThanItsAddressSpaceHolds) {
  if (!can_cap_memory) GTEST_SKIP() << "a sanitizer may be in use";
  EXPECT_THAT(run("info", "ulimit -v 100000 &&").out, testing::ContainsRegex(" 1 thread"));
}

TEST_F(Command, SeesTheMemoryLimitOfItsContainer) {
  fs::create_directories(path("a/b"));
  fs::create_directories(path("memory"));
  write("a/b/memory.max", "max\n");
  write("a/memory.max", "3000\n");
  write("memory.max", "5000\n");
  write("memory/memory.limit_in_bytes", "2000\n");
  const auto limit = [&](const std::string& groups) {
    write("list", groups);
    return cli::group_limit(path("list"), path(""));
  };
  EXPECT_EQ(limit("0::/a/b\n"), 3000);
  EXPECT_EQ(limit("0::/\n"), 5000);
  EXPECT_EQ(limit("5:cpu:/a\n4:memory:/unseen\n"), 2000);
  EXPECT_GT(limit(""), 1LL << 60);
}

TEST_F(Command, ReadsOrRefusesPublishedFiles) {
  const std::string folder = from_environment("SPECWAVE_SEQUENCES", "");
  if (folder.empty()) GTEST_SKIP() << "SPECWAVE_SEQUENCES does not name a folder with formats.tsv";
  write("empty", ">empty\n");
  const auto cases = table_of(contents(folder + "/formats.tsv"));
  ASSERT_FALSE(cases.empty());
  for (const auto& given : cases) {
    const Outcome outcome = run("align '" + folder + "/formats/" + given[0] + "' empty");
    const bool is_harmless =
        given[1] == "error" && given[0] != "error_trunc_in_plus.fastq" &&
        testing::Matches(testing::ContainsRegex("quality byte|white space|title differs"))(given[4]);
    if (given[1] == "valid") {
      ASSERT_EQ(outcome.status, 0) << outcome.errors;
      int letters = 0;
      for (const auto& row : table_of(outcome.out)) letters += std::stoi(row[2]);
      EXPECT_EQ(std::to_string(table_of(outcome.out).size()) + ' ' + std::to_string(letters), given[2] + ' ' + given[3])
          << given[0];
    } else if (!is_harmless) {
      EXPECT_THAT(outcome.errors, HasSubstr(given[0] + ", record "));
      EXPECT_EQ(outcome.status, 1);
    }
  }
}

}  // namespace
}  // namespace test
