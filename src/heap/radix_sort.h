#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

namespace culprit {

// Sorts by an unsigned key, in place. For millions of items it is several times as fast as comparing them.
template <class Item, class Key>
void radix_sort(std::span<Item> items, Key key) {
  constexpr size_t few = 48;
  if (items.size() <= few)
    return std::sort(items.begin(), items.end(),
                     [&](const Item& left, const Item& right) { return key(left) < key(right); });
  uint64_t differing = 0;
  for (const Item& item : items) differing |= key(item) ^ key(items.front());
  if (differing == 0) return;
  constexpr unsigned digit_bits = 8;
  const unsigned shift = std::max(static_cast<unsigned>(std::bit_width(differing)), digit_bits) - digit_bits;
  const auto digit = [&](const Item& item) { return static_cast<uint8_t>(key(item) >> shift); };
  std::array<size_t, 1U << digit_bits> ends{};
  std::array<size_t, 1U << digit_bits> next{};
  for (const Item& item : items) ++ends[digit(item)];
  for (size_t bucket = 1; bucket < ends.size(); ++bucket) ends[bucket] += next[bucket] = ends[bucket - 1];
  // Each swap puts one item in its place. Sweeping, unlike following a cycle, lets the swaps overlap.
  for (bool is_done = false; !is_done;) {
    is_done = true;
    for (size_t bucket = 0; bucket < ends.size(); ++bucket) {
      for (size_t at = next[bucket]; at < ends[bucket]; ++at) std::swap(items[at], items[next[digit(items[at])]++]);
      is_done &= next[bucket] == ends[bucket];
    }
  }
  for (size_t bucket = 0, start = 0; bucket < ends.size(); start = ends[bucket++])
    radix_sort(items.subspan(start, ends[bucket] - start), key);
}

}  // namespace culprit
