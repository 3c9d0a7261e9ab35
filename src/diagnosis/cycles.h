// What the rules about cycles of waits have in common.
#pragma once

#include <vector>

#include "diagnosis/rule.h"

namespace culprit {

// Cycles through the same code are one fault.
struct CycleGroup {
  const WaitCycle* cycle = nullptr;  // the one with the most threads behind it
  size_t repeats = 0;
  Sightings members;
  Sightings behind;
  std::string subject;
};

std::vector<CycleGroup> group_cycles(const Snapshot& snapshot, bool with_class_init);

// How sure it is that the cycle will never clear, or nothing if the evidence speaks against it.
std::optional<Judgement> judge_cycle(const WaitCycle& cycle, const Moment& moment);

// A finding with the cycle's judgement, its victims, and the gap that a doubt leaves.
Finding start_cycle_finding(const CycleGroup& group, Judgement judgement, const Moment& moment);

}  // namespace culprit
