#include <specwave/problems/edits/order.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

namespace specwave::detail::edits {

namespace tuned = tuning::edits;

void put_longest_first(Buffer<Timed>& items) {
  const auto [shortest, longest] = std::ranges::minmax(items, {}, &Timed::nanoseconds);
  if (longest.nanoseconds <= tuned::most_unsorted_spread * shortest.nanoseconds) return;
  const auto rank = [](const Timed& item) {
    return std::bit_cast<std::uint32_t>(item.nanoseconds) >> (std::numeric_limits<float>::digits - tuned::sorted_bits);
  };
  const auto class_of = [&, highest = rank(longest)](const Timed& item) -> std::size_t { return highest - rank(item); };
  std::vector<std::size_t> places(class_of(shortest) + 1);
  for (const Timed& item : items) ++places[class_of(item)];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
  Buffer<Timed> sorted(items.size());
  for (const Timed& item : items) sorted[places[class_of(item)]++] = item;
  items = std::move(sorted);
}

}  // namespace specwave::detail::edits
