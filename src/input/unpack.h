#pragma once

#include <functional>
#include <string>

#include "input/source.h"

namespace culprit {

// Gets a plain file. A member of an archive is named `ARCHIVE!/MEMBER`.
using MemberVisitor = std::function<void(const std::string& path, Source& contents)>;

// Visits every plain file within the source, looking through gzip, zstd, xz, tar and zip by their content.
// A damaged archive, or one past the limits, is visited last as an empty source with an error.
void unpack(const std::string& path, Source& source, const MemberVisitor& visit, size_t jobs = 1);

}  // namespace culprit
