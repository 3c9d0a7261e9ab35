// Pieces of findings that come from recordings.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "analysis/facts.h"
#include "analysis/jfr/recording_facts.h"
#include "diagnosis/finding.h"

namespace culprit {

// Asks for a recording that holds these events with their stacks, of at least a minute. If there is one that was made
// without them, the question says so.
Gap recording_gap(const Facts& facts, std::string question, EventKind needed, double seconds = 0);

// Cites a frame of an event's stack, if there is such a frame.
void cite_event(Finding& finding, const RecordingFacts& recording, double time, const Stack& stack,
                std::optional<Depth> depth, std::string label);

// `worker-1`, or `#73` for a thread with no name.
std::string name_of(const RecordedThread& thread);

// `worker-*`
std::string pattern_of(std::span<const RecordedThread> threads);

// A title that is too long loses parts of its names, so this adds the clause only where it fits.
void extend_title(Finding& finding, const std::string& clause);

// Says in which method most objects of the class are made, if allocation samples show that. Returns whether they do.
bool name_making_site(std::string_view class_name, const Facts& facts, Finding& finding);

}  // namespace culprit
