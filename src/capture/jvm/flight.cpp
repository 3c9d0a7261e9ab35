#include "capture/jvm/flight.h"

#include <fmt/core.h>

#include <thread>

#include "base/scan.h"
#include "capture/headroom.h"
#include "capture/jvm/perf_file.h"
#include "formats/gc/gc_text.h"
#include "formats/jfr/privacy.h"

namespace culprit {
namespace {

// The capture takes its own dumps, and seconds are too few for old objects. Both would cost pauses.
std::string short_flight_settings() {
  const std::initializer_list<std::pair<std::string_view, std::string_view>> shipped{
#include "flight_settings.inc"
  };
  std::string settings(shipped.begin()->second);
  for (const char* event : {"jdk.ThreadDump\"", "jdk.OldObjectSample\""})
    settings.replace(settings.find("true", settings.find(event)), std::strlen("true"), "false");
  return settings;
}

// The recorder loads some hundred classes, starts threads, and takes buffers on and off the heap.
constexpr double needed_bytes = 16 * mebibyte;

// What is in use may be garbage, unless the whole heap has just been collected.
bool is_heap_tight(const Target& target) {
  const std::string bytes = read_perf_file(target).value_or("");
  const PerfCounters counters(bytes);
  const auto figure = [&](std::string_view name) { return counters.number(name).value_or(0); };
  const double most = figure("sun.gc.generation.1.maxCapacity");
  const double frequency = std::max(1.0, figure("sun.os.hrt.frequency"));
  const double began = figure("sun.gc.collector.1.lastEntryTime") / frequency;
  const double ended = figure("sun.gc.collector.1.lastExitTime") / frequency;
  const bool is_recent = began > ended || (ended > 0 && uptime_seconds(counters) - ended < 2 + 5 * (ended - began));
  return is_recent &&
         most - figure("sun.gc.generation.1.space.0.used") < std::min(needed_bytes, most / 8) + 0.02 * most;
}

}  // namespace

std::string lack_of_room_to_record(const Target& target) {
  // A concurrent collector lets the heap fill up between its cycles.
  constexpr int most_looks = 25;
  for (int looks = 0; is_heap_tight(target); ++looks) {
    if (looks == most_looks) return "its heap is nearly full, and recording needs some";
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  const std::string bytes = read_perf_file(target).value_or("");
  const PerfCounters counters(bytes);

  VmFlags flags;
  read_flags(counters.text("java.rt.vmArgs"), flags);
  if (flags.contains("MaxMetaspaceSize") &&
      flags["MaxMetaspaceSize"] - counters.number("sun.gc.metaspace.capacity").value_or(0) < needed_bytes)
    return "its metaspace is nearly full, and recording needs some";
  if (spare_memory_bytes(target) < 6 * needed_bytes)
    return "its container is close to its memory limit, and recording needs some";
  constexpr double needed_threads = 16;
  if (spare_threads(target) < needed_threads) return "it is close to its limit of threads, and recording needs some";
  return "";
}

std::optional<double> load_against_recording(const Capture& capture, bool has_virtual_threads) {
  constexpr double idle_load = 0.02;
  constexpr double slight_load = 0.1;
  constexpr double look_seconds = 0.4;
  const double cores = usable_cores(capture.target);
  const double begun = capture.elapsed_seconds();
  const double used = capture.target.cpu_seconds();
  const double threads = capture.target.threads();
  for (;;) {
    capture.wait_until(capture.elapsed_seconds() + look_seconds);
    const double load = (capture.target.cpu_seconds() - used) / (capture.elapsed_seconds() - begun) / cores;
    const bool is_needed = has_virtual_threads || capture.target.threads() > threads;
    if (load <= (is_needed ? slight_load : idle_load)) return std::nullopt;
    if (capture.elapsed_seconds() > std::min(capture.options.seconds / 3, 3.0)) return load;
  }
}

Flight::Flight(const Target& target, double seconds, const Patience& patience) : target_(target) {
  constexpr double likely_bytes = 32 * mebibyte;
  folder_.emplace(target, likely_bytes, [this] {
    try {
      constexpr double most_seconds = 5;
      if (!is_stopped_)
        ask_jvm(target_, jcmd("JFR.stop name=" + name_), [](double waited) { return waited < most_seconds; });
    } catch (const StepError&) {
      // It has a duration for this case.
    }
  });
  folder_->write("settings.jfc", short_flight_settings());
  constexpr double grace_seconds = 20;
  const std::string answer = ask_jvm(
      target,
      jcmd(fmt::format("JFR.start name={} settings={} filename={} duration={:.0f}s maxsize=100M", name_,
                       folder_->path_of("settings.jfc"), folder_->path_of("flight.jfr"), seconds + grace_seconds)),
      patience);
  if (!contains(answer, "Started recording")) throw StepError("the JVM refused: " + first_words_of(answer));
}

std::shared_ptr<const RandomFile> Flight::land(const Patience& patience) {
  // A request that is late is still carried out.
  is_stopped_ = true;
  const std::string answer = ask_jvm(target_, jcmd("JFR.stop name=" + name_), patience);
  const auto file = folder_->take("flight.jfr");
  if (file == nullptr || file->size() == 0) throw StepError("the JVM wrote none: " + first_words_of(answer));
  return masked_recording(*file);
}

}  // namespace culprit
