#pragma once

#include <optional>
#include <string_view>

#include "formats/gc/gc_log_builder.h"

namespace culprit {

// Reads the clocks among the decorators of a unified log line, such as `[2030-01-01T10:00:00.000+0000][1.250s][info]`.
// `timemillis` and `uptimemillis` both end in `ms`, and differ in size. `timenanos` and `uptimenanos` cannot be told
// apart unless both are there; either serves as the uptime.
LineTime read_decorators(std::string_view decorators);

}  // namespace culprit
