#pragma once

#include <string>
#include <string_view>

namespace culprit {

// Writes to standard output, or to a file that appears whole or not at all. Throws UsageError if that fails.
void write_output(const std::string& path, std::string_view text);

// Writes `culprit: MESSAGE` to standard error.
void tell(std::string_view message);

}  // namespace culprit
