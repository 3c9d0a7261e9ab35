#pragma once

#include <optional>
#include <vector>

#include "analysis/gc_timeline.h"
#include "analysis/jfr/recording_facts.h"

namespace culprit {

// The sampled objects of one class, from one place, that were still on the heap when the recording was written.
struct SurvivorSite {
  const OldObject* newest = nullptr;
  const Frame* frame = nullptr;  // none if their stacks were not recorded
  size_t objects = 0;
  double oldest_allocated = 0;
  // In how many twentieths of the time they were allocated. A cache that was filled at once has one; a leak has many.
  size_t periods = 0;
  bool is_large_table = false;  // the newest is the array of a collection with many thousands of entries
  Symbol holder;                // the application's field nearest to the root, if paths were recorded
};

// Of the objects allocated in this time, those with the most periods first.
std::vector<SurvivorSite> survivor_sites_in(const RecordingFacts& recording, Activities& activities,
                                            TimeRange range = {});

// Where most objects of a class are made, by the allocation samples. They do not show which of them stay.
struct MakingSite {
  const Frame* frame = nullptr;
  uint64_t samples = 0;
  uint64_t of_samples = 0;
};
std::optional<MakingSite> making_site_of(std::string_view class_name, const Process& process, Activities& activities);

}  // namespace culprit
