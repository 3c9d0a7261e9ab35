#pragma once

#include <optional>

#include "input/source.h"

namespace culprit {

// Consumes a byte-order mark. After a UTF-16 mark, returns a source that gives the text as UTF-8.
std::optional<Source> decode_by_mark(Source& source);

}  // namespace culprit
