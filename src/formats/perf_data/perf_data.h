#pragma once

#include "formats/format.h"

namespace culprit {

bool is_perf_data(std::string_view head);
void read_perf_data(Source& source, const ReadContext& context);

}  // namespace culprit
