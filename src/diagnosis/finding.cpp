#include "diagnosis/finding.h"

#include <algorithm>
#include <array>

#include "analysis/series.h"

namespace culprit {

std::string_view name_of(Severity severity) {
  return std::to_array<std::string_view>({"info", "warning", "critical"}).at(static_cast<size_t>(severity));
}

std::string_view name_of(Confidence confidence) {
  return std::to_array<std::string_view>({"low", "medium", "high"}).at(static_cast<size_t>(confidence));
}

std::string_view name_of(CulpritKind kind) {
  return std::to_array<std::string_view>({"frame", "thread", "class", "field", "lock", "flag"})
      .at(static_cast<size_t>(kind));
}

void Finding::blame(CulpritKind kind, std::string_view name) {
  constexpr size_t most_culprits = 8;
  const Culprit culprit{kind, std::string(name)};
  if (!name.empty() && culprits.size() < most_culprits && std::ranges::count(culprits, culprit) == 0) {
    culprits.push_back(culprit);
  }
}

void Finding::blame(const Frame* frame) {
  if (frame != nullptr) blame(CulpritKind::frame, frame->text());
}

void Finding::cite(Quote quote, std::string label) {
  if (std::ranges::count(citations, quote, &Citation::quote) == 0)
    citations.push_back({std::move(quote), std::move(label)});
}

void Finding::cite(const Sighting& thread, std::optional<Depth> depth, std::string label) {
  cite(thread.quote(depth), std::move(label));
  // A leak is as old as what has leaked, and a stall as the wait. A thread at rest may have been so for ever.
  const bool is_stalled = !is_gradual && !thread.activity->is_at_rest();
  for (const Sighting* seen = &thread; seen != nullptr; seen = seen->previous) {
    const Snapshot& dump = *seen->snapshot;
    double lasted = is_stalled ? seen->stall().seconds.value_or(0) : 0;
    if (is_gradual && seen->birth_seconds && dump.uptime_seconds) lasted = *dump.uptime_seconds - *seen->birth_seconds;
    if (dump.time) since = earlier_of(since, dump.time->plus(-lasted));
    if (dump.time ? !is_gradual || seen->birth_seconds : !is_gradual && seen == thread.still_since) break;
  }
}

std::optional<Timestamp> earlier_of(std::optional<Timestamp> one, std::optional<Timestamp> other) {
  return !other || (one && one->seconds <= other->seconds) ? one : other;
}

void Finding::account_for(std::span<const Sighting* const> threads) {
  for (const Sighting* thread : threads) explains.push_back(thread->key);
}

void Finding::depend_on(std::span<const Sighting* const> threads) {
  for (const Sighting* thread : threads) depends_on.push_back(thread->key);
}

}  // namespace culprit
