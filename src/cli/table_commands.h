#pragma once

#include <functional>

#include "app/exploration.h"
#include "cli/options.h"
#include "cli/run.h"

namespace culprit {

// Reads the evidence, once all that can be checked without it has been. Null if there is none.
using LoadEvidence = std::function<std::unique_ptr<Exploration>()>;

ExitStatus run_query(const Options& options, const RenderOptions& rendering, const LoadEvidence& load);
ExitStatus run_export(const Options& options, const LoadEvidence& load);

}  // namespace culprit
