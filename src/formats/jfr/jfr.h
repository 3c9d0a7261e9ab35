#pragma once

#include <string_view>

#include "formats/format.h"
#include "formats/read_settings.h"
#include "input/source.h"

namespace culprit {

bool is_jfr(std::string_view head);
void read_jfr(Source& source, const ReadContext& context, const ReadSettings& settings);

}  // namespace culprit
