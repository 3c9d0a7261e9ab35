#pragma once

#include <string>
#include <string_view>

#include "testing/examined.h"

namespace culprit {

// A dump of five threads: two in a deadlock, one behind them, and two of the VM's.
std::string deadlock_dump();

// Passes each line, without its ending, through `change`, which adds an ending of its own.
std::string map_lines(std::string_view text, const std::function<std::string(std::string_view)>& change);

// `filter` is gzip, zstd, xz or none; `format` is raw, ustar or zip.
std::string packed(const char* format, const char* filter, const std::vector<NamedText>& members);

std::string file_contents(const std::string& path);

}  // namespace culprit
