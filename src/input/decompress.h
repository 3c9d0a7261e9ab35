#pragma once

#include <optional>

#include "input/source.h"

namespace culprit {

// If the source is gzip, zstd or xz, returns a source of what it holds. Several streams in a row are read as one.
// A stream that is cut short or damaged gives all that precedes the damage, and then an error.
std::optional<Source> decompress(Source& packed, size_t jobs);

}  // namespace culprit
