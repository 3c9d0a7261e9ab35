#include "input/lines.h"

#include <fmt/core.h>

namespace culprit {

std::string line_too_long(uint32_t number) {
  return fmt::format("line {} is longer than {} MiB, which is the limit; the rest was not read", number,
                     max_line_bytes / mebibyte);
}

std::optional<Line> LineReader::next_beyond_window() {
  size_t searched = 0;
  do {
    const size_t end = source_.window().find('\n', searched);
    searched = source_.window().size();
    if (std::min(end, searched) > max_line_bytes) {
      source_.fail(line_too_long(count_ + 1));
      return std::nullopt;
    }
    if (end != std::string_view::npos) return take_line(end, true);
  } while (source_.extend());
  if (searched == 0) return std::nullopt;
  return take_line(searched, false);
}

}  // namespace culprit
