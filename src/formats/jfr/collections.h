// A collection is spread over several events that share its `gcId`: `GarbageCollection` with the collector, cause and
// times, a `GCPhasePause` for each pause, summaries of the heap before and after, and a mark for each kind of failure.
// A safepoint is a `SafepointBegin`, which lasts until all threads have stopped, and the operation with the same id.
#pragma once

#include <map>

#include "formats/jfr/names.h"
#include "model/gc_log.h"

namespace culprit {

// Gathers these events, from one chunk or several. Its times are seconds since 1970 until it makes the log.
class JfrCollections {
 public:
  using Reader = void (*)(JfrCollections&, const JfrValue&, JfrNames&);
  // Null for an event that is about something else.
  static Reader reader_for(std::string_view event_name);

  // Takes the events of a later chunk. A concurrent cycle can begin in one chunk and end in the next.
  void append(JfrCollections later);
  // Fills the collector and entries of a log whose clock starts at `origin`. `parts` are those of the same chunks.
  void write(GcLog& log, double origin, const std::vector<const RecordingPart*>& parts) const;

 private:
  struct Pause {
    double time = 0;
    double seconds = 0;
    Symbol name;
  };
  struct Collection {
    Symbol collector;
    double seconds = 0;
    GcEvent event;  // with the sum of its pauses
    std::vector<Pause> pauses;
    bool is_mixed = false;

    void complete_with(Collection rest);
  };
  struct Stop {
    double time = INFINITY;
    MaybeFloat beginning_seconds;
    MaybeFloat reaching_seconds;  // the part of that in which threads were told to stop, where it is recorded
    double working_seconds = 0;
    Symbol operation;
  };

  Collection& collection_of(const JfrValue& event);
  Stop& stop_of(const JfrValue& event);
  void add_safepoints(const std::vector<const RecordingPart*>& parts, std::vector<Safepoint>& safepoints) const;
  static void add_events(const Collection& collection, Collector collector, std::vector<GcEvent>& events);

  std::map<int64_t, Collection> collections_;
  std::map<int64_t, Stop> stops_;
  std::vector<double> concurrent_mode_failures_;
  std::vector<AllocationStall> stalls_;
  Symbol old_collector_;
};

}  // namespace culprit
