#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace culprit {

// Writes to standard output, or to a file that appears whole or not at all. Throws UsageError if that fails.
void write_output(const std::string& path, std::string_view text);
// The same for text that comes in pieces.
using WriteText = std::function<void(std::string_view piece)>;
void stream_output(const std::string& path, const std::function<void(const WriteText&)>& produce);

// Writes `culprit: MESSAGE` to standard error.
void tell(std::string_view message);

}  // namespace culprit
