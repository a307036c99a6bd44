// Solves two 1440 x 32 grids on each back end that this machine has, and holds each result against the plain loop.
#include "numbers.hpp"

#include <specwave/problems/letter_search.hpp>
#include <specwave/problems/reservoirs.hpp>
#include <specwave/specwave.hpp>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <random>
#include <string>
#include <system_error>
#include <vector>

namespace {

constexpr std::size_t width = 32;
constexpr std::size_t computed_rows = 1439;  // row 0 is given

constexpr const char* usage =
    "usage: scripts/demo [FILE]\n"
    "Solves a chain of reservoirs and an edit-distance search, each a 1440 x 32 grid.\n"
    "FILE holds the rain instead, one number on each line; the grid then has a row for each.\n";

/// Repeats `work` for a fifth of a second.
template <class Work>
double median_microseconds(const Work& work) {
  std::vector<double> times;
  double total = 0;
  while (times.size() < 3 || total < 200'000) {
    const auto start = std::chrono::steady_clock::now();
    work();
    total +=
        times.emplace_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// Returns the grid's rows after the first. Throws if a back end disagrees with the plain loop.
template <class Grid, class Row, class Input>
std::vector<Row> demonstrate(const std::string& title, const Grid& grid, const Row& first_row, const Input& input) {
  std::vector<Row> expected(input.size());
  const double loop_time = median_microseconds([&] {
    Row row = first_row;
    for (std::size_t r = 0; r < input.size(); ++r) expected[r] = grid(row, input[r]);
  });
  std::cout << "== " << title << ", " << input.size() + 1 << " x " << width << " ==\n\n";

  const auto run_on = [&](auto backend) {
    std::vector<Row> rows(input.size());
    std::vector<specwave::Report> reports;
    const double time = median_microseconds(
        [&] { reports.push_back(specwave::solve_into(backend, grid, first_row, input, rows).report); });
    std::ranges::sort(reports, {}, &specwave::Report::time);
    const specwave::Report& report = reports[reports.size() / 2];
    std::cout << report << "\nspeed-up  " << loop_time / time << "x (median " << time << " us; plain loop " << loop_time
              << " us)\n";
    if (std::memcmp(rows.data(), expected.data(), rows.size() * sizeof(Row)) != 0) {
      throw std::logic_error("the result differs from the plain loop's");
    }
    std::cout << "result    bit-identical\n\n";
  };
  run_on(specwave::Cpu{});
#ifdef __CUDACC__
  if (specwave::Cuda::available()) run_on(specwave::Cuda{});
#endif
  return expected;
}

std::vector<float> read_rain(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::system_error(errno, std::generic_category(), path);
  try {
    return demo::read_numbers(file);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(path + ": " + error.what());
  }
}

std::vector<float> random_rain() {
  std::mt19937 random(1);
  std::vector<float> rain(computed_rows);
  std::ranges::generate(rain, [&] { return std::uniform_real_distribution<float>()(random); });
  return rain;
}

void show_reservoirs(const std::vector<float>& rain) {
  specwave::Row<float, width> capacities{};
  for (std::size_t c = 0; c < width; ++c) capacities[c] = 1 + 0.02F * static_cast<float>(c);
  const auto levels = demonstrate("A chain of reservoirs", specwave::problems::reservoir_chain(capacities),
                                  specwave::Row<float, width>{}, rain);
  std::cout << "The last reservoir ends " << 100 * levels.back().back() / capacities.back() << "% full.\n\n";
}

void show_search() {
  std::mt19937 random(2);
  std::u32string text(computed_rows, ' ');
  std::ranges::generate(text, [&] { return U"ACGT"[random() % 4]; });
  std::u32string pattern = text.substr(1000, width + 1).erase(20, 1);  // one letter dropped and one changed
  pattern[7] = pattern[7] == U'A' ? U'C' : U'A';

  const auto edits =
      demonstrate("An edit-distance search for 32 letters", specwave::problems::letter_search<width, char32_t>(pattern),
                  specwave::problems::letter_search_start<width>(), text);
  const auto best = std::ranges::min_element(edits, {}, [](const auto& row) { return row.back(); });
  std::cout << "The best match ends at letter " << best - edits.begin() + 1 << ", with " << best->back() << " edits.\n";
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() > 1 || (!arguments.empty() && arguments[0].starts_with('-'))) {
    const bool asked = arguments[0] == "--help" || arguments[0] == "-h";
    (asked ? std::cout : std::cerr) << usage;
    return asked ? 0 : 2;
  }
  std::cout << std::fixed << std::setprecision(1);
  show_reservoirs(arguments.empty() ? random_rain() : read_rain(arguments[0]));
  show_search();
  if (!specwave::Cuda::available()) std::cout << "\nThere is no CUDA device, so only the CPU ran.\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << "demo: " << error.what() << '\n';
  return 1;
}
