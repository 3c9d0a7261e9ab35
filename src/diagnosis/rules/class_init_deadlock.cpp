#include <fmt/core.h>

#include "base/wording.h"
#include "diagnosis/cycles.h"
#include "diagnosis/phrases.h"
#include "diagnosis/rules/rules.h"

namespace culprit {
namespace {

std::string initialised_class(const Sighting& thread) {
  return code(simple_class_name(thread.frame(thread.activity->initialiser)->class_name()));
}

std::string describe_initialiser_wait(const Sighting& thread) {
  const std::string place =
      thread.activity->initialiser ? fmt::format(" is initialising {} and", initialised_class(thread)) : "";
  if (thread.doing() != Doing::awaiting_class)
    return fmt::format("{}{} is {}", name_of(thread), place, describe(thread.doing()));
  const std::string awaited = awaited_lock_name(thread);
  return fmt::format("{}{} waits for the initialiser of {}", name_of(thread), place,
                     awaited.empty() ? "a class" : code(awaited));
}

std::string class_init_title(const Sightings& initialisers) {
  const Sighting& first = *initialisers.front();
  if (initialisers.size() > 1) {
    const Sighting& second = *initialisers[1];
    return fmt::format("the initialisers of {} and {} wait for each other, on {} and {}", initialised_class(first),
                       initialised_class(second), name_of(first), name_of(second));
  }
  return fmt::format("{} is stuck in the initialiser of {}, waiting for a thread that needs that class first",
                     name_of(first), initialised_class(first));
}

}  // namespace

void check_class_init_deadlock(const Moment& moment, Findings& findings) {
  for (const CycleGroup& group : group_cycles(moment.now, true)) {
    const Sightings& ring = group.cycle->threads;
    const Sightings initialisers =
        those(ring, [](const Sighting& thread) { return thread.activity->initialiser.has_value(); });
    auto judgement = judge_cycle(*group.cycle, moment);
    if (!judgement || initialisers.empty()) continue;
    // Which thread closes the cycle is a guess, but that there is a cycle is not.
    const auto awaits_class = [](const Sighting* thread) { return thread->doing() == Doing::awaiting_class; };
    const bool is_all_class_waits = std::ranges::all_of(ring, awaits_class);
    if (is_all_class_waits && judgement->severity == Severity::critical) judgement->confidence = Confidence::high;

    Finding& finding = findings.emplace_back(start_cycle_finding(group, *judgement, moment));
    finding.title = class_init_title(initialisers);
    finding.explanation +=
        "A class stays locked while its static initialiser runs. The JVM's deadlock report leaves these "
        "locks out, and shows the waiting threads as `RUNNABLE`.";
    finding.remedy =
        is_all_class_waits
            ? "Do not let a static initialiser use a subclass, or a class whose initialiser uses this one: move such "
              "constants into a holder class. Until then, load the classes from one thread at start-up."
            : "Do not wait for other threads, or take their locks, in a static initialiser: move that work to a "
              "method that is called after the class is loaded.";
    for (const Sighting* thread : initialisers) {
      finding.blame(thread->frame(thread->activity->initialiser));
      finding.blame(CulpritKind::thread, thread->name());
      if (thread->thread->wait && awaits_class(thread))
        finding.blame(CulpritKind::type, thread->thread->wait->class_name.view());
    }
    constexpr size_t most_citations = 4;
    for (const Sighting* thread : std::span(ring).first(std::min(ring.size(), most_citations))) {
      const Activity& activity = *thread->activity;
      finding.cite(*thread, activity.initialiser ? activity.initialiser : activity.site(),
                   describe_initialiser_wait(*thread));
      if (const WaitEdge& edge = moment.now.waits.edge_of(*thread); edge.because == Because::started_class) {
        finding.notes.push_back(
            fmt::format("a thread that has begun to initialise a subclass shows no frame for it; {} is the "
                        "likeliest one",
                        name_of(*edge.holder)));
      }
    }
  }
}

}  // namespace culprit
