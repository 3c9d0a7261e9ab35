#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace culprit {

enum class EvidenceKind : uint8_t { thread_dump, pinned_trace, top, ps, proc, other };

inline std::string_view name_of(EvidenceKind kind) {
  constexpr std::array<std::string_view, 6> names{"thread-dump", "pinned-trace", "top", "ps", "proc", "other"};
  return names.at(static_cast<size_t>(kind));
}

}  // namespace culprit
