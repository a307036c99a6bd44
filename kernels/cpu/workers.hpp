// The library's only contact with threads.
#pragma once

#include <specwave/kernels/config.hpp>

#include <functional>
#include <optional>

namespace specwave::detail::cpu {

/// The threads of the caller's TBB arena, or `most` if that is less.
int available_threads(std::optional<int> most);

/// Calls `work(0)` to `work(workers - 1)`, at once where threads are free, under the caller's floating-point mode.
/// If any throws, one of the exceptions comes through.
void run_workers(int workers, const std::function<void(int)>& work);

/// Shares the items 0 to `count` - 1 out as `work(first, end)`, with at least `least_items` for each thread.
void run_in_parts(Index count, Index least_items, std::optional<int> most_threads,
                  const std::function<void(Index, Index)>& work);

}  // namespace specwave::detail::cpu
