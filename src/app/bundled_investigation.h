#pragma once

#include "app/investigation.h"

namespace culprit {

// Diagnoses many bundles, of which only one for each job is in memory at a time. Only a few keep their details.
// Gives nothing if the paths hold few bundles, or those of only a few processes: they are then to be read together.
std::optional<Report> investigate_bundles(const std::vector<std::string>& paths, const ReadSettings& settings,
                                          const Request& request, Progress& progress);

}  // namespace culprit
