#include "analysis/dump_order.h"

#include <algorithm>
#include <cmath>

namespace culprit {
namespace {

// `jstack` prints local time and `Thread.dump_to_file` UTC. Zones differ by whole quarter hours, and dumps of both
// kinds are usually taken together.
double local_offset_seconds(const std::vector<const ThreadDump*>& dumps) {
  std::optional<double> last_local;
  std::optional<double> last_utc;
  for (const ThreadDump* dump : dumps) {
    if (!dump->time) continue;
    auto& last = dump->time->is_utc ? last_utc : last_local;
    last = std::max(last.value_or(0), dump->time->seconds);
  }
  constexpr double quarter_hour = 15 * seconds_per_minute;
  return last_local && last_utc ? std::round((*last_local - *last_utc) / quarter_hour) * quarter_hour : 0;
}

std::optional<double> newest_thread_id(const ThreadDump& dump) {
  std::optional<uint64_t> newest;
  for (const Thread& thread : dump.threads) newest = std::max(newest, thread.id);
  return newest && dump.is_whole ? std::optional(static_cast<double>(*newest)) : std::nullopt;
}

// Sorts by the key if every dump has one.
template <class Key>
bool order_by(std::vector<const ThreadDump*>& dumps, Key key) {
  HashMap<const ThreadDump*, double> keys;
  for (const ThreadDump* dump : dumps) {
    const std::optional<double> value = key(*dump);
    if (!value) return false;
    keys[dump] = *value;
  }
  std::ranges::stable_sort(dumps, {}, [&](const ThreadDump* dump) { return keys[dump]; });
  return true;
}

}  // namespace

void order_in_time(std::vector<const ThreadDump*>& dumps) {
  if (dumps.size() < 2) return;
  if (order_by(dumps, [](const ThreadDump& dump) { return dump.is_whole ? dump.uptime_seconds : std::nullopt; }))
    return;
  const double offset = local_offset_seconds(dumps);
  const auto clock = [&](const ThreadDump& dump) {
    return dump.time ? std::optional(dump.time->seconds - (dump.time->is_utc ? 0 : offset)) : std::nullopt;
  };
  if (order_by(dumps, clock)) return;
  // Within one file the order is already right, and the newest thread may have ended since.
  const auto is_in_first_file = [&](const ThreadDump* dump) { return dump->origin.path == dumps.front()->origin.path; };
  if (!std::ranges::all_of(dumps, is_in_first_file)) order_by(dumps, newest_thread_id);
}

}  // namespace culprit
