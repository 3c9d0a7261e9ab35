#pragma once

#include "capture/capture.h"

namespace culprit {

// Saves the end of the GC log that the JVM is writing, with the files that it has rotated out. Returns whether any of
// it shows a collection.
bool save_gc_logs(Capture& capture);

// Without the lines that repeat the command line or the environment. From a program's own output, only the JVM's lines.
std::string gc_lines_of(std::string_view text, bool is_shared);

}  // namespace culprit
