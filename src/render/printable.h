#pragma once

#include <string>
#include <string_view>

namespace culprit {

// Valid UTF-8 on one line that cannot steer a terminal or reorder what follows: control and format characters are
// spelled out as `\x1b` or `\u202e`.
std::string printable(std::string_view text);

// The terminal columns that printable text takes.
size_t display_width(std::string_view text);

}  // namespace culprit
