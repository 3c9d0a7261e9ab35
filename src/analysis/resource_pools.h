#pragma once

#include <vector>

#include "analysis/series.h"

namespace culprit {

// A pool of connections or other objects that has run out, as one dump shows it.
struct EmptyPool {
  Symbol borrow_function;
  Sightings borrowers;
  // The threads that appear to be using its objects or, failing those, the borrowers' busy colleagues.
  Sightings holders;
  Sightings nested;                   // borrowers that are past another borrow, and so hold an object already
  bool is_named_like_a_pool = false;  // else it may be any semaphore or queue
};

// The frame that hands out objects: the library's, or for a home-made pool the application's.
std::optional<Depth> borrow_depth(const Sighting& borrower);
// The application's frame that asks for one.
std::optional<Depth> borrower_depth(const Sighting& borrower);

std::vector<EmptyPool> empty_pools_of(const Snapshot& snapshot);

}  // namespace culprit
