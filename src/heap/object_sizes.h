#pragma once

#include "heap/heap_graph.h"

namespace culprit {

// A dump does not say how large objects are in memory. This finds the format whose sizes best match the distances
// between addresses, and sets the graph's `format` and the `bytes` of each layout.
void infer_object_sizes(HeapGraph& graph, size_t jobs);

}  // namespace culprit
