#include "formats/jfr/chunk_contents.h"

#include <fmt/core.h>

#include "base/wording.h"
#include "formats/jfr/event_list.h"
#include "formats/jfr/thread_events.h"
#include "formats/jfr/vm_events.h"

namespace culprit {
namespace {

class JfrSelection {
 public:
  JfrSelection(const EventFilter& filter, JfrNames& names) : filter_(filter), names_(names) {}

  bool admits(const JfrValue& event) {
    const double time = time_of(event);
    if (time > filter_.to || (time < filter_.from && time + duration_of(event) < filter_.from)) return false;
    if (!filter_.thread) return true;
    const Symbol name = names_.thread(thread_of(event)).name;
    const auto [entry, is_new] = admitted_threads_.try_emplace(name);
    if (is_new) entry->second = filter_.thread(name.view());
    return entry->second;
  }

 private:
  const EventFilter& filter_;
  JfrNames& names_;
  HashMap<Symbol, bool> admitted_threads_;
};

// Who reads the events of one type.
struct JfrRoute {
  VmEventReader vm_reader = nullptr;
  JfrCollections::Reader collection_reader = nullptr;
  bool is_thread_event = false;
  bool is_listed = false;
  uint64_t count = 0;
  uint64_t bytes = 0;
};

void read_chunk_events(const JfrChunk& chunk, const EventFilter& filter, Dictionary& dictionary,
                       ChunkContents& contents) {
  JfrNames names(chunk, dictionary);
  JfrThreadEvents thread_events(chunk, names, filter);
  JfrEventList list(chunk, names, filter);
  JfrSelection selection(filter, names);
  const VmEventTarget target{chunk, names, dictionary.symbols, contents};
  std::vector<JfrRoute> routes(chunk.metadata().types().size());
  for (const JfrType& type : chunk.metadata().types()) {
    if (chunk.events_of(type) == 0) continue;
    routes[type.index] = {vm_event_reader(type.event_name()), JfrCollections::reader_for(type.event_name()),
                          thread_events.wants(type), filter.listed_type && filter.listed_type(type.name)};
  }
  const bool is_selective = filter.is_selective();
  chunk.for_each_event([&](const JfrType& type, const JfrRecord& record) {
    const JfrValue event(chunk, type, record.body);
    if (is_selective && !selection.admits(event)) return;
    JfrRoute& route = routes[type.index];
    ++route.count;
    route.bytes += record.size;
    if (route.is_listed) list.add(event);
    if (route.is_thread_event) return thread_events.add(type, record.body);
    if (route.vm_reader == nullptr && route.collection_reader == nullptr) return;
    if (!event.is_whole()) return chunk.count_garbled();
    route.vm_reader != nullptr ? route.vm_reader(event, target)
                               : route.collection_reader(contents.collections, event, names);
  });
  RecordingPart& part = contents.part;
  thread_events.finish(part);
  part.listed = list.finish();
  part.synchronized_frames = names.synchronized_frames();
  for (const JfrType& type : chunk.metadata().types()) {
    const JfrRoute& route = routes[type.index];
    // An agent that records beside the JVM states only its own settings.
    const auto kind = route.count > 0 ? thread_event_kind(type.event_name()) : std::nullopt;
    if (kind && kind != EventKind::exception) part.settings[*kind].is_on = true;
    if (route.count > 0) part.types.push_back({names.intern(type.name), route.count, route.bytes});
  }
}

// The header of a chunk that is cut, or that an agent never closed, does not say how far its events go.
double end_of_events(const RecordingPart& part) {
  double end = part.from;
  for (const ThreadEvent& sample : part.samples) end = std::max(end, sample.time);
  for (const TimedEvent& wait : part.waits) end = std::max(end, wait.end());
  for (const MachineLoad& load : part.machine_loads) end = std::max(end, load.time);
  return end;
}

}  // namespace

ChunkContents read_chunk(const ChunkPlace& place, std::string_view bytes, const EventFilter& filter,
                         Dictionary& dictionary) {
  ChunkContents contents{place};
  const JfrChunk chunk(place, bytes);
  if (!chunk.fault().empty()) {
    contents.problem = fmt::format("the chunk at offset {} {}; it was skipped", place.offset, chunk.fault());
    return contents;
  }
  contents.was_read = true;
  contents.events = chunk.events();
  contents.part.from = place.start_time;
  read_chunk_events(chunk, filter, dictionary, contents);
  contents.part.to =
      place.is_cut || place.seconds == 0 ? end_of_events(contents.part) : place.start_time + place.seconds;
  if (const auto losses = chunk.losses(); !losses.empty())
    contents.problem =
        fmt::format("the chunk at offset {} was read without {}", place.offset, listed(losses, losses.size()));
  return contents;
}

}  // namespace culprit
