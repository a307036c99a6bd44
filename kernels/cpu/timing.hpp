// Measures what a row costs, since only the compiled step can tell whether it vectorised.
#pragma once

#include <specwave/kernels/cpu/kernel.hpp>
#include <specwave/kernels/cpu/memory.hpp>

namespace specwave::detail::cpu {

struct RowTimes {
  double serial = 1;  ///< nanoseconds for one row of one block
  double group = 1;   ///< nanoseconds for one row of `lanes` blocks
  int lanes = 1;      ///< 1 if lanes do not pay, or the whole loop is too quick to gain anything
  Index rows_run = 0;
};

/// Times the loop's first rows, for about 3% of the whole loop's time at most. Throws what those rows throw.
RowTimes time_rows(const Kernel& kernel, Scratch& scratch);

/// How many of `most` threads are worth waking for work that would take one of them so long.
int threads_worth_waking(double nanoseconds, int most);

/// The nanoseconds that a pass takes beside its rows.
double pass_time(int threads);

}  // namespace specwave::detail::cpu
