// Runs one loop in every place that this machine has, checks it against the plain loop, and prints a row of the table.
#pragma once

#include "../../tests/support/same.hpp"
#include "../timing.hpp"

#include <specwave/specwave.hpp>

#ifdef __CUDACC__
#include "../to_host.cuh"
#endif

#include <functional>
#include <iomanip>
#include <iostream>
#include <optional>
#include <sstream>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace loops {

struct Settings {
  specwave::Index rows = 1 << 24;
  double seconds = 0.1;  ///< for each timing; with 0 nothing is timed
  std::string filter;
};

/// A loop's arrays are a std::tuple of vectors, which these two are given one by one:
///   plain(arrays...)                     the loop as its author would write it
///   solve(backend, options, arrays...)   the same by specwave
/// `Serial` must leave the arrays as the plain loop does, and every other place as `Serial` does. With a maths library
/// the GPU must instead agree with its own run of one block.
class Table {
 public:
  explicit Table(Settings settings) : settings_(std::move(settings)) {
#ifdef __CUDACC__
    if (specwave::Cuda::available()) gpu_.emplace();
#endif
    std::cout << "| loop | plain, ns a row | one thread | all cores | GPU | GPU with transfers "
                 "|\n|---|---|---|---|---|---|\n";
  }

  specwave::Index rows() const { return settings_.rows; }
  bool is_empty() const { return is_empty_; }
  bool all_exact() const { return all_exact_; }

  /// The last `kInexact` arrays are float totals or follow a tolerance, and so are not the plain loop's.
  template <std::size_t kInexact = 0, class... T, class Plain, class Solve>
  void add(const std::string& name, specwave::Index rows, const std::tuple<std::vector<T>...>& given,
           const Plain& plain, const Solve& solve) {
    if (name.find(settings_.filter) == std::string::npos) return;
    is_empty_ = false;
    const auto solver = [&](auto& backend, auto& arrays, const specwave::Options& options = {}) {
      return [&, options] { std::apply([&](auto&... all) { solve(backend, options, all...); }, arrays); };
    };
    auto arrays = given;
    const double plain_time = time([&] { std::apply(plain, arrays); });
    auto expected = given;
    specwave::Serial serial;
    solver(serial, expected)();
    std::ostringstream row;
    row << std::fixed << std::setprecision(1) << "| " << name << " | " << plain_time * 1e9 / static_cast<double>(rows);
    check(row, are_same(arrays, expected, std::make_index_sequence<sizeof...(T) - kInexact>{}));

    const auto measure = [&](auto& backend, auto& placed, const auto& fetch) {
      row << " | " << speed_up(plain_time / time(solver(backend, placed)));
      check(row, are_same(fetch(placed), expected, std::index_sequence_for<T...>{}));
    };
    for (specwave::Cpu* cpu : {&one_thread_, &all_cores_}) measure(*cpu, arrays = given, std::identity{});
#ifdef __CUDACC__
    if (gpu_) {
      using OnDevice = std::tuple<thrust::device_vector<T>...>;
      const auto fetch = [](const OnDevice& placed) {
        return std::apply([](const auto&... all) { return std::tuple{bench::to_host(all)...}; }, placed);
      };
      OnDevice placed = given;
      if (uses_maths_library_) {
        solver(*gpu_, placed, {.block_rows = rows, .always_speculate = true})();
        expected = fetch(placed);
      }
      measure(*gpu_, placed = given, fetch);
      measure(*gpu_, arrays = given, std::identity{});
    }
#endif
    std::cout << row.str() << (gpu_ ? " |\n" : " | | |\n") << std::flush;
  }

  /// Says that the loops from here on call `exp` or its kin, in which the two processors differ.
  void uses_maths_library() { uses_maths_library_ = true; }

 private:
  double time(const std::function<void()>& work) const {
    bench::Times times;
    const double first = times.take(work, 0);
    return settings_.seconds == 0 || first > 10 * settings_.seconds ? first
                                                                    : bench::median_seconds(work, settings_.seconds);
  }

  static std::string speed_up(double ratio) {
    std::ostringstream text;
    text << std::fixed << std::setprecision(ratio < 1 ? 2 : (ratio < 10 ? 1 : 0)) << ratio << 'x';
    return text.str();
  }

  template <class Arrays, std::size_t... kArray>
  static bool are_same(const Arrays& a, const Arrays& b, std::index_sequence<kArray...> /*which*/) {
    return (test::same(std::get<kArray>(a), std::get<kArray>(b)) && ...);
  }

  void check(std::ostream& row, bool is_exact) {
    if (!is_exact) row << " WRONG";
    all_exact_ = all_exact_ && is_exact;
  }

  Settings settings_;
  specwave::Cpu one_thread_{{.threads = 1}};
  specwave::Cpu all_cores_;
  std::optional<specwave::Cuda> gpu_;
  bool uses_maths_library_ = false;
  bool all_exact_ = true;
  bool is_empty_ = true;
};

}  // namespace loops
