#pragma once

#include "formats/format.h"
#include "formats/read_settings.h"
#include "input/source.h"

namespace culprit {

inline bool is_hprof(std::string_view head) {
  return head.starts_with("JAVA PROFILE 1.0.") && head.size() > 18 && head[18] == '\0';
}

void read_hprof(Source& source, const ReadContext& context, const ReadSettings& settings);

}  // namespace culprit
