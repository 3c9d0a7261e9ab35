#pragma once

#include <string>
#include <string_view>

namespace culprit {

// Replaces passwords in URLs, bearer tokens and the values of parameters with secret-sounding names by `***`.
// Servers put request URLs and connection strings into thread names.
std::string mask_secrets(std::string_view text);

// A quick test: when it is false, `mask_secrets` would change nothing.
bool may_hold_secret(std::string_view text);

}  // namespace culprit
