// What the rate benchmark measures, and how it prints that.
#pragma once

#include <specwave/engine/probe.hpp>
#include <specwave/engine/report.hpp>

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

namespace bench {

using specwave::Index;

/// One back end under one schedule.
struct Rate {
  std::string backend;
  bool is_default;  ///< whether the engine chose the schedule; if not, it was fixed and is validated
  specwave::Report report;
  double speed_up;  ///< over the plain loop; 0 if nothing was timed
};

struct Workload {
  std::string name;
  specwave::Probe probe;
  std::vector<Rate> rates;
};

/// A figure that the engine reported, and the range in which it has to lie.
struct Check {
  std::string what;
  double measured;
  double least;
  double most;

  bool holds() const { return least <= measured && measured <= most; }
};

/// The time of one loop at one size, in one place.
struct SizedTime {
  std::string workload;
  std::string place;
  Index rows;
  double seconds;
};

/// The rows that each block ran in each round of one solve.
struct Trace {
  Index block_rows = 0;
  std::vector<std::vector<Index>> rounds;
};

struct Results {
  std::vector<Workload> workloads;
  Index counted_solves = 0;         ///< that were held against the count by hand
  std::vector<std::string> faults;  ///< of those solves
  std::vector<Check> checks;        ///< against theory
  std::vector<SizedTime> sizes;
  Trace trace;
};

void print_table(std::ostream& out, const Workload& workload);

/// Returns whether everything agreed.
bool print_verdict(std::ostream& out, const Results& results);

void write_json(std::ostream& out, const Results& results);

}  // namespace bench
