#pragma once

#include <optional>

#include "formats/format.h"

namespace culprit {

// Collects the lines that a dying Go process prints before its traceback. Other programs print `panic:` and
// `fatal error:` too, so they count only once a traceback follows, or if the wording is the runtime's alone.
class GoCrashText {
 public:
  explicit GoCrashText(const ReadContext& context) : context_(context) {}

  bool claim(const Line& line);
  // Whether a crash or signal has been announced, and its traceback has not begun.
  [[nodiscard]] bool is_announced(uint32_t line) const;
  [[nodiscard]] bool is_of_standstill() const {
    return crash_ && (crash_->ending == GoEnding::all_asleep || crash_->ending == GoEnding::test_timeout);
  }
  // Ends the announcement, and records the crash if there was one.
  void settle(std::optional<uint32_t> dump_line);

 private:
  void announce(GoEnding ending, std::string_view wording, bool is_certain, uint32_t line);

  const ReadContext& context_;
  std::optional<GoCrash> crash_;
  Quote signal_;  // it counts once the line with the program counter follows
  bool is_certain_ = false;
  std::optional<uint32_t> last_line_;
};

}  // namespace culprit
