#include "base/symbol.h"

namespace culprit {

Symbol SymbolTable::intern(std::string_view text) {
  if (text.empty()) return {};
  const std::scoped_lock lock(mutex_);
  if (const auto* known = find_in(index_, text)) return Symbol(*known);
  const std::string& stored = texts_.emplace_back(text);
  index_.emplace(stored, &stored);
  return Symbol(&stored);
}

}  // namespace culprit
