#include "diagnosis/rules/leak_origins.h"

#include <fmt/core.h>

#include "analysis/jfr/allocation_sites.h"
#include "base/scan.h"
#include "base/wording.h"
#include "diagnosis/jfr_phrases.h"
#include "diagnosis/phrases.h"

namespace culprit {
namespace {

// Objects from before the growth are not part of it, and later ones than the last old collection may be garbage.
std::vector<SurvivorSite> leaking_survivors(const RecordingFacts& recording, const Hoard* hoard, const Facts& facts) {
  const MemoryFacts& memory = facts.memory();
  TimeRange range{recording.from, recording.to};
  if (memory.heap && memory.heap->growth && recording.start_time && memory.timeline.clock != LogClock::none) {
    const double origin = memory.timeline.clock == LogClock::uptime ? *recording.start_time : 0;
    // A recording that was made after the log shows the same leak going on.
    if (origin + memory.heap->latest->start_seconds > recording.from)
      range = {std::max(range.from, origin + memory.heap->growth->since->start_seconds),
               std::min(range.to, origin + memory.heap->latest->start_seconds)};
  }
  std::vector<SurvivorSite> sites = survivor_sites_in(recording, facts.activities(), range);
  // What a bounded cache or a queue holds is all recent.
  const double middle = (range.from + range.to) / 2;
  std::erase_if(sites, [&](const SurvivorSite& site) {
    const Symbol type = site.newest->class_name;
    return (site.oldest_allocated > middle && !site.is_large_table) ||
           (hoard != nullptr && !hoard->classes.contains(type) && !is_jdk_class(type.view()));
  });
  constexpr size_t fewest_periods = 3;
  const size_t needed = std::max(fewest_periods, sites.empty() ? 0 : (sites.front().periods + 1) / 2);
  std::erase_if(sites, [&](const SurvivorSite& site) {
    // The sampler can lose nearly all small objects, but not the table of a collection that has had to grow. One that
    // last grew early on has been full since.
    const bool has_grown = site.is_large_table && site.newest->allocated >= range.from + (range.to - range.from) / 3;
    return site.periods < needed && !has_grown;
  });
  constexpr size_t most_sites = 3;
  sites.resize(std::min(sites.size(), most_sites));
  return sites;
}

void cite_survivors(const SurvivorSite& site, const RecordingFacts& recording, const Facts& facts, Finding& finding) {
  const OldObject& object = *site.newest;
  const std::string label = site.is_large_table
                                ? fmt::format("grew a collection to {} slots", format_count(object.elements))
                                : fmt::format("{} sampled {} from {} are still alive", format_count(site.objects),
                                              simple_class_name(object.class_name.view()),
                                              format_duration(object.allocated - site.oldest_allocated));
  if (site.frame == nullptr)
    return finding.cite(recording.quote(object.allocated, object.class_name.view(), object.class_name.str()), label);
  finding.cite(recording.quote(object.allocated, *site.frame), label);
  finding.blame(site.frame);
  // A constructor says what the object is, and its caller why it is made.
  if (site.frame->method() != "<init>") return;
  const auto maker =
      site_in(*object.stack, facts.activities(), past_constructors_of(site.frame->class_name(), *object.stack));
  cite_event(finding, recording, object.allocated, *object.stack, maker, "called from here");
  finding.blame(frame_at(*object.stack, maker));
}

}  // namespace

void name_leak_origin(const Facts& facts, Symbol growing, const Hoard* hoard, Finding& finding) {
  const RecordingFacts recording(facts.process());
  if (recording.empty()) return;
  const std::vector<SurvivorSite> sites = leaking_survivors(recording, hoard, facts);
  const auto own = std::ranges::find_if(
      sites, [](const SurvivorSite& site) { return !is_jdk_class(site.newest->class_name.view()); });
  if (growing.empty() && own != sites.end()) {
    growing = own->newest->class_name;
    finding.blame(CulpritKind::type, growing.view());
    if (hoard == nullptr)
      finding.title += fmt::format(", as {} objects pile up", code(simple_class_name(growing.view())));
  }
  for (const SurvivorSite& site : sites) {
    if (site.frame != nullptr || site.newest->class_name == growing) cite_survivors(site, recording, facts, finding);
  }
  if (hoard == nullptr && !sites.empty() && !sites.front().holder.empty()) {
    const std::string_view holder = sites.front().holder.view();
    const std::string name = code(holder.substr(before_last(holder, '.').rfind('.') + 1));
    extend_title(finding, "; " + name + " holds them");
    finding.cite(recording.quote(sites.front().newest->time, holder, std::string(holder)),
                 "their path from a root leads through this field");
    finding.blame(CulpritKind::field, holder);
    finding.remedy = fmt::format("Remove what is done with from {}, or bound it.", name);
    finding.gaps.clear();
  }
  if (!sites.empty() && sites.front().frame != nullptr) {
    extend_title(finding,
                 (sites.front().is_large_table ? "; added in " : "; allocated in ") + method_of(sites.front().frame));
  } else if (!name_making_site(growing.view(), facts, finding) && hoard == nullptr) {
    constexpr double sampling_seconds = 10 * seconds_per_minute;
    finding.gaps.push_back(
        recording_gap(facts, "Which code allocates the objects that stay? Finding their paths pauses the process once.",
                      EventKind::old_object, sampling_seconds));
  }
}

}  // namespace culprit
