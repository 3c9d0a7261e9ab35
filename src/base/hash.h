#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>
#include <absl/strings/string_view.h>

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

namespace culprit {

// Iteration order of these differs from run to run. Use `Groups` wherever order can reach the output.
template <class Key, class Value>
using HashMap = absl::flat_hash_map<Key, Value>;
template <class Key>
using HashSet = absl::flat_hash_set<Key>;

// Distributions build Abseil with a string_view of its own, which does not convert from the standard one.
struct TextHash {
  size_t operator()(std::string_view text) const { return absl::Hash<absl::string_view>()({text.data(), text.size()}); }
};
template <class Value>
using TextMap = absl::flat_hash_map<std::string_view, Value, TextHash, std::equal_to<>>;

template <class Map, class Key>
auto* find_in(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

// A map that iterates in order of first insertion.
template <class Key, class Value>
class Groups {
 public:
  Value& operator[](const Key& key) {
    const auto [slot, is_new] = positions_.try_emplace(key, entries_.size());
    if (is_new) entries_.emplace_back(key, Value{});
    return entries_[slot->second].second;
  }
  [[nodiscard]] const Value* find(const Key& key) const {
    const size_t* position = find_in(positions_, key);
    return position != nullptr ? &entries_[*position].second : nullptr;
  }
  [[nodiscard]] size_t size() const { return entries_.size(); }
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  auto begin() { return entries_.begin(); }
  auto end() { return entries_.end(); }
  [[nodiscard]] auto begin() const { return entries_.begin(); }
  [[nodiscard]] auto end() const { return entries_.end(); }

 private:
  HashMap<Key, size_t> positions_;
  std::vector<std::pair<Key, Value>> entries_;
};

}  // namespace culprit
