#include "capture/hotspot/delay_tracker.h"

#include <algorithm>
#include <ctime>

#include "base/failure.h"
#include "capture/runtime.h"

namespace culprit::hotspot {
namespace {

// A healthy thread stops within a millisecond of running.
constexpr double overdue_seconds = 0.1;
constexpr double least_running_seconds = 0.02;

double own_cpu_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

Vm open_vm(const Target& target, const std::shared_ptr<const ProcessMemory>& memory) {
  const auto mapping = find_libjvm(target);
  const ElfFile libjvm(mapping ? target.open_mapped(*mapping) : Descriptor());
  if (!mapping || libjvm.machine() == 0)
    throw CaptureError(
        "cannot read a 64-bit libjvm.so; if the JDK was replaced since the process started, run as root");
  return {[memory](Address address, std::span<char> buffer) { return memory->read(address, buffer); },
          symbols_of(libjvm, libjvm.load_bias(*mapping))};
}

}  // namespace

DelayTracker::DelayTracker(const Target& target)
    : target_(target),
      memory_(std::make_shared<ProcessMemory>(target)),
      vm_(open_vm(target, memory_)),
      threads_(vm_),
      requests_(vm_, target.pid()),
      tasks_(target),
      summary_{.pid = target.inner_pid(),
               .version = vm_.version(),
               .polls_in_counted_loops = vm_.flag("UseCountedLoopSafepoints")} {}

double DelayTracker::now() const { return stopwatch_.seconds(); }

bool DelayTracker::is_late(Address thread, std::optional<uint64_t> safepoint) const {
  const Running running = threads_.running(thread);
  // Outside Java code, a thread's bit can stay set after the request is over.
  return safepoint ? running != Running::safely : running == Running::java && requests_.is_asked_to_stop(thread);
}

// Up to JDK 12, threads that have arrived queue for a lock, and count as being in the JVM until the last one is there.
bool DelayTracker::has_arrived(Address thread, const TaskReading& reading) const {
  return reading.state == 'S' && threads_.running(thread) != Running::java;
}

void DelayTracker::look() {
  for (auto entry = followed_.begin(); entry != followed_.end();) {
    if (follow(entry->first, entry->second)) {
      ++entry;
      continue;
    }
    keep(std::move(entry->second.delay));
    entry = followed_.erase(entry);
  }
  const auto pending = requests_.pending_safepoint();
  const bool has_lasted = pending && pending == last_pending_;
  last_pending_ = pending;
  const bool is_due = now() >= next_scan_ && (pending ? has_lasted : requests_.sees_single_threads());
  if (is_due || (has_lasted && pending != last_scanned_)) scan(pending);
}

// This reads every thread, so it is done less often the more there are.
void DelayTracker::scan(std::optional<uint64_t> safepoint) {
  constexpr double share_of_core = 0.003;
  constexpr size_t most_followed = 64;
  const double start = own_cpu_seconds();
  std::vector<Address> late = threads_.all();
  std::erase_if(late, [&](Address thread) { return followed_.contains(thread) || !is_late(thread, safepoint); });
  if (safepoint) last_scanned_ = safepoint;
  std::stable_partition(late.begin(), late.end(),
                        [&](Address thread) { return threads_.running(thread) == Running::java; });
  for (const Address thread : late) {
    if (followed_.size() < most_followed) begin_following(thread, safepoint);
  }
  next_scan_ = now() + (own_cpu_seconds() - start) / share_of_core;
}

void DelayTracker::begin_following(Address thread, std::optional<uint64_t> safepoint) {
  Followed followed{.safepoint = safepoint, .next_inspection = overdue_seconds};
  Delay& delay = followed.delay;
  delay.native_id = threads_.native_id(thread);
  const auto task = tasks_.task_of(delay.native_id);
  const auto reading = task ? tasks_.read(*task) : std::nullopt;
  if (!task || !reading || has_arrived(thread, *reading)) return;
  followed.task = *task;
  followed.first = *reading;
  delay.at_seconds = followed.last_seen = now();
  delay.request = safepoint                     ? StopRequest::safepoint
                  : requests_.sees_safepoints() ? StopRequest::handshake
                                                : StopRequest::unknown;
  if (safepoint) delay.operation = requests_.operation();
  followed_.emplace(thread, std::move(followed));
}

bool DelayTracker::follow(Address thread, Followed& followed) {
  Delay& delay = followed.delay;
  const auto reading = tasks_.read(followed.task);
  const double time = now();
  // Without a number, a request that is seen again after a long break may be another one.
  constexpr double longest_break_seconds = 0.5;
  const bool is_same_request = requests_.pending_safepoint() == followed.safepoint &&
                               (followed.safepoint > 0U || time - followed.last_seen < longest_break_seconds);
  delay.has_ended =
      !reading || !is_same_request || !is_late(thread, followed.safepoint) || has_arrived(thread, *reading);
  if (!reading || delay.has_ended) return false;

  const TaskReading& first = followed.first;
  const bool is_blocked = reading->state == 'D' || reading->state == 'S';
  delay.times = {.seconds = time - delay.at_seconds,
                 .user_seconds = reading->user_seconds - first.user_seconds,
                 .kernel_seconds = reading->kernel_seconds - first.kernel_seconds,
                 .queued_seconds = reading->queued_seconds - first.queued_seconds,
                 .blocked_seconds = delay.times.blocked_seconds + (is_blocked ? time - followed.last_seen : 0),
                 .major_faults = reading->major_faults - first.major_faults};
  if (delay.times.seconds >= overdue_seconds && delay.identity.name.empty()) identify(thread, followed);
  if (delay.times.seconds >= followed.next_inspection) inspect(thread, followed, reading->state);
  followed.last_seen = now();
  return true;
}

void DelayTracker::identify(Address thread, Followed& followed) const {
  ThreadIdentity& identity = followed.delay.identity;
  const std::string& kernel_name = followed.first.name;
  try {
    const Objects objects(vm_);
    identity = identity_of(threads_.object_of(thread, objects), objects);
    if (objects.may_be_stale() && !identity.name.starts_with(kernel_name)) identity.name = kernel_name;
  } catch (const CaptureError&) {
    identity = {kernel_name};
  }
  if (identity.name.empty()) identity.name = "#" + std::to_string(identity.id);
}

// The last place that was found stands for the whole delay, since it was found after the longest part of it.
void DelayTracker::inspect(Address thread, Followed& followed, char state) {
  Delay& delay = followed.delay;
  const double later = 4 * delay.times.seconds;
  try {
    const bool is_in_vm = threads_.running(thread) == Running::vm;
    if (delay.whereabouts.frames.empty()) delay.is_in_vm = is_in_vm;
    require_known_frames(vm_);
    auto found = is_in_vm ? whereabouts_in_vm(vm_, thread) : find_in_java(followed, state);
    if (!found) return;
    followed.next_inspection = later;
    // Once it has stopped, its stack may have changed while it was read.
    const bool is_still_late =
        requests_.pending_safepoint() == followed.safepoint && is_late(thread, followed.safepoint);
    if (!is_still_late || (found->frames.empty() && !delay.whereabouts.frames.empty())) return;
    delay.whereabouts = std::move(*found);
    delay.is_in_vm = is_in_vm;
  } catch (const CaptureError& error) {
    delay.obstacle = error.what();
    followed.next_inspection = later;
  }
}

std::optional<Whereabouts> DelayTracker::find_in_java(const Followed& followed, char state) {
  if (state != 'R') {
    const auto registers = state == 'D' || state == 'S' ? tasks_.faulting_registers(followed.task) : std::nullopt;
    return registers ? std::optional(whereabouts_in_java(vm_, {*registers})) : std::nullopt;
  }
  // A thread that only lacks a CPU is left alone.
  constexpr size_t most_stops = 200;
  const DelayTimes& times = followed.delay.times;
  if (times.user_seconds + times.kernel_seconds < least_running_seconds || summary_.stops >= most_stops)
    return std::nullopt;
  const ThreadSnapshot snapshot = snapshot_thread(target_, memory_, followed.task);
  ++summary_.stops;
  summary_.longest_stop_seconds = std::max(summary_.longest_stop_seconds, snapshot.stopped_seconds);
  return whereabouts_in_java(vm_, snapshot);
}

void DelayTracker::keep(Delay delay) {
  if (delay.times.seconds < overdue_seconds) return;
  delays_.push_back(std::move(delay));
  constexpr size_t most_delays = 200;
  const auto weight = [](const Delay& one) {
    return std::pair(one.times.user_seconds + one.times.kernel_seconds + one.times.blocked_seconds, one.times.seconds);
  };
  if (delays_.size() > most_delays) delays_.erase(std::ranges::min_element(delays_, {}, weight));
}

bool DelayTracker::is_stalled() const {
  return std::ranges::any_of(followed_,
                             [](const auto& entry) { return entry.second.delay.times.seconds >= overdue_seconds; });
}

std::string DelayTracker::evidence() const {
  std::vector<Delay> delays = delays_;
  for (const auto& [thread, followed] : followed_) {
    if (followed.delay.times.seconds >= overdue_seconds) delays.push_back(followed.delay);
  }
  std::ranges::stable_sort(delays, {}, &Delay::at_seconds);
  WatchSummary summary = summary_;
  summary.seconds = now();
  summary.cpu_seconds = own_cpu_seconds();
  return watch_text(summary, delays);
}

}  // namespace culprit::hotspot
