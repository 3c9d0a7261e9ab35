#include "analysis/jfr/allocation_sites.h"

#include <bitset>

#include "base/scan.h"

namespace culprit {
namespace {

bool is_large_table(const OldObject& object) {
  constexpr uint32_t many_slots = 16'384;
  return object.elements >= many_slots && object.class_name.view().starts_with("java.");
}

Symbol own_holder_of(const OldObject& object) {
  const auto own = std::find_if(object.holders.rbegin(), object.holders.rend(),
                                [](Symbol field) { return library_of(before_last(field.view(), '.')) == nullptr; });
  return own == object.holders.rend() ? Symbol() : *own;
}

}  // namespace

std::vector<SurvivorSite> survivor_sites_in(const RecordingFacts& recording, Activities& activities, TimeRange range) {
  auto objects = recording.rows(&RecordingPart::old_objects);
  if (objects.empty()) return {};
  // Each dump of a recording lists them anew.
  const double listed = objects.back()->time;
  std::erase_if(objects, [&](const OldObject* object) {
    return object->time < listed - 0.001 || object->allocated < range.from || object->allocated > range.to;
  });
  if (objects.empty()) return {};
  std::ranges::stable_sort(objects, {}, &OldObject::allocated);
  const double start = std::isfinite(range.from) ? range.from : objects.front()->allocated;
  const double span = std::max((std::isfinite(range.to) ? range.to : objects.back()->allocated) - start, 1.0);

  constexpr size_t periods = 20;
  struct Gathered {
    SurvivorSite site;
    std::bitset<periods + 1> seen;
    Groups<Symbol, size_t> holders;
  };
  Groups<std::pair<Symbol, const Frame*>, Gathered> groups;
  for (const OldObject* object : objects) {
    const Frame* frame = frame_at(*object->stack, site_in(*object->stack, activities));
    Gathered& group = groups[{object->class_name, frame}];
    group.seen.set(static_cast<size_t>((object->allocated - start) / span * (periods - 0.5)));
    group.site = {object,
                  frame,
                  group.site.objects + 1,
                  group.site.objects > 0 ? group.site.oldest_allocated : object->allocated,
                  group.seen.count(),
                  is_large_table(*object)};
    if (const Symbol holder = own_holder_of(*object); !holder.empty()) ++group.holders[holder];
  }
  std::vector<SurvivorSite> sites;
  for (const auto& entry : groups) {
    SurvivorSite& site = sites.emplace_back(entry.second.site);
    if (const auto* holder = heaviest_in(entry.second.holders); holder != nullptr && 2 * holder->second > site.objects)
      site.holder = holder->first;
  }
  std::ranges::stable_sort(sites, std::greater(),
                           [](const SurvivorSite& site) { return std::pair(site.periods, site.objects); });
  return sites;
}

std::optional<MakingSite> making_site_of(std::string_view class_name, const Process& process, Activities& activities) {
  if (class_name.empty()) return std::nullopt;
  const RecordingFacts recording(process, {.tallies = true});
  Groups<const Frame*, uint64_t> sites;
  uint64_t samples = 0;
  for (const RecordingPart* part : recording.parts) {
    for (const StackTally& tally : part->stack_tallies) {
      if (tally.kind != EventKind::allocation) continue;
      // A small object is rarely sampled itself, but what its constructor allocates is.
      const Depth maker = past_constructors_of(class_name, *tally.stack);
      const auto depth =
          maker > 0 || tally.subject.view() == class_name ? site_in(*tally.stack, activities, maker) : std::nullopt;
      if (!depth) continue;
      sites[tally.stack->frames[*depth]] += tally.totals.count;
      samples += tally.totals.count;
    }
  }
  const auto* most = heaviest_in(sites);
  constexpr uint64_t fewest_samples = 3;
  if (most == nullptr || most->second < fewest_samples || 4 * most->second < 3 * samples) return std::nullopt;
  return MakingSite{most->first, most->second, samples};
}

}  // namespace culprit
