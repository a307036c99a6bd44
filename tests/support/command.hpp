// Runs the specwave command as a user does, in a folder of its own.
#pragma once

#include <sys/wait.h>
#include <zlib.h>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace test {

using testing::HasSubstr;
namespace fs = std::filesystem;

inline std::string from_environment(const char* name, const char* otherwise) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? value : otherwise;
}

inline std::string contents(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

inline std::vector<std::vector<std::string>> table_of(const std::string& text) {
  std::vector<std::vector<std::string>> table;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream cells(line);
    for (table.emplace_back(); std::getline(cells, line, '\t');) table.back().push_back(line);
  }
  if (!table.empty()) table.erase(table.begin());
  return table;
}

class Command : public testing::Test {
 protected:
  struct Outcome {
    int status;
    std::string out;
    std::string errors;
  };

  void SetUp() override {
    std::string pattern = testing::TempDir() + "specwave-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder_ = pattern;
  }
  void TearDown() override { fs::remove_all(folder_); }

  fs::path path(const std::string& name) const { return folder_ / name; }
  void write(const std::string& name, const std::string& bytes) const { std::ofstream(path(name)) << bytes; }

  std::string zipped(const std::string& bytes) const {
    gzFile file = gzopen((folder_ / "zipped").c_str(), "wb");
    gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
    gzclose(file);
    return contents(folder_ / "zipped");
  }

  Outcome run(const std::string& arguments, const std::string& before = "") const {
    const std::string line = "cd '" + folder_.string() + "' && " + before + " '" +
                             from_environment("SPECWAVE_COMMAND", SPECWAVE_COMMAND) + "' >out 2>errors " + arguments;
    const int status = std::system(line.c_str());  // NOLINT(concurrency-mt-unsafe,bugprone-command-processor)
    return {WEXITSTATUS(status), contents(folder_ / "out"), contents(folder_ / "errors")};
  }

  /// The output of a run that must succeed, with spaces for tabs.
  std::string output(const std::string& arguments) const {
    Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 0) << arguments;
    EXPECT_EQ(outcome.errors, "");
    std::ranges::replace(outcome.out, '\t', ' ');
    return outcome.out;
  }

  /// Without the header.
  std::string rows(const std::string& arguments) const {
    const std::string all = output(arguments);
    return all.substr(all.find('\n') + 1);
  }

  void expect_refusal(const std::string& arguments, const std::string& cause, const std::string& before = "") const {
    const Outcome outcome = run(arguments, before);
    EXPECT_THAT(outcome.status, testing::AnyOf(1, 2)) << arguments;
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
    EXPECT_EQ(outcome.out, "");
  }

  void write_pair(const std::string& query, const std::string& target) const {
    write("q", ">q\n" + query + '\n');
    write("t", ">t\n" + target + '\n');
  }

 private:
  fs::path folder_;
};

}  // namespace test
