#pragma once

#include "analysis/series.h"

namespace culprit {

// Requests that have been stuck at one channel: a semaphore, a pool or a queue.
struct BlockedRequests {
  Sightings requests;
  Sightings others;  // stuck further on in the same function, or in the work that the channel feeds
};

std::vector<BlockedRequests> blocked_requests_in(const Snapshot& snapshot, double least_seconds);

// Pools whose workers are all stuck inside a task, waiting for a group that no goroutine works for, or sending to the
// pool's own queue.
std::vector<Sightings> starved_pools_in(const Snapshot& snapshot, double least_seconds);

}  // namespace culprit
