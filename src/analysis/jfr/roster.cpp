#include "analysis/jfr/roster.h"

#include "analysis/jfr/recording_facts.h"

namespace culprit {

std::optional<ThreadDump> roster_of_recording(const Process& process, Dictionary& dictionary) {
  const RecordingFacts recording(process);
  if (recording.empty()) return std::nullopt;
  std::map<uint32_t, Symbol> names;
  const auto note = [&](const auto& events) {
    for (const auto& event : events) {
      if (event.thread.id != 0 && !event.thread.is_virtual) names.emplace(event.thread.id, event.thread.name);
    }
  };
  for (const RecordingPart* part : recording.parts) {
    note(part->samples);
    note(part->waits);
    note(part->thread_starts);
    note(part->thread_loads);
  }
  for (const ThreadEvent* end : recording.rows(&RecordingPart::thread_ends)) names.erase(end->thread.id);
  const Listing* no_stack = dictionary.listings.intern({.stack = dictionary.stacks.intern({})});
  ThreadDump dump{.origin = {recording.parts.back()->path},
                  .traits = {.tool = recorded_dump_tool,
                             .lists_all_platform_threads = false,
                             .is_atomic = false,
                             .has_stacks = false},
                  .time = Timestamp{recording.to, true}};
  for (const auto& [id, name] : names) dump.threads.push_back({.name = name, .listing = no_stack, .id = id});
  return dump;
}

}  // namespace culprit
