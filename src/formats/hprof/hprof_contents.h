#pragma once

#include "formats/hprof/heap_records.h"
#include "heap/object_contents.h"

namespace culprit {

// Finds an object's record again by the range of addresses in each chunk. The graph must outlive it.
std::unique_ptr<ContentSource> make_hprof_contents(std::shared_ptr<const RandomFile> file, std::vector<Chunk> chunks,
                                                   const HeapGraph& graph);

}  // namespace culprit
