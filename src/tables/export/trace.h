#pragma once

#include "tables/definition.h"
#include "tables/export/export_folder.h"

namespace culprit {

// Writes the timeline of a process in the JSON of Chrome's trace events, which Perfetto opens. Returns the name of the
// file; there is none if nothing has a time.
std::optional<std::string> write_trace(const ProcessSource& source, const Errand& errand, ExportFolder& folder);

}  // namespace culprit
