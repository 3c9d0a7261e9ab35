#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace culprit {

// A list that is worked out when it is first looked at. For one thread at a time, as the facts of a process are.
template <class Item>
class LazyList {
 public:
  explicit LazyList(std::function<std::vector<Item>()> make) : make_(std::move(make)) {}

  [[nodiscard]] const std::vector<Item>& all() const {
    if (!items_) items_ = make_();
    return *items_;
  }
  // NOLINTNEXTLINE(*-explicit-*): it stands in for the vector
  operator const std::vector<Item>&() const { return all(); }
  [[nodiscard]] auto begin() const { return all().begin(); }
  [[nodiscard]] auto end() const { return all().end(); }
  [[nodiscard]] bool empty() const { return all().empty(); }
  [[nodiscard]] const Item& front() const { return all().front(); }

 private:
  std::function<std::vector<Item>()> make_;
  mutable std::optional<std::vector<Item>> items_;
};

}  // namespace culprit
