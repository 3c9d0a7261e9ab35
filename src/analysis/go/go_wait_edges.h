#pragma once

#include <span>
#include <vector>

#include "analysis/wait_graph.h"

namespace culprit {

// For each goroutine of a dump, the one that it most likely waits for.
std::vector<WaitEdge> find_go_wait_edges(std::span<const Sighting> goroutines);

// Whether the goroutine can be one that the other waits for with a `WaitGroup`, going by who started it.
bool may_be_child(const Sighting& goroutine, const Sighting& parent);

// The frame in which a goroutine asks for a lock or waits for a group, which may be a library's.
const Frame* asking_frame(const Sighting& goroutine);

}  // namespace culprit
