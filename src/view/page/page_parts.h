// Each makes one part of the page, or nothing where there is no evidence for it.
#pragma once

#include "analysis/facts.h"
#include "diagnosis/finding.h"
#include "view/jfr_tables.h"
#include "view/page/page.h"

namespace culprit {

ProcessPage page_of(const Facts& facts, const Findings& findings);

std::optional<Timeline> timeline_of(const Facts& facts, TimeRange range = {});
std::optional<Timeline> timeline_of(const WatchedRun& run, TimeRange range);
std::optional<ThreadsPage> threads_page_of(const Facts& facts);
WaitPicture wait_picture_of(const Snapshot& snapshot, const Facts& facts);
std::optional<CollectionsPage> collections_page_of(const Facts& facts);
std::optional<HeapPage> heap_page_of(const Facts& facts);
// Throws UsageError for a query that makes no sense.
std::optional<RecordingPage> recording_page_of(const Facts& facts, const JfrQuery& query);
std::vector<Excerpt> excerpts_of(const Facts& facts, const Findings& findings);

// How the page describes and colours a thread.
std::string_view activity_text(const Sighting& thread);
std::string_view tone_of(const Sighting& thread);
// An object in the dominator tree, as reached from its dominator.
HeapNode heap_node_of(const HeapDump& dump, ObjectId dominator, ObjectId object);

inline constexpr size_t page_rows = 100;

}  // namespace culprit
