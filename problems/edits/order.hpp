// Puts the longest work first, so that the lanes of a group or a warp finish together.
#pragma once

#include <specwave/problems/edits/kernels.hpp>
#include <specwave/problems/edits/tuning.hpp>

#include <cstddef>
#include <span>

namespace specwave::detail::edits {

struct Timed {
  float nanoseconds;
  int number;
};

/// It sorts by counting, and so only to within a few percent. There must be an item.
void put_longest_first(Buffer<Timed>& items);

template <class Item, class TimeOf>
Buffer<Timed> order_of(Kernels& kernels, std::span<const Item> items, const TimeOf& time_of) {
  Buffer<Timed> order(items.size());
  kernels.on_host(items.size(), {tuning::edits::planning_nanoseconds}, [&](std::size_t i, std::byte* /*scratch*/) {
    order[i] = {static_cast<float>(time_of(items[i])), static_cast<int>(i)};
  });
  put_longest_first(order);
  return order;
}

template <class Item>
Buffer<Item> in_order(Kernels& kernels, std::span<const Item> items, const Buffer<Timed>& order) {
  Buffer<Item> sorted(items.size());
  kernels.on_host(items.size(), {tuning::edits::planning_nanoseconds}, [&](std::size_t i, std::byte* /*scratch*/) {
    sorted[i] = items[static_cast<std::size_t>(order[i].number)];
  });
  return sorted;
}

}  // namespace specwave::detail::edits
