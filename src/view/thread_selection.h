#pragma once

#include <memory>

#include "view/thread_tables.h"

namespace re2 {
class RE2;
}

namespace culprit {

// The filters of a query, compiled. Throws UsageError if they make no sense.
class ThreadFilter {
 public:
  explicit ThreadFilter(const ThreadQuery& query);
  ~ThreadFilter();
  ThreadFilter(const ThreadFilter&) = delete;
  ThreadFilter& operator=(const ThreadFilter&) = delete;

  Sightings apply(std::span<const Sighting* const> threads);

 private:
  bool matches_frames(const Stack& stack);

  std::unique_ptr<re2::RE2> name_;
  std::unique_ptr<re2::RE2> frame_;
  std::vector<ThreadState> states_;
  std::vector<GoWait> go_waits_;
  bool only_busy_;
  HashMap<const Frame*, bool> frame_matches_;
};

// The analysed form of each of the process's dumps, in time order.
std::vector<const Snapshot*> snapshots_in_order(const Facts& facts);

// The threads of one dump (counted from 1), or else the latest sighting of each platform and virtual thread.
Sightings threads_at(const Facts& facts, std::optional<size_t> dump);

}  // namespace culprit
