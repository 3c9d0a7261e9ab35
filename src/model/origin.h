#pragma once

#include <cstdint>
#include <string>

#include "base/symbol.h"

namespace culprit {

// Where a piece of evidence was found.
struct Origin {
  Symbol path;
  Symbol folder;  // files that lie together probably belong together
  Symbol writer;  // the container, pod or process that a shared log names for these lines
};

// Text from a line of evidence.
struct Quote {
  Symbol path;
  uint32_t line = 0;  // 0 in a binary file
  std::string text;
  std::string brief;  // a shorter form for narrow layouts, if there is one

  bool operator==(const Quote&) const = default;
};

}  // namespace culprit
