#pragma once

#include <vector>

#include "model/incident.h"
#include "view/report.h"

namespace culprit {

// `deadlocked` has the count for each dump that was analysed.
std::vector<EvidenceEntry> list_evidence(const Incident& incident,
                                         const HashMap<const ThreadDump*, size_t>& deadlocked);

}  // namespace culprit
