#pragma once

#include <string_view>

#include "model/thread_dump.h"

namespace culprit {

// Reads `21.0.10+7`, `1.8.0_392`, or HotSpot's own number up to JDK 8, such as `25.392-b08`.
Runtime java_runtime(std::string_view version, SymbolTable& symbols);

}  // namespace culprit
