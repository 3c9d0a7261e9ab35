#pragma once

#include <span>

#include "render/render.h"
#include "view/watch_status.h"

namespace culprit {

// The whole live view, in at most `height` lines. The events are the latest, oldest first.
std::string render_watch_screen(const WatchStatus& status, std::span<const WatchEvent> events,
                                const RenderOptions& options, size_t height);

// One line each, for a log.
std::string render_watch_event(const WatchEvent& event, const RenderOptions& options);
std::string render_watch_line(const WatchStatus& status);

}  // namespace culprit
