#pragma once

#include <array>
#include <string>
#include <string_view>

#include "model/thread_dump.h"

namespace culprit {

// Remembers the last lines before a dump, where tools put its process id, time and version:
//
//   jcmd                       Thread.dump_to_file
//   3690:                      3690
//   2027-01-01 22:48:38        2027-01-01T22:48:38.232105797Z
//   Full thread dump ...       21.0.10+7
class Preamble {
 public:
  void remember(std::string_view text);
  void forget() { count_ = 0; }
  [[nodiscard]] bool ends_in_stack() const;
  // Fills in what the remembered lines say, and forgets them.
  void describe(ThreadDump& dump, SymbolTable& symbols);

 private:
  // 0 is the latest line; empty beyond those remembered.
  [[nodiscard]] std::string_view earlier(size_t steps) const;

  std::array<std::string, 4> lines_;
  size_t count_ = 0;
};

}  // namespace culprit
