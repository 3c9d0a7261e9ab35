#include "capture/jvm/flight.h"

#include <fmt/core.h>

#include "base/scan.h"
#include "capture/headroom.h"
#include "formats/jfr/privacy.h"
#include "input/limits.h"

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

}  // namespace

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
  if (!contains(answer, "Started recording"))
    throw StepError("it did not start, and the JVM said " + first_words_of(answer));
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
