// What is known of Go's standard library and of well-known modules. go_frames_table.cpp holds the data.
#pragma once

#include "analysis/known_frames.h"

namespace culprit {

// A library's `package` is the start of an import path. A frame's is the end of one, without a major version, and its
// members are functions such as `(*conn).serve`; closures go with the function that they are in.
std::span<const KnownLibrary> known_go_libraries();
std::span<const KnownFrame> known_go_frames();
// The first elements of the standard library's import paths. A module's own path need not hold a dot.
std::string_view standard_go_roots();

FrameFacts look_up_go(const Frame& frame);

}  // namespace culprit
