#pragma once

#include "cli/options.h"
#include "cli/run.h"
#include "formats/read_settings.h"

namespace culprit {

// Answers on standard output until standard input ends.
ExitStatus run_mcp(const Options& options, const ReadSettings& settings);

}  // namespace culprit
