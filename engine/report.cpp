#include <specwave/engine/report.hpp>

#include <algorithm>
#include <iomanip>
#include <ostream>
#include <sstream>

namespace specwave {
namespace {

struct Time {
  Report::Seconds seconds;
};

std::ostream& operator<<(std::ostream& out, Time time) {
  const double seconds = time.seconds.count();
  if (seconds < 1e-3) return out << seconds * 1e6 << " us";
  if (seconds < 10) return out << seconds * 1e3 << " ms";
  return out << seconds << " s";
}

struct Some {
  Index count;
  std::string_view noun;
};

std::ostream& operator<<(std::ostream& out, Some some) {
  return out << some.count << ' ' << some.noun << (some.count == 1 ? "" : "s");
}

void print_speculation(std::ostream& out, const Report& report) {
  if (report.windows == 0) {
    const char* how = report.rows_by_series > 0 ? "whole series ran at once" : "every row ran serially";
    out << "blocks    none: " << (report.rows_by_wavefront > 0 ? "the wavefront ran alone" : how) << '\n';
    return;
  }
  out << "blocks    " << report.blocks << " of up to " << Some{report.block_rows, "row"} << " in "
      << Some{report.windows, "window"} << ", warm-up " << report.warm_up_rows << '\n'
      << "hit rate  " << 100 * report.hit_rate() << "% (" << report.hits << " of " << report.speculated_blocks()
      << " speculated), " << Some{report.rounds, "round"} << '\n';
  if (report.rounds_that_threw > 0) {
    out << "threw     in " << Some{report.rounds_that_threw, "round"} << ", from a guess; those rows ran serially\n";
  }
  if (report.repairs == 0) return;
  out << "repairs   " << report.repairs;
  if (report.repairs_met == 0) {
    out << "; none met its earlier trajectory: the loop does not forget within these blocks\n";
  } else {
    out << "; " << report.repairs_met << " met their trajectory, after " << report.mean_rows_until_met()
        << " rows on average and " << report.max_rows_until_met << " at most\n";
  }
}

}  // namespace

Counts& Counts::operator+=(const Counts& other) {
  for (Index Counts::* const sum :
       {&Counts::rows, &Counts::windows, &Counts::blocks, &Counts::hits, &Counts::rounds, &Counts::rounds_that_threw,
        &Counts::rows_executed, &Counts::rows_serial, &Counts::rows_by_series, &Counts::rows_by_wavefront,
        &Counts::rows_warming_up, &Counts::rows_in_trials, &Counts::repairs, &Counts::repairs_met,
        &Counts::rows_until_met}) {
    this->*sum += other.*sum;
  }
  max_rows_until_met = std::max(max_rows_until_met, other.max_rows_until_met);
  if (other.block_rows > block_rows) {
    block_rows = other.block_rows;
    warm_up_rows = other.warm_up_rows;
    checkpoint_rows = other.checkpoint_rows;
  }
  return *this;
}

std::string_view to_string(Backend backend) {
  switch (backend) {
    case Backend::cpu:
      return "Cpu";
    case Backend::cuda:
      return "Cuda";
    case Backend::serial:
      break;
  }
  return "Serial";
}

Report& Report::after(const Report& earlier) {
  *this += earlier;
  threads = std::max(threads, earlier.threads);
  largest_gap = std::max(largest_gap, earlier.largest_gap);
  transfer_time += earlier.transfer_time;
  compute_time += earlier.compute_time;
  return *this;
}

std::ostream& operator<<(std::ostream& out, const Report& report) {
  std::ostringstream text;  // leaves the caller's number format alone
  text << std::fixed << std::setprecision(1) << "back end  " << to_string(report.backend) << " (" << report.reason
       << "): " << report.hardware << ", " << Some{report.threads, "thread"} << '\n';
  print_speculation(text, report);
  text << "rows      " << report.rows << "; executed " << report.rows_executed << " (" << report.rows_reexecuted()
       << " again, " << report.rows_warming_up << " warming up, " << report.rows_in_trials << " in trials, "
       << report.rows_serial << " serially";
  if (report.rows_by_series > 0) text << ", " << report.rows_by_series << " in whole series";
  if (report.rows_by_wavefront > 0) text << ", " << report.rows_by_wavefront << " by the wavefront alone";
  text << ")\n";
  if (report.largest_gap) text << "gap       " << std::scientific << *report.largest_gap << std::fixed << " at most\n";
  text << "time      " << Time{report.time()} << " (" << Time{report.compute_time} << " compute, "
       << Time{report.transfer_time} << " transfer)";
  return out << text.str();
}

}  // namespace specwave
