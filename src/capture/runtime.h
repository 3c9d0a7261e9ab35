#pragma once

#include <optional>

#include "capture/target.h"

namespace culprit {

enum class RuntimeKind : uint8_t { other, hotspot, openj9, go };

// By the libraries and the program that the process has loaded. Throws CaptureError if it may not be looked at.
RuntimeKind runtime_of(const Target& target);

// The mapping of the start of the JVM's library.
std::optional<Mapping> find_libjvm(const Target& target);

bool is_start_of_libjvm(const Mapping& mapping);

}  // namespace culprit
