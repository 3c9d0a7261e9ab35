#pragma once

#include <string>
#include <vector>

#include "formats/read_settings.h"
#include "input/source.h"
#include "model/incident.h"

namespace culprit {

// Reads a file, or every member of an archive, recognising each by its content.
std::vector<FileEvidence> read_evidence(const std::string& path, Source& source, Dictionary& dictionary,
                                        const ReadSettings& settings = {});

}  // namespace culprit
