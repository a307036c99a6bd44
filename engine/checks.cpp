// The checks of a solve's arguments, which run before anything is written.
#include <specwave/engine/options.hpp>
#include <specwave/engine/ranges.hpp>
#include <specwave/engine/registry.hpp>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace specwave {
namespace {

/// Far beyond any run time, and small enough that sums of row counts cannot overflow.
constexpr Index max_rows = Index{1} << 56;

[[noreturn]] void refuse(const std::string& cause) { throw std::invalid_argument("specwave: " + cause); }

void check_memory(const detail::Extent& extent, const std::string& name) {
  if (extent.first == nullptr && extent.count > 0) {
    refuse("the " + name + " is a null pointer with " + std::to_string(extent.count) + " values");
  }
}

}  // namespace

RowNumbers::RowNumbers(Index count) : count_(count) {
  if (count < 0 || count > max_rows) refuse("rows(n) needs n from 0 to 2^56, got " + std::to_string(count));
}

namespace detail {

Options checked_options(Options options, Index rows) {
  if (options.block_rows && *options.block_rows < 1) {
    refuse("block_rows must be positive, got " + std::to_string(*options.block_rows));
  }
  if (options.warm_up_rows && *options.warm_up_rows < 0) {
    refuse("warm_up_rows must not be negative, got " + std::to_string(*options.warm_up_rows));
  }
  if (options.block_rows) options.block_rows = std::min(*options.block_rows, std::max(rows, Index{1}));
  if (options.warm_up_rows) options.warm_up_rows = std::min(*options.warm_up_rows, rows);
  return options;
}

void check_ranges(const Extent& input, const Extent& output, Index rows, std::size_t per_row) {
  check_memory(input, "input");
  if (output.place == Place::nowhere) return;
  check_memory(output, "output");

  if (output.count % per_row != 0 || output.count / per_row != static_cast<std::size_t>(rows)) {
    refuse("the output has " + std::to_string(output.count) + " values, but the input has " + std::to_string(rows) +
           " rows" + (per_row == 1 ? "" : " of " + std::to_string(per_row) + " cells each"));
  }
  const auto input_at = reinterpret_cast<std::uintptr_t>(input.first);
  const auto output_at = reinterpret_cast<std::uintptr_t>(output.first);
  if (input_at < output_at + output.bytes() && output_at < input_at + input.bytes()) {
    refuse("the output overlaps the input; a repair reads its rows again, so a solve cannot run in place");
  }
}

void check_row_width(std::size_t width, int columns, const char* row) {
  if (columns == 0) refuse("the registry is empty; add a functor for each column");
  if (std::cmp_not_equal(width, columns)) {
    throw WrongWidth(std::string("specwave: ") + row + " has " + std::to_string(width) + " cells, but the grid has " +
                     std::to_string(columns) + " columns");
  }
}

}  // namespace detail
}  // namespace specwave
