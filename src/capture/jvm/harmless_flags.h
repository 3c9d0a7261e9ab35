#pragma once

#include <string>
#include <string_view>

#include "base/scan.h"
#include "base/wording.h"
#include "formats/gc/gc_text.h"

namespace culprit {

// The flags of a command line that are switches or numbers. Any other word can be a secret.
inline std::string harmless_flags(std::string_view command_line) {
  std::vector<std::string> kept;
  for (const std::string_view word : split_words(command_line)) {
    VmFlags flags;
    read_flags(word, flags);
    if (!flags.empty()) kept.emplace_back(word);
  }
  return joined(kept, " ");
}

}  // namespace culprit
