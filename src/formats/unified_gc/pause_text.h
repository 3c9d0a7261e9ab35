#pragma once

#include <string_view>

#include "model/gc_log.h"

namespace culprit {

struct PauseTitle {
  GcKind kind = GcKind::phase;
  std::string_view cause;
  bool has_evacuation_failure = false;
  Collector collector = Collector::unknown;  // if only one prints this title
};

// Reads what follows `Pause `, such as `Young (Mixed) (G1 Evacuation Pause) (Evacuation Failure) 28M->28M(32M)`.
PauseTitle read_pause_title(std::string_view text);

}  // namespace culprit
