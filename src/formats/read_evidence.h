#pragma once

#include <string>
#include <vector>

#include "input/source.h"
#include "model/incident.h"

namespace culprit {

// Reads a file, or every member of an archive, recognising each by its content.
std::vector<FileEvidence> read_evidence(const std::string& path, Source& source, Dictionary& dictionary);

}  // namespace culprit
