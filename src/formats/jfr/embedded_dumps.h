#pragma once

#include "formats/format.h"
#include "formats/jfr/chunk_contents.h"

namespace culprit {

// Adds a choice of the thread dumps of one run to the file's evidence. They are the text that `jstack` prints.
void read_embedded_dumps(const RandomFile& file, std::vector<EmbeddedDump> dumps, const VmReport& jvm,
                         const ReadContext& context);

}  // namespace culprit
