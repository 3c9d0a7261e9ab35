#include <array>

#include "base/scan.h"
#include "base/wording.h"
#include "view/gc_tables.h"
#include "view/page/page_parts.h"

namespace culprit {
namespace {

std::vector<CollectionsPage::Bucket> distribution_of(const GcTimeline& timeline) {
  constexpr auto bounds = std::to_array<double>({1e-3, 2e-3, 5e-3, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30});
  std::vector<CollectionsPage::Bucket> buckets(bounds.size() + 1);
  for (const LoggedEvent& event : timeline.events) {
    if (!event->is_pause()) continue;
    auto& bucket = buckets[static_cast<size_t>(
        std::ranges::count_if(bounds, [&](double bound) { return bound <= event->pause_seconds; }))];
    ++bucket.count;
    bucket.seconds += event->pause_seconds;
  }
  for (size_t index = 0; index < bounds.size(); ++index)
    buckets[index].label = "< " + format_duration(bounds.at(index));
  buckets.back().label = "longer";
  while (!buckets.empty() && buckets.back().count == 0) buckets.pop_back();
  buckets.erase(buckets.begin(), std::ranges::find_if(buckets, [](const auto& bucket) { return bucket.count > 0; }));
  return buckets;
}

// The chart and the flame graph that show each kind of fault best.
struct Lead {
  std::string_view rules;
  std::string_view lane;
  std::string_view flame;
};
constexpr auto leads = std::to_array<Lead>({
    {"thread-leak goroutine-leak", "threads", "thread-starts"},
    {"thread-explosion idle-os-threads", "os-threads", ""},
    {"virtual-thread-pinning", "threads", "pinning"},
    {"class-init-deadlock lock-convoy pool-starvation resource-pool-exhausted stuck-io", "threads", "locks"},
    {"slow-safepoint", "safepoints", "cpu"},
    {"hot-loop cpu-starvation", "cpu", "cpu"},
    {"memory-leak finalizer-backlog gc-thrash", "heap", "allocation"},
    {"descriptor-leak", "files", ""},
    {"classloader-leak", "metaspace", ""},
    {"explicit-gc", "pauses", "cpu"},
});

template <class Part>
void put_first(std::vector<Part>& parts, std::string_view key) {
  const auto found = std::ranges::find(parts, key, &Part::key);
  if (found != parts.end()) std::rotate(parts.begin(), found, found + 1);
}

void lead_with(const Finding& cause, ProcessPage& page) {
  for (const Lead& lead : leads) {
    if (!contains(lead.rules, cause.rule)) continue;
    if (page.timeline) put_first(page.timeline->lanes, lead.lane);
    if (page.recording) put_first(page.recording->flames, lead.flame);
  }
}

}  // namespace

std::optional<CollectionsPage> collections_page_of(const Facts& facts) {
  constexpr size_t most_rows = 25;
  CollectionsPage page{
      distribution_of(facts.memory().timeline),
      gc_tables(facts, {.choice = {{"summary", "causes", "pauses", "safepoints", "classes"}, most_rows}})};
  const auto has_figures = [](const Table& table) {
    return std::ranges::any_of(table.rows,
                               [](const auto& row) { return std::ranges::count(row, Cell()) < std::ssize(row); });
  };
  return std::ranges::any_of(page.tables, has_figures) ? std::optional(std::move(page)) : std::nullopt;
}

ProcessPage page_of(const Facts& facts, const Findings& findings) {
  constexpr size_t most_sites = 25;
  ProcessPage page{timeline_of(facts),
                   threads_page_of(facts),
                   collections_page_of(facts),
                   heap_page_of(facts),
                   recording_page_of(facts, {.choice = {.most_rows = most_sites}, .accepts_estimates = true}),
                   excerpts_of(facts, findings)};
  if (!findings.empty() && findings.front().is_alarm()) lead_with(findings.front(), page);
  return page;
}

}  // namespace culprit
