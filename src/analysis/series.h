#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "analysis/sighting.h"
#include "analysis/wait_graph.h"

namespace culprit {

// One dump, analysed. Sightings point at it and at each other, so it never moves.
struct Snapshot {
  Snapshot() = default;
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;

  const ThreadDump* dump = nullptr;
  size_t position = 0;  // in its series
  std::optional<Timestamp> time;
  std::optional<double> seconds;  // on a clock that the series shares
  std::optional<double> uptime_seconds;
  std::vector<Sighting> sightings;  // in the order of the dump's threads
  Sightings threads;                // those that this series is the best witness of
  Groups<Symbol, Sightings> pools;  // the workers among them, by pool
  HashMap<Symbol, size_t> family_sizes;
  uint64_t newest_id = 0;
  WaitGraph waits;

  // The workers of the thread's pool; none for a thread that is no worker.
  [[nodiscard]] std::span<const Sighting* const> pool_of(const Sighting& thread) const;
};

// The dumps of one process that can be compared with each other, in time order.
struct Series {
  std::deque<Snapshot> snapshots;
  // One series is the best witness of the platform threads. The others add virtual threads and cycles of locks.
  bool is_primary = false;

  [[nodiscard]] const Snapshot& last() const { return snapshots.back(); }
  [[nodiscard]] const DumpTraits& traits() const { return last().dump->traits; }
};

// Gives threads their identity and family across the dumps of one process.
class SeriesBuilder {
 public:
  SeriesBuilder(const Process& process, const OsFacts& os, Activities& activities, SymbolTable& symbols);

  void build(const std::vector<const ThreadDump*>& dumps, Series& series);

 private:
  void sight(const Thread& thread, Snapshot& snapshot);
  void sight_goroutine(const Thread& thread, Snapshot& snapshot);
  void set_uptime(Snapshot& snapshot) const;

  const Process& process_;
  const OsFacts& os_;
  Activities& activities_;
  SymbolTable& symbols_;
  HashMap<Symbol, std::pair<Symbol, Symbol>> shapes_;  // family and pool by name
  HashMap<uint64_t, double> births_by_id_;
};

}  // namespace culprit
