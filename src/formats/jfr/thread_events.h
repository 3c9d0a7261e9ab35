#pragma once

#include <array>
#include <vector>

#include "formats/jfr/names.h"

namespace culprit {

// Nothing for an event that says nothing of what a thread does.
std::optional<EventKind> thread_event_kind(std::string_view event_name);

// Reads the events that come by the million: samples, allocations, exceptions and waits. Each type's fields are looked
// up once, and keys are only followed to their constants for the events that are kept, or once for each tally.
class JfrThreadEvents {
 public:
  JfrThreadEvents(const JfrChunk& chunk, JfrNames& names, const EventFilter& filter);

  [[nodiscard]] bool wants(const JfrType& type) const { return !plans_[type.index].steps.empty(); }
  void add(const JfrType& type, std::string_view body);
  void finish(RecordingPart& part);

  struct Source;

 private:
  enum Role : uint8_t { start, duration, thread, partner, stack, subject, port, amount, unused, roles };
  using Values = std::array<uint64_t, roles>;

  struct Plan {
    const JfrType* type = nullptr;
    const Source* source = nullptr;
    std::vector<std::pair<const JfrField*, Role>> steps;
    std::array<const JfrField*, roles> fields{};
    uint32_t stride = 1;  // one in so many brief events is tallied
    uint64_t least_ticks = UINT64_MAX;  // of an event that is kept by itself
    bool leads_with_duration = false;   // after the start, so that the rest of a brief event need not be read
  };
  struct Sum {
    EventTotals totals;
    std::string_view example;
  };
  struct Candidate {
    uint64_t ticks = 0;
    std::string_view body;
  };

  [[nodiscard]] Plan plan_for(const JfrType& type) const;
  bool decode(const Plan& plan, std::string_view body, Values& values) const;
  [[nodiscard]] JfrValue constant(const Plan& plan, Role role, uint64_t key) const;
  bool draws(const Plan& plan);
  void tally(const Plan& plan, const Values& values, std::string_view body, uint32_t weight);
  EventKind kind_of(const Plan& plan, uint64_t subject_key);
  Symbol subject_of(const Plan& plan, std::string_view body);
  void keep_waits(const Plan& plan, std::vector<Candidate>& candidates, RecordingPart& part);

  const JfrChunk& chunk_;
  JfrNames& names_;
  bool tallies_;
  uint64_t random_ = 0;
  std::vector<Plan> plans_;  // by type
  std::vector<ThreadEvent> samples_;
  // Each by type first
  Groups<std::pair<size_t, uint64_t>, std::vector<Candidate>> waits_;
  Groups<std::tuple<size_t, uint64_t, uint64_t>, Sum> by_stack_;
  Groups<std::tuple<size_t, uint64_t, EventKind>, EventTotals> by_thread_;
};

}  // namespace culprit
