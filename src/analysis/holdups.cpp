#include "analysis/holdups.h"

#include <algorithm>

#include "analysis/gc_timeline.h"
#include "base/scan.h"

namespace culprit {
namespace {

double own_seconds_of(const WatchedDelay& delay) {
  return delay.times.user_seconds + delay.times.kernel_seconds + delay.times.blocked_seconds;
}

// A thread that polls stops within a millisecond of running, however long it then waits for its turn.
bool is_own_doing(const WatchedDelay& delay) {
  constexpr double least_seconds = 0.05;
  // Handshakes are not numbered, so on a starved host many short ones can pass for a long one.
  const bool is_one_request = delay.request == StopRequest::safepoint || delay.basis != LoopBasis::none ||
                              own_seconds_of(delay) >= delay.times.seconds / 2;
  return own_seconds_of(delay) >= least_seconds && is_one_request;
}

// Threads that are late together count once.
double share_of_watch(const std::vector<const WatchedDelay*>& delays, double watched_seconds,
                      bool (*counts)(const WatchedDelay&)) {
  double seconds = 0;
  double covered_to = 0;
  for (const WatchedDelay* delay : delays) {
    const double end = delay->at_seconds + delay->times.seconds;
    if (!counts(*delay) || end <= covered_to) continue;
    seconds += end - std::max(covered_to, delay->at_seconds);
    covered_to = end;
  }
  return watched_seconds > 0 ? std::min(1.0, seconds / watched_seconds) : 0;
}

std::optional<Holdup> weigh_holdup(const std::vector<const WatchedDelay*>& delays, double watched_seconds) {
  Holdup holdup{delays, std::ranges::max(delays, {}, [](const WatchedDelay* delay) { return delay->times.seconds; })};
  double seconds = 0;
  double user_seconds = 0;
  double own_slow_seconds = 0;
  for (const WatchedDelay* delay : delays) {
    seconds += delay->times.seconds;
    user_seconds += delay->times.user_seconds;
    holdup.own_seconds += own_seconds_of(*delay);
    if (delay->times.seconds >= slow_reaching_seconds) own_slow_seconds += own_seconds_of(*delay);
  }
  holdup.is_in_kernel = user_seconds < holdup.own_seconds / 2;
  holdup.stalled_share = share_of_watch(delays, watched_seconds, is_own_safepoint);
  const bool adds_up = delays.size() >= 5 && holdup.own_seconds >= seconds / 2 &&
                       share_of_watch(delays, watched_seconds, is_own_doing) >= costly_reaching_share;
  holdup.is_alarming = adds_up || own_slow_seconds >= slow_reaching_seconds / 2;
  return holdup.is_alarming || own_slow_seconds >= slow_reaching_seconds / 5 ? std::optional(holdup) : std::nullopt;
}

}  // namespace

std::vector<Holdup> holdups_of(const Process& process) {
  std::vector<Holdup> holdups;
  for (const VmReport* report : process.vm_reports) {
    // A pool's threads take turns at the same loop.
    Groups<Symbol, std::vector<const WatchedDelay*>> by_place;
    for (const WatchedDelay& delay : report->watched.delays) {
      if (is_own_doing(delay))
        by_place[delay.frames.empty() ? delay.thread : delay.frames.front().frame->function].push_back(&delay);
    }
    for (const auto& [place, delays] : by_place) {
      if (auto holdup = weigh_holdup(delays, report->watched.seconds)) holdups.push_back(std::move(*holdup));
    }
  }
  std::ranges::stable_sort(holdups, std::greater(),
                           [](const Holdup& holdup) { return std::pair(holdup.is_alarming, holdup.own_seconds); });
  return holdups;
}

const WatchedDelay* longest_starved_delay(const Process& process) {
  const WatchedDelay* longest = nullptr;
  for (const VmReport* report : process.vm_reports) {
    for (const WatchedDelay& delay : report->watched.delays) {
      const bool is_starved =
          delay.request == StopRequest::safepoint && own_seconds_of(delay) < delay.times.seconds / 5;
      if (is_starved && (longest == nullptr || delay.times.seconds > longest->times.seconds)) longest = &delay;
    }
  }
  return longest;
}

bool is_late_thread(const Process& process, Symbol name) {
  return std::ranges::any_of(holdups_of(process), [&](const Holdup& holdup) {
    return holdup.is_alarming && std::ranges::count(holdup.delays, name, &WatchedDelay::thread) > 0;
  });
}

bool is_examining_operation(std::string_view operation) {
  return operation.starts_with("Print") ||
         contains_any(operation, {"FindDeadlocks", "Jfr", "JFR", "ClassLoaderStats", "RedefineClasses", "HeapDump"});
}

bool is_own_safepoint(const WatchedDelay& delay) {
  return delay.request == StopRequest::safepoint && !delay.operation.empty() &&
         !is_examining_operation(delay.operation.view());
}

}  // namespace culprit
