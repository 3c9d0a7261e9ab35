#pragma once

#include <absl/container/node_hash_set.h>

#include <deque>
#include <mutex>
#include <string>
#include <string_view>

#include "base/hash.h"

namespace culprit {

// An interned string: one word wide, and compared by address.
class Symbol {
 public:
  Symbol() = default;

  [[nodiscard]] std::string_view view() const { return text_ != nullptr ? std::string_view(*text_) : ""; }
  [[nodiscard]] std::string str() const { return std::string(view()); }
  [[nodiscard]] bool empty() const { return text_ == nullptr; }
  bool operator==(const Symbol&) const = default;

  template <class Hash>
  friend Hash AbslHashValue(Hash hash, Symbol symbol) {
    return Hash::combine(std::move(hash), symbol.text_);
  }

 private:
  friend class SymbolTable;
  explicit Symbol(const std::string* text) : text_(text) {}

  const std::string* text_ = nullptr;
};

// Owns the text of symbols. Safe to use from several threads.
class SymbolTable {
 public:
  Symbol intern(std::string_view text);

 private:
  std::mutex mutex_;
  std::deque<std::string> texts_;
  TextMap<const std::string*> index_;
};

// Keeps one copy of each distinct value, so that equal values have equal addresses. Safe to use from several threads.
template <class Value>
class Interner {
 public:
  const Value* intern(const Value& value) {
    const std::scoped_lock lock(mutex_);
    return &*values_.insert(value).first;
  }

 private:
  std::mutex mutex_;
  absl::node_hash_set<Value> values_;
};

}  // namespace culprit
