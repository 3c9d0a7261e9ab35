#pragma once

#include <memory>

#include "app/live.h"
#include "cli/options.h"
#include "cli/run.h"

namespace culprit {

// Captures, and saves the bundle if the options ask for that. Ctrl-C ends it early, and keeps what there is.
std::unique_ptr<LiveEvidence> capture_live(const Options& options);

ExitStatus run_capture(const Options& options);
ExitStatus run_ps(const Options& options, const RenderOptions& rendering);

}  // namespace culprit
