#include "formats/jfr/collections.h"

#include <array>

#include "base/scan.h"

namespace culprit {
namespace {

Collector collector_in_recording(std::string_view name) {
  if (name.starts_with("G1")) return Collector::g1;
  if (name.starts_with("Z")) return Collector::zgc;
  if (name.starts_with("Shenandoah")) return Collector::shenandoah;
  if (name == "ConcurrentMarkSweep" || name == "ParNew") return Collector::cms;
  if (name.starts_with("Parallel")) return Collector::parallel;
  // `SerialOld` also does the full collections of CMS, and of G1 up to JDK 9.
  return name == "DefNew" ? Collector::serial : Collector::unknown;
}

// Nothing for a collector that works beside the application.
std::optional<GcKind> kind_of_stopping_collector(std::string_view name) {
  if (is_one_of(name, {"G1New", "DefNew", "ParNew", "ParallelScavenge"})) return GcKind::young;
  if (is_one_of(name, {"G1Full", "SerialOld", "ParallelOld"})) return GcKind::full;
  return std::nullopt;
}

GcKind kind_of_recorded_pause(std::string_view name) {
  if (name.starts_with("Pause Full")) return GcKind::full;
  if (name.starts_with("Pause Degenerated")) return GcKind::degenerated;
  return is_one_of(name, {"Pause Remark", "GC remark", "Final Mark"}) ? GcKind::remark : GcKind::phase;
}

}  // namespace

JfrCollections::Collection& JfrCollections::collection_of(const JfrValue& event) {
  return collections_[event["gcId"].integer().value_or(0)];
}

JfrCollections::Stop& JfrCollections::stop_of(const JfrValue& event) {
  Stop& stop = stops_[event["safepointId"].integer().value_or(0)];
  stop.time = std::min(stop.time, time_of(event));
  return stop;
}

JfrCollections::Reader JfrCollections::reader_for(std::string_view event_name) {
  using Self = JfrCollections;
  static const auto readers = std::to_array<std::pair<std::string_view, Reader>>({
      {"GarbageCollection",
       [](Self& self, const JfrValue& event, JfrNames& names) {
         Collection& collection = self.collection_of(event);
         collection.collector = names.text(event["name"]);
         collection.seconds = duration_of(event);
         collection.event.start_seconds = time_of(event);
         collection.event.cause = names.text(event["cause"]);
         collection.event.pause_seconds = static_cast<float>(std::max(event["sumOfPauses"].seconds().value_or(0), 0.0));
       }},
      {"GCPhasePause",
       [](Self& self, const JfrValue& event, JfrNames& names) {
         self.collection_of(event).pauses.push_back({time_of(event), duration_of(event), names.intern(event["name"].text())});
       }},
      {"GCHeapSummary",
       [](Self& self, const JfrValue& event, JfrNames& names) {
         GcEvent& sizes = self.collection_of(event).event;
         const bool is_after = names.text(event["when"]).view().starts_with("After");
         (is_after ? sizes.after : sizes.before) = event["heapUsed"].number();
         if (is_after) sizes.capacity = event["heapSpace"]["committedSize"].number();
       }},
      {"MetaspaceSummary",
       [](Self& self, const JfrValue& event, JfrNames& names) {
         if (names.text(event["when"]).view().starts_with("After"))
           self.collection_of(event).event.metaspace = event["metaspace"]["used"].number();
       }},
      {"GCCPUTime",
       [](Self& self, const JfrValue& event, JfrNames&) {
         GcEvent& times = self.collection_of(event).event;
         times.user_seconds = event["userTime"].seconds();
         times.system_seconds = event["systemTime"].seconds();
       }},
      {"G1GarbageCollection",
       [](Self& self, const JfrValue& event, JfrNames& names) {
         self.collection_of(event).is_mixed = names.text(event["type"]).view() == "Mixed";
       }},
      {"EvacuationFailed",
       [](Self& self, const JfrValue& event, JfrNames&) { self.collection_of(event).event.failure = GcFailure::evacuation; }},
      {"PromotionFailed",
       [](Self& self, const JfrValue& event, JfrNames&) { self.collection_of(event).event.failure = GcFailure::promotion; }},
      {"ConcurrentModeFailure",
       [](Self& self, const JfrValue& event, JfrNames&) { self.concurrent_mode_failures_.push_back(time_of(event)); }},
      {"ZAllocationStall",
       [](Self& self, const JfrValue& event, JfrNames&) {
         self.stalls_.push_back({time_of(event), 0, static_cast<float>(duration_of(event))});
       }},
      {"GCConfiguration",
       [](Self& self, const JfrValue& event, JfrNames& names) { self.old_collector_ = names.text(event["oldCollector"]); }},
      {"SafepointBegin",
       [](Self& self, const JfrValue& event, JfrNames&) { self.stop_of(event).beginning_seconds = duration_of(event); }},
      {"SafepointStateSynchronization",
       [](Self& self, const JfrValue& event, JfrNames&) { self.stop_of(event).reaching_seconds = duration_of(event); }},
      {"ExecuteVMOperation",
       [](Self& self, const JfrValue& event, JfrNames& names) {
         if (event["safepoint"].integer() != 1) return;
         Stop& stop = self.stop_of(event);
         // One operation can run inside another, which ends later.
         stop.working_seconds = std::max(stop.working_seconds, duration_of(event));
         stop.operation = names.text(event["operation"]);
       }},
  });
  const auto* found = std::ranges::find(readers, event_name, &std::pair<std::string_view, Reader>::first);
  return found == readers.end() ? nullptr : found->second;
}

void JfrCollections::Collection::complete_with(Collection rest) {
  if (rest.collector.empty() || !collector.empty()) return;
  if (!rest.event.before) rest.event.before = event.before;
  rest.pauses.insert(rest.pauses.begin(), pauses.begin(), pauses.end());
  *this = std::move(rest);
}

void JfrCollections::append(JfrCollections later) {
  // What has the same id stays behind.
  collections_.merge(later.collections_);
  for (auto& [id, rest] : later.collections_) collections_[id].complete_with(std::move(rest));
  stops_.merge(later.stops_);
  std::ranges::copy(later.concurrent_mode_failures_, std::back_inserter(concurrent_mode_failures_));
  std::ranges::copy(later.stalls_, std::back_inserter(stalls_));
  if (old_collector_.empty()) old_collector_ = later.old_collector_;
}

void JfrCollections::add_events(const Collection& collection, Collector collector, std::vector<GcEvent>& events) {
  GcEvent whole = collection.event;
  if (!whole.before || !whole.after) whole.before = whole.after = {};
  if (const auto kind = kind_of_stopping_collector(collection.collector.view())) {
    whole.kind = collection.is_mixed ? GcKind::mixed : *kind;
    if (whole.pause_seconds == 0) whole.pause_seconds = static_cast<float>(collection.seconds);
    return events.push_back(whole);
  }
  bool is_young = collection.collector.view().ends_with("Minor");
  bool ends_stopped = false;
  for (const Pause& pause : collection.pauses) {
    const GcKind kind = kind_of_recorded_pause(pause.name.view());
    const bool finishes = kind == GcKind::full || kind == GcKind::degenerated;
    GcEvent& event = events.emplace_back(finishes ? whole : GcEvent());
    event.start_seconds = pause.time;
    event.pause_seconds = static_cast<float>(pause.seconds);
    event.kind = kind;
    ends_stopped |= finishes;
    is_young |= contains_any(pause.name.view(), {"(Young)", "(Old)"});
  }
  // Only these two free memory in the cycle itself.
  if ((collector != Collector::zgc && collector != Collector::shenandoah) || ends_stopped ||
      collection.collector.empty())
    return;
  whole.start_seconds += collection.seconds;
  whole.pause_seconds = 0;
  whole.kind = is_young ? GcKind::young_cycle : GcKind::cycle;
  events.push_back(whole);
}

// A `SafepointBegin` also counts the wait for the VM's list of threads, which the sampler can hold for long on a loaded
// host. The application runs on meanwhile, so the stop is taken to start only when the last thread began a wait.
void JfrCollections::add_safepoints(const std::vector<const RecordingPart*>& parts,
                                    std::vector<Safepoint>& safepoints) const {
  constexpr double notable_seconds = 0.1;
  std::vector<double> signs_of_life;
  if (std::ranges::any_of(
          stops_, [](const auto& entry) { return entry.second.beginning_seconds.value_or(0) >= notable_seconds; })) {
    for (const RecordingPart* part : parts)
      std::ranges::transform(part->waits, std::back_inserter(signs_of_life), &TimedEvent::time);
    std::ranges::sort(signs_of_life);
  }
  for (const auto& [id, stop] : stops_) {
    const double end = stop.time + stop.beginning_seconds.value_or(stop.reaching_seconds.value_or(0));
    // The late thread may go straight from its loop into a wait.
    const auto next = std::ranges::upper_bound(signs_of_life, end - notable_seconds);
    const double start = next == signs_of_life.begin() ? stop.time : std::max(stop.time, *(next - 1));
    const MaybeFloat reaching =
        stop.reaching_seconds || !stop.beginning_seconds ? stop.reaching_seconds : MaybeFloat(end - start);
    safepoints.push_back({start, stop.operation, 0,
                          static_cast<float>(std::max(end - start, reaching.value_or(0)) + stop.working_seconds),
                          reaching});
  }
}

void JfrCollections::write(GcLog& log, double origin, const std::vector<const RecordingPart*>& parts) const {
  log.collector = collector_in_recording(old_collector_.view());
  for (const auto& [id, collection] : collections_) {
    if (log.collector == Collector::unknown) log.collector = collector_in_recording(collection.collector.view());
  }
  for (const auto& [id, collection] : collections_) add_events(collection, log.collector, log.events);
  std::ranges::stable_sort(log.events, {}, &GcEvent::start_seconds);
  // The mark bears the id of the cycle that failed, and comes just before or within the collection that takes over.
  for (const double time : log.collector == Collector::cms ? concurrent_mode_failures_ : std::vector<double>()) {
    const auto next = std::ranges::lower_bound(
        log.events, time, {}, [](const GcEvent& event) { return event.start_seconds + event.pause_seconds; });
    if (next != log.events.end() && next->kind == GcKind::full) next->failure = GcFailure::concurrent_mode;
  }
  add_safepoints(parts, log.safepoints);
  log.stalls = stalls_;
  const auto put_on_clock = [&](auto& entries) {
    for (auto& entry : entries) entry.start_seconds -= origin;
    std::ranges::stable_sort(entries, {}, [](const auto& entry) { return entry.start_seconds; });
  };
  put_on_clock(log.events);
  put_on_clock(log.safepoints);
  put_on_clock(log.stalls);
}

}  // namespace culprit
