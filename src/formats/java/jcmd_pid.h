#pragma once

#include <optional>
#include <string_view>

#include "base/scan.h"

namespace culprit {

// `jcmd` opens its output with the target's process id: `3690:`.
inline std::optional<uint32_t> jcmd_pid(std::string_view line) {
  return drop_suffix(line, ":") ? whole_integer<uint32_t>(line) : std::nullopt;
}

}  // namespace culprit
