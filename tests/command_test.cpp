// What the command's subcommands and options give.
#include "support/command.hpp"
#include "support/gpu_presence.hpp"

#include <string>

namespace test {
namespace {

using namespace std::literals;

class CommandOn : public Command, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    Command::SetUp();
    if (GetParam() == "cpu" || specwave::Cuda::available()) return;
    if (is_gpu_required()) FAIL() << "SPECWAVE_REQUIRE_GPU=1, but there is no device";
    GTEST_SKIP() << "no CUDA device";
  }

  static std::string backend() { return " --backend " + GetParam(); }

  std::string aligned(const std::string& query, const std::string& target, const std::string& options) const {
    write_pair(query, target);
    return rows("align q t " + options + backend());
  }
};

TEST_P(CommandOn, AlignsInEachMode) {
  write_pair("kitten", "sitting");
  EXPECT_EQ(output("align q t --path" + backend()), "query target distance begin end cigar\nq t 3 0 7 1X3=1X1=1D\n");
  EXPECT_EQ(aligned("CATTG", "CATTAG", "--mode prefix --all-ends"), "q t 1 0 4 4,5,6\n");
  EXPECT_EQ(aligned("GGCA", "TTGGCATT", "--mode infix"), "q t 0 2 6\n");
  EXPECT_EQ(output("align q t --mode infix --format paf" + backend()), "q 4 0 4 + t 8 2 6 4 4 255 NM:i:0 cg:Z:4=\n");
  EXPECT_EQ(aligned("GATTC", "", "-k 2 --path"), "q t * * * *\n");
  EXPECT_EQ(aligned("gattaca", "GATTACA", "--path"), "q t 0 0 7 7=\n");
  EXPECT_EQ(aligned("gattaca", "GATTACA", "--path --case-sensitive"), "q t 7 0 7 7X\n");
  EXPECT_EQ(aligned("ACRTN", "ACGTC", "--iupac"), "q t 0 0 5\n");
}

TEST_P(CommandOn, AlignsByOtherScorings) {
  EXPECT_EQ(aligned(std::string(40'000, 'A'), std::string(10, 'A'), "--scores 0,-4 --gap-open 6 --gap-extend 2"),
            "q t -79986 0 40000 0 10\n");
  EXPECT_EQ(aligned("TAT", "TGTA", "--costs 1,3,3"), "q t 4 0 4\n");
  EXPECT_EQ(aligned("ACGT", "AT", "--costs 9,2,5 --path"), "q t 4 0 2 1=2I1=\n");
  EXPECT_EQ(output("align q t --costs 9,2,5 --format paf" + backend()),
            "q 4 0 4 + t 2 0 2 2 4 255 NM:i:2 wd:i:4 cg:Z:1=2I1=\n");
  EXPECT_EQ(aligned("ACGT", "AT", "--costs 9,2,5 -k 3"), "q t * * *\n");
  EXPECT_EQ(aligned("ACGT", "AT", "--costs 099,05,010 -k 010"), "q t 10 0 2\n");
  EXPECT_EQ(aligned("PPWKWPP", "GWRWG", "--blosum62 --mode local --path"), "q t 24 2 5 1 4 1=1X1=\n");
  EXPECT_EQ(aligned("PPWW", "WWGG", "--blosum62 --mode semi-global"), "q t 22 * 4 * 2\n");
}

TEST_P(CommandOn, SearchesBothStrands) {
  write("q", ">a\nGGCA\n");
  write("t", ">one\nGGTATTGGCA\n>empty\n>two\nATGCCA\n");
  EXPECT_EQ(output("search q t -k 1" + backend()),
            "query target distance strand begin end\na one 1 + 0 4\na one 1 + 6 9\na one 0 + 6 10\na two 1 + 2 6\n");
  EXPECT_EQ(output("search q t -k 0 --both-strands --format paf" + backend()),
            "a 4 0 4 + one 10 6 10 4 4 255 NM:i:0 cg:Z:4=\na 4 0 4 - two 6 1 5 4 4 255 NM:i:0 cg:Z:4=\n");
}

TEST_P(CommandOn, ReproducesPublishedDistances) {
  const std::string folder = from_environment("SPECWAVE_SEQUENCES", "");
  if (folder.empty()) GTEST_SKIP() << "SPECWAVE_SEQUENCES does not name a folder with expected.tsv";
  const auto cases = table_of(contents(folder + "/expected.tsv"));
  ASSERT_FALSE(cases.empty());
  for (const auto& given : cases) {
    const Outcome outcome =
        run((testing::Message() << "align " << fs::path(folder) / given[0] << ' ' << fs::path(folder) / given[1]
                                << " --mode " << given[2] << backend())
                .GetString());
    std::string distances;
    for (const auto& row : table_of(outcome.out)) distances += row[2] + ',';
    EXPECT_EQ(distances, given[3] + ',') << given[0] << ' ' << given[2] << outcome.errors;
  }
}

INSTANTIATE_TEST_SUITE_P(, CommandOn, testing::Values("cpu", "cuda"), [](const auto& given) { return given.param; });

TEST_F(Command, PairsRecordsUp) {
  write("two", ">a\nAAA\n>b\nACA\n");
  write("one", ">c\nAAA\n");
  write("three", ">d\nA\n>e\nAA\n>f\nAAA\n");
  write("none", "");
  EXPECT_EQ(rows("align two two"), "a a 0 0 3\nb b 0 0 3\n");
  EXPECT_EQ(rows("align - one < two"), "a c 0 0 3\nb c 1 0 3\n");
  for (const char* arguments : {"align none one", "align one none --all-pairs", "search one none -k 0"})
    expect_refusal(arguments, "none, record 1: there is none; the file is empty");
  for (const char* scoring : {"", " --costs 1,1,1"})
    EXPECT_EQ(rows("align two two --all-pairs"s + scoring), "a a 0 0 3\na b 1 0 3\nb a 1 0 3\nb b 0 0 3\n");
  expect_refusal("align two three", "two has 2 records and three has 3 records");
  for (const char* files : {"three two", "one two"}) expect_refusal("align "s + files, "--all-pairs");
}

TEST_F(Command, WritesNamesAsTheyAre) {
  write("q", ">=1+1\tnote\nA\n>-\"é\vnote\nA\n> @b\fnote\nA\n>\nA\n");
  write("t", ">t\nA\n");
  EXPECT_EQ(rows("align q t"), "=1+1 t 0 0 1\n-\"é t 0 0 1\n@b t 0 0 1\n* t 0 0 1\n");
}

TEST_F(Command, RefusesOptionsThatMakeNoSense) {
  write_pair("A", "A");
  expect_refusal("align q t --mode local", "needs --blosum62 or --scores");
  expect_refusal("align q t --mode infix --costs 1,1,1", "plain edit distance");
  expect_refusal("align q t --gap-open 3", "need --blosum62 or --scores");
  expect_refusal("align q t --costs 1,2", "needs the integers X,I,D");
  expect_refusal("align q t --costs 1,2,-3", "got -3");
  expect_refusal("align q t -k -1", "--max-distance");
  expect_refusal("align - -", "only one file");
  expect_refusal("search q t", "--max-distance is required");
}

TEST_F(Command, PafRowsWaitForTheLengthOfTheirRecord) {
  const std::string name(1000, 'q');
  write("q", '>' + name + "\nCC\n");
  write("t", ">t\n" + std::string(5000, 'C') + std::string(33 << 20, 'A') + "CC\n");
  std::ostringstream expected;
  const int length = 5002 + (33 << 20);
  const auto expect_hit = [&](int end) {
    expected << name << " 2 0 2 + t " << length << ' ' << end - 2 << ' ' << end << " 2 2 255 NM:i:0 cg:Z:2=\n";
  };
  for (int end = 2; end <= 5000; ++end) expect_hit(end);
  expect_hit(length);
  EXPECT_TRUE(output("search q t -k 0 --format paf") == expected.str());
  expect_refusal("search q t -k 0 --format paf", "a temporary file in missing: No such file", "TMPDIR=missing");
}

TEST_F(Command, SaysWhatItCanRunAndWhatRan) {
  write_pair("ACGT", "AGT");
  EXPECT_THAT(output("info"), testing::ContainsRegex("cpu .* threads\ncuda  "));
  EXPECT_THAT(output("search --help"), HasSubstr("Examples:"));
  EXPECT_THAT(run("align q t --report").errors,
              HasSubstr("back end  Cpu (the launch and the transfers would cost more"));
}

}  // namespace
}  // namespace test
