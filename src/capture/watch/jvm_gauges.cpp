#include "capture/watch/jvm_gauges.h"

#include "formats/gc/gc_text.h"
#include "formats/perf_data/perf_data.h"

namespace culprit {

// Until the old generation is collected, garbage piles up in it just as a leak would. What is live is at most the least
// that it has held since then. G1 frees it only in the pauses that follow its cycle.
void JvmGauges::follow_live_heap(const PerfCounters& counters, const Reading& now) {
  if (!before_) return;
  // G1 of JDK 8 does not count its cycles. They begin at 45% of the heap; a fall from below that is of huge arrays.
  const bool hides_cycles =
      counters.text("sun.gc.collector.0.name").starts_with("G1") && !counters.number("sun.gc.collector.2.invocations");
  const bool was_collected =
      now.old_collections != before_->old_collections ||
      (hides_cycles && now.old_bytes < before_->old_bytes && before_->old_bytes >= 0.4 * before_->committed_bytes);
  if (was_collected || now.old_bytes < live_bytes_) live_bytes_ = now.old_bytes;
}

void JvmGauges::read(const PerfCounters& counters, WatchSample& sample) {
  const double frequency = counters.number("sun.os.hrt.frequency").value_or(0);
  const auto old_bytes = counters.number("sun.gc.generation.1.space.0.used");
  if (!counters.is_whole || frequency <= 0 || !old_bytes) return;
  // Every collector has the old generation, or its only one, as number 1.
  const Reading now{.seconds = sample.seconds.high,
                    .safepoint_seconds = counters.number("sun.rt.safepointTime").value_or(0) / frequency,
                    .old_collections = counters.count("sun.gc.collector.1.invocations") +
                                       counters.count("sun.gc.collector.2.invocations"),
                    .old_bytes = *old_bytes,
                    .committed_bytes = counters.number("sun.gc.generation.0.capacity").value_or(0) +
                                       counters.number("sun.gc.generation.1.capacity").value_or(0)};
  follow_live_heap(counters, now);
  sample.set(Measure::heap_old_bytes, now.old_bytes);
  sample.set(Measure::heap_live_bytes, live_bytes_);
  sample.set(Measure::heap_committed_bytes, now.committed_bytes);
  sample.set(Measure::heap_limit, counters.number("sun.gc.generation.1.maxCapacity"));

  // It is 0 until the first collection.
  if (const auto metaspace = counters.number("sun.gc.metaspace.used"); metaspace > 0.0)
    sample.set(Measure::metaspace_bytes, metaspace);
  const auto classes = [&](std::string_view own, std::string_view shared) {
    return counters.number(own).value_or(0) + counters.number(shared).value_or(0);
  };
  sample.set(Measure::classes,
             std::max(0.0, classes("java.cls.loadedClasses", "java.cls.sharedLoadedClasses") -
                               classes("java.cls.unloadedClasses", "java.cls.sharedUnloadedClasses")));
  VmFlags flags;
  read_flags(counters.text("java.rt.vmArgs"), flags);
  if (const double* limit = find_in(flags, "MaxMetaspaceSize")) sample.set(Measure::metaspace_limit, *limit);

  const GcCounters totals = gc_counters_of(counters, frequency);
  // Shenandoah counts its concurrent work too.
  sample.set(Measure::gc_seconds, std::min(totals.pause_seconds, now.safepoint_seconds));
  sample.set(Measure::full_gcs, static_cast<double>(totals.full_gcs));
  sample.set(Measure::safepoints, counters.number("sun.rt.safepoints"));
  sample.set(Measure::safepoint_seconds, now.safepoint_seconds);
  sample.set(Measure::reaching_seconds, totals.reaching_seconds);
  if (before_ && now.seconds > before_->seconds) {
    sample.set(
        Measure::paused_share,
        std::clamp((now.safepoint_seconds - before_->safepoint_seconds) / (now.seconds - before_->seconds), 0.0, 1.0));
  }
  before_ = now;
}

}  // namespace culprit
