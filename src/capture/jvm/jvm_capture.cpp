#include "capture/jvm/jvm_capture.h"

#include <fmt/core.h>

#include "base/failure.h"
#include "base/scan.h"
#include "base/wording.h"
#include "capture/clock.h"
#include "capture/hotspot/safepoint_watch.h"
#include "capture/jvm/collection_watch.h"
#include "capture/jvm/dump_hints.h"
#include "capture/jvm/flight.h"
#include "capture/jvm/gc_log_files.h"
#include "capture/jvm/harmless_flags.h"
#include "capture/jvm/jvm_room.h"
#include "capture/jvm/perf_file.h"
#include "capture/outside/forced_capture.h"

namespace culprit {
namespace {

constexpr double quick_answer_seconds = 5;
// HotSpot dumps about this many threads a second, and walks or writes this much of its heap.
constexpr double dumped_threads_per_second = 25'000;
constexpr double walked_bytes_per_second = 2000.0 * mebibyte;
constexpr double written_bytes_per_second = 200.0 * mebibyte;
// Of one pause, without the user's asking.
constexpr double slight_pause_seconds = 0.1;

class JvmCapture {
 public:
  explicit JvmCapture(Capture& capture)
      : capture_(capture), target_(capture.target), options_(capture.options), collections_(target_) {
    if (options_.seconds > 0) safepoints_.emplace(capture);
  }

  void take_samples() {
    capture_.progress.begin("Capturing");
    if (!target_.open("root", O_PATH)) target_.fail_to("look at");
    is_listening_ = !options_.is_forced &&
                    capture_.attempt("attach", [&] { start_listener(target_, patience(quick_answer_seconds)); });
    if (!ask("flags", [&](const Patience& limit) { flags_ = ask_jvm(target_, jcmd("VM.flags"), limit); }))
      force([&](ForcedCapture& forced) { flags_ = forced.flags(); });
    if (!flags_.empty()) capture_.bundle.add("flags.txt", harmless_flags(flags_) + "\n");
    const size_t count = target_.is_stopped() ? 1 : plan_samples();
    const double gap = options_.seconds / static_cast<double>(std::max<size_t>(count - 1, 1));
    double earliest = 0;
    for (size_t index = 0; index < count; ++index) {
      // After a slow step, two samples would otherwise be of one moment.
      capture_.wait_until(std::max(earliest, gap * static_cast<double>(index)));
      // Further dumps of a stopped process would show every thread as stuck.
      if (index > 0 && target_.is_stopped()) break;
      earliest = capture_.elapsed_seconds() + gap / 2;
      const std::string prefix = fmt::format("t{}-", index + 1);
      sample_os(capture_, prefix);
      take_threads(prefix);
      if (index == 0) begin_series(count > 1);
      if (index > 0) take_class_loaders(prefix);
    }
    if (flight_)
      capture_.attempt("recording",
                       [&] { capture_.bundle.add("flight.jfr", flight_->land(patience(2 * quick_answer_seconds))); });
    flight_.reset();
    // Last of the quick steps, because it can hang on the lock that the Finalizer thread waits for.
    if (is_listening_ && hints_.is_finalizer_busy &&
        (!contains(flags_, "OutOfMemoryError") || has_room_for("finalizer queue")))
      save("finalizer queue", "finalizers.txt", jcmd("GC.finalizer_info"));
  }

  // These need nothing of the process, so they also follow a failure.
  void take_logs() {
    if (safepoints_) safepoints_->finish();
    const std::string seen = collections_.finish();
    if (!save_gc_logs(capture_) && !seen.empty()) capture_.bundle.add("gc-from-counters.log", seen);
    if (auto bytes = read_perf_file(perf_file_)) capture_.bundle.add("hsperfdata", without_secrets(std::move(*bytes)));
  }

  void take_heap() {
    std::string refusal;
    if (is_listening_) try {
        return ask_for_heap();
      } catch (const StepError& error) {
        refusal = error.what();
        options_.announce("the JVM wrote no heap dump: " + refusal);
      }
    try {
      outside().save_heap();
    } catch (const CaptureError& error) {
      throw CaptureError(fmt::format("no heap dump: {}{}", refusal.empty() ? "" : refusal + ", and ", error.what()));
    } catch (const Shortage& shortage) {
      throw CaptureError(fmt::format("the heap dump {}", shortage.what()));
    }
  }

 private:
  void ask_for_heap() {
    const double bytes = used_heap_bytes();
    options_.announce(fmt::format(
        "the heap dump pauses process {} for a full collection and about {} of writing, takes up to {} of its disk, "
        "and holds its secrets",
        target_.pid(), format_duration(std::max(1.0, bytes / written_bytes_per_second)), format_bytes(2 * bytes)));
    capture_.progress.begin("Dumping the heap");
    // References take eight bytes in the file, and often four in memory.
    const ScratchFolder folder(target_, 2 * bytes);
    const std::string answer = ask_jvm(target_, {"dumpheap", folder.path_of("heap.hprof"), "-live"},
                                       patience(seconds_per_minute + 20 * bytes / written_bytes_per_second));
    auto file = folder.take("heap.hprof");
    if (file == nullptr || !contains(answer, "Heap dump file created"))
      throw StepError("the JVM said " + first_words_of(after_last(trim(answer), '\n')));
    capture_.bundle.add("heap.hprof", std::move(file));
  }

  ForcedCapture& outside() { return forced_ ? *forced_ : forced_.emplace(capture_); }

  // Reads from outside what the JVM does not give. After a failure it is not tried again.
  void force(const std::function<void(ForcedCapture&)>& action) {
    if (!can_force_) return;
    if (!forced_ && !options_.is_forced)
      options_.announce(
          fmt::format("process {} does not answer, so it is stopped briefly and its memory is read", target_.pid()));
    can_force_ = capture_.attempt("reading of its memory", [&] {
      try {
        action(outside());
      } catch (const CaptureError& error) {
        capture_.wait_until(0);
        throw StepError(error.what());
      }
    });
  }
  template <class Read>
  [[nodiscard]] double from_counters(Read read) const {
    const std::string bytes = read_perf_file(perf_file_).value_or("");
    return read(PerfCounters(bytes));
  }
  // Without counters, all that is resident.
  [[nodiscard]] double used_heap_bytes() const {
    const double used = from_counters([](const PerfCounters& counters) { return heap_bytes(counters, "used"); });
    return used > 0 ? used
                    : 1024 * leading_decimal(status_field(target_.read("status").value_or(""), "VmRSS")).value_or(0);
  }
  [[nodiscard]] double live_classes() const {
    return from_counters([](const PerfCounters& counters) {
      return counters.number("java.cls.loadedClasses").value_or(0) -
             counters.number("java.cls.unloadedClasses").value_or(0);
    });
  }

  // While the JVM is paused it cannot answer, so that time counts only against a longer limit, the more so if
  // there is no other way in.
  [[nodiscard]] Patience patience(double seconds) const {
    return
        [this, seconds, stretch = target_.open("mem") ? 2 : 8, counted = 0.0, previous = 0.0](double waited) mutable {
          capture_.wait_until(0);
          const double step = waited - std::exchange(previous, waited);
          counted += collections_.is_collecting() || (safepoints_ && safepoints_->is_stalled()) ? step / stretch : step;
          return counted < seconds;
        };
  }

  size_t plan_samples() {
    const double pause = target_.threads() / dumped_threads_per_second;
    const double walk = options_.takes_locks ? used_heap_bytes() / walked_bytes_per_second : 0;
    if (pause + walk > slight_pause_seconds)
      options_.announce(
          fmt::format("each thread dump pauses process {} for about {}", target_.pid(), format_duration(pause + walk)));
    if (options_.seconds <= 0) return 1;
    constexpr double seconds_between_dumps = 10;
    constexpr double most_samples = 30;
    return pause > 2 * slight_pause_seconds
               ? 2
               : static_cast<size_t>(std::clamp(options_.seconds / seconds_between_dumps + 1, 3.0, most_samples));
  }

  // A request that is not answered in time holds up all later ones.
  bool ask(const std::string& step, const std::function<void(const Patience&)>& action,
           double seconds = quick_answer_seconds) {
    if (!is_listening_) return false;
    const Patience limit = patience(seconds);
    return capture_.attempt(step, [&] { action([&](double waited) { return is_listening_ = limit(waited); }); });
  }

  void save(const std::string& step, const std::string& name, const AttachRequest& request) {
    ask(step, [&](const Patience& limit) { capture_.bundle.add(name, ask_jvm(target_, request, limit)); });
  }

  JvmRoom room() {
    const std::string bytes = read_perf_file(perf_file_).value_or("");
    std::string heap_info;
    if (bytes.empty())
      ask("heap's size", [&](const Patience& limit) { heap_info = ask_jvm(target_, jcmd("GC.heap_info"), limit); });
    return room_in_jvm(flags_, PerfCounters(bytes), heap_info);
  }

  bool has_room_for(const std::string& step) {
    const std::string objection = lack_of_room(room(), 4.0 * mebibyte, 4.0 * mebibyte);
    if (!objection.empty()) capture_.bundle.record({step, 0, objection, true});
    return objection.empty();
  }

  void take_threads(const std::string& prefix) {
    const bool is_answered = ask(
        "thread dump",
        [&](const Patience& limit) {
          const auto dump = [&] { return ask_jvm(target_, {"threaddump", takes_locks_ ? "-l" : ""}, limit); };
          std::string text = dump();
          if (const auto shown = leading_timestamp(text)) {
            constexpr double zone_step = 15 * seconds_per_minute;
            zone_seconds_ = zone_step * std::round((shown->seconds - wall_seconds()) / zone_step);
          }
          const DumpHints hints = hints_in(text);
          if (hints.has_lock_waiters && !takes_locks_ &&
              used_heap_bytes() / walked_bytes_per_second < slight_pause_seconds) {
            takes_locks_ = true;
            text = dump();
          }
          hints_.has_virtual_threads |= hints.has_virtual_threads;
          hints_.is_finalizer_busy |= hints.is_finalizer_busy;
          hints_.has_recorded |= hints.has_recorded;
          capture_.bundle.add(prefix + "threads.txt", with_names_masked(text));
        },
        2 * quick_answer_seconds);
    if (!is_answered)
      force([&](ForcedCapture& forced) {
        capture_.bundle.add(prefix + "threads.txt", forced.thread_dump(zone_seconds_));
      });
    if (is_listening_ && hints_.has_virtual_threads && can_list_virtual_threads_)
      can_list_virtual_threads_ =
          has_room_for("dump of virtual threads") &&
          ask(
              "dump of virtual threads", [&](const Patience& limit) { take_virtual_threads(prefix, limit); },
              2 * quick_answer_seconds);
  }

  void take_virtual_threads(const std::string& prefix, const Patience& limit) {
    const ScratchFolder folder(target_, mebibyte);
    const std::string answer =
        ask_jvm(target_, jcmd("Thread.dump_to_file -format=json " + folder.path_of("threads.json")), limit);
    const auto file = folder.take("threads.json");
    if (file == nullptr || !contains(answer, "Created")) throw StepError("the JVM said " + first_words_of(answer));
    std::string text(std::min<uint64_t>(file->size(), 1024 * mebibyte), '\0');
    file->read(0, text);
    capture_.bundle.add(prefix + "virtual-threads.json", with_names_masked(text));
  }

  void begin_series(bool goes_on) {
    if (goes_on && is_listening_ && options_.takes_recording != false) begin_recording();
    classes_ = live_classes();
  }

  void begin_recording() {
    const auto load = hints_.has_recorded ? std::nullopt : load_against_recording(capture_, hints_.has_virtual_threads);
    std::string objection = lack_of_room_to_record(room(), target_);
    if (load && objection.empty()) {
      const std::string cost = fmt::format(
          "it uses {} of its cores, and its first recording has it compile all its code again, which slows it for many "
          "seconds",
          format_share(std::min(*load, 1.0)));
      options_.takes_recording ? options_.announce(cost) : void(objection = cost + "; `--record` accepts that");
    }
    if (!objection.empty()) return capture_.bundle.record({"recording", 0, objection, !options_.takes_recording});
    ask(
        "recording", [&](const Patience& limit) { flight_.emplace(target_, options_.seconds, limit); },
        2 * quick_answer_seconds);
  }

  // Only when classes keep coming.
  void take_class_loaders(const std::string& prefix) {
    constexpr double many_classes = 100;
    if (live_classes() >= classes_ + many_classes)
      save("class loaders", prefix + "class-loaders.txt", jcmd("VM.classloader_stats"));
  }

  Capture& capture_;
  const Target& target_;
  const CaptureOptions& options_;
  Descriptor perf_file_ = open_perf_file(target_);
  CollectionWatch collections_;
  std::optional<SafepointWatch> safepoints_;
  bool is_listening_ = false;
  bool can_force_ = true;
  std::optional<ForcedCapture> forced_;
  double zone_seconds_ = 0;  // of the JVM's own dumps, with which others must line up
  bool takes_locks_ = options_.takes_locks;
  bool can_list_virtual_threads_ = true;
  std::string flags_;
  DumpHints hints_;
  double classes_ = 0;
  std::optional<Flight> flight_;
};

}  // namespace

void capture_jvm(Capture& capture) {
  JvmCapture jvm(capture);
  try {
    jvm.take_samples();
  } catch (const CaptureError&) {
    jvm.take_logs();
    throw;
  }
  jvm.take_logs();
  if (capture.options.takes_heap) jvm.take_heap();
}

}  // namespace culprit
