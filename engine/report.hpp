// What a solve really did.
#pragma once

#include <specwave/engine/counts.hpp>

#include <chrono>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

namespace specwave {

enum class Backend { serial, cpu, cuda };

std::string_view to_string(Backend backend);

struct Report : Counts {
  using Seconds = std::chrono::duration<double>;

  Backend backend = Backend::serial;
  std::string reason = "asked for";  ///< why this back end ran
  std::string hardware;              ///< the instruction set or the device
  Index threads = 1;                 ///< the most that ran at once

  std::optional<double> largest_gap;  ///< with a tolerance: the most that it has changed any float of a state

  Seconds transfer_time{};  ///< moving data between host and device
  Seconds compute_time{};   ///< the rest of the call, with launches and waits

  Seconds time() const { return transfer_time + compute_time; }

  /// Adds the counts and times of earlier calls. What ran where is still told of this one.
  Report& after(const Report& earlier);
};

/// Prints a few aligned lines, with no newline after the last.
std::ostream& operator<<(std::ostream& out, const Report& report);

}  // namespace specwave
