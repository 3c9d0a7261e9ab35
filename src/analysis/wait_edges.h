#pragma once

#include <span>
#include <vector>

#include "analysis/wait_graph.h"

namespace culprit {

// For each thread of a dump, the one that it waits for.
std::vector<WaitEdge> find_wait_edges(std::span<const Sighting> threads);

// Whether the thread is running a task that could complete the future that `waiter` waits for.
bool could_complete_future(const Sighting& thread, const Sighting& waiter);

// `com.example.Ledger` for any frame of that class, its nested classes and its lambdas.
std::string_view outer_class(const Frame& frame);

}  // namespace culprit
