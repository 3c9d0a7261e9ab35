// What culprit adds to a dump that it has made itself. It is the last line of a thread dump, and a string in a heap
// dump.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/scan.h"
#include "base/wording.h"

namespace culprit {

inline constexpr std::string_view from_memory_mark = "Read from the JVM's memory by culprit";
inline constexpr std::string_view partial_mark = ", and partial: ";
inline constexpr uint64_t from_memory_string_id = 1;

inline std::string from_memory_note(const std::vector<std::string>& lacks) {
  return std::string(from_memory_mark).append(lacks.empty() ? "" : partial_mark).append(joined(lacks, "; "));
}

// Empty if it is whole, or if this is no such text.
inline std::string_view stated_lack(std::string_view text) {
  constexpr size_t longest = 500;
  return take(text, from_memory_mark) && take(text, partial_mark) ? text.substr(0, longest) : "";
}

}  // namespace culprit
