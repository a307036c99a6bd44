// Times real loops against their plain versions, and fails if any result differs.
#include "loops.hpp"

#include <iostream>
#include <string>
#include <vector>

namespace {

constexpr const char* usage =
    "usage: scripts/bench loops [--validate] [--only NAME] [--series FOLDER]\n"
    "Prints how much faster than its plain loop each real loop runs, and checks every result.\n"
    "  --validate       short inputs, each run once\n"
    "  --only NAME      the loops whose name holds NAME\n"
    "  --series FOLDER  the measured series that docs/loops.md names; without it, noisy waves stand in\n";

}  // namespace

int main(int argc, char** argv) try {
  loops::Settings settings;
  std::optional<std::filesystem::path> folder;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
    if (*argument == "--validate") {
      settings.rows = 1 << 19;
      settings.seconds = 0;
    } else if (*argument == "--only" && argument + 1 != arguments.end()) {
      settings.filter = *++argument;
    } else if (*argument == "--series" && argument + 1 != arguments.end()) {
      folder = *++argument;
    } else if (*argument == "--help") {
      std::cout << usage;
      return 0;
    } else {
      std::cerr << "bench: " << *argument << " is no option, or lacks its value\n" << usage;
      return 2;
    }
  }
  if (!folder) std::cout << "Without --series, noisy waves stand in for the measured series.\n";
  if (!specwave::Cuda::available()) std::cout << "There is no CUDA device, so only the CPU runs.\n";

  const loops::Series series(folder);
  loops::Table table(settings);
  loops::add_stocks(table, series);
  loops::add_signals(table, series);
  loops::add_sweeps(table, series);
  table.uses_maths_library();
  loops::add_models(table, series);
  if (table.is_empty()) throw std::runtime_error("no loop is called " + settings.filter);
  return table.all_exact() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "bench: " << error.what() << '\n';
  return 1;
}
