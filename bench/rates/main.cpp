// The rate benchmark. It fails if a rate disagrees with the count by hand or with theory.
#include "study.hpp"

#include <fstream>
#include <iostream>
#include <string>
#include <vector>

namespace {

constexpr const char* usage =
    "usage: scripts/bench [--quick | --validate] [--only NAME] [--json FILE]\n"
    "Measures how often speculation holds on each workload and what it buys, and validates the rates.\n"
    "  --quick      shorter inputs and timings\n"
    "  --validate   short inputs, and no timings\n"
    "  --only NAME  the workloads whose name holds NAME; or theory, or sizes\n"
    "  --json FILE  also writes the results there\n"
    "scripts/bench targets [GOOGLE_BENCHMARK_FLAG...] measures the speed targets instead.\n";

}  // namespace

int main(int argc, char** argv) try {
  bench::Mode mode = bench::Mode::full;
  std::string filter;
  std::string json_path;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
    if (*argument == "--quick" || *argument == "--validate") {
      mode = *argument == "--quick" ? bench::Mode::quick : bench::Mode::validate;
    } else if ((*argument == "--only" || *argument == "--json") && argument + 1 != arguments.end()) {
      (*argument == "--only" ? filter : json_path) = argument[1];
      ++argument;
    } else if (*argument == "--help") {
      std::cout << usage;
      return 0;
    } else {
      std::cerr << "bench: " << *argument << " is no option, or lacks its value\n" << usage;
      return 2;
    }
  }
  // Refuse a bad path before the work, and keep what the file holds until there is something new.
  if (!json_path.empty() && !std::ofstream(json_path, std::ios::app))
    throw std::runtime_error("cannot write " + json_path);
  if (!specwave::Cuda::available()) std::cout << "There is no CUDA device, so only the CPU runs.\n\n";

  bench::Study study(mode, filter);
  bench::add_workloads(study);
  bench::time_sizes(study);
  bench::check_theory(study);
  if (study.results().counted_solves == 0) throw std::runtime_error("no workload is called " + filter);

  const bool agrees = bench::print_verdict(std::cout, study.results());
  if (!json_path.empty()) {
    std::ofstream json(json_path);
    bench::write_json(json, study.results());
    if (!json.flush()) throw std::runtime_error("cannot write " + json_path);
  }
  return agrees ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "bench: " << error.what() << '\n';
  return 1;
}
