#include <fmt/core.h>

#include "base/scan.h"
#include "base/wording.h"
#include "diagnosis/commands.h"
#include "diagnosis/gc_phrases.h"
#include "diagnosis/heap_phrases.h"
#include "diagnosis/rules/rules.h"

namespace culprit {
namespace {

constexpr double clear_rise = 1.3;
constexpr std::string_view loader_explanation =
    "A loader and all its classes stay for as long as anything refers to one of their objects.";

// The kind of loader that has multiplied, by `VM.classloader_stats` or else by the histograms.
std::optional<ClassGrowth> multiplying_loader(const MemoryFacts& memory) {
  const bool has_statistics = !memory.reports(EvidenceKind::classloader_stats).empty();
  std::vector<ClassGrowth> rows =
      memory.classes(has_statistics ? EvidenceKind::classloader_stats : EvidenceKind::histogram);
  // Reflection makes a loader for each hot method, and stops when they all have one.
  std::erase_if(rows, [&](const ClassGrowth& row) {
    return row.now->name.view().ends_with("DelegatingClassLoader") ||
           !(has_statistics || row.now->name.view().ends_with("Loader"));
  });
  const auto most = std::ranges::max_element(rows, {}, &ClassGrowth::more_instances);
  constexpr int64_t fewest_loaders = 20;
  return most != rows.end() && most->more_instances >= fewest_loaders ? std::optional(*most) : std::nullopt;
}

// Tables count dead loaders too, unless a full collection came just before.
bool survives_collections(const ClassGrowth& loader, const MemoryFacts& memory) {
  std::vector<LoggedEvent> full_gcs = memory.timeline.events;
  std::erase_if(full_gcs, [](const LoggedEvent& event) { return event->kind != GcKind::full || !event->metaspace; });
  const bool has_multiplied =
      loader.more_instances >= 100 && std::cmp_less(loader.more_instances, loader.now->instances);
  return has_multiplied && !full_gcs.empty() &&
         *full_gcs.back()->metaspace >= clear_rise * *full_gcs.front()->metaspace;
}

void name_pins(const HeapFacts& heap, Finding& finding) {
  constexpr size_t most_pins = 5;
  const std::vector<PinnedLoaders>& all = heap.pinned_loaders;
  for (const PinnedLoaders& pinned : std::span(all).first(std::min(most_pins, all.size()))) {
    finding.cite(quote_path(*heap.dump, pinned.path),
                 fmt::format("{}pins {}", pinned.is_thread_local ? code(pinned.pin.name) + ' ' : "",
                             counted(pinned.loaders.size(), "loader")));
    // One of several copies is the one in use.
    if (!pinned.were_stopped && pinned.loaders.size() == 1) continue;
    blame_link(pinned.pin, finding);
    if (pinned.pin.kind == LinkKind::root && pinned.pin.thread != nullptr)
      finding.blame(CulpritKind::thread, thread_label(*pinned.pin.thread));
  }
  finding.title += ", pinned by " + holder_phrase(all.front().pin);
  if (all.front().were_stopped && all.size() > 1) finding.title += " and " + counted(all.size() - 1, "other reference");
}

std::string pin_remedy(const PinnedLoaders& pinned) {
  const std::string pin = holder_phrase(pinned.pin);
  if (pinned.is_thread_local) return fmt::format("Call `remove()` on {} when a task ends.", pin);
  if (pinned.pin.thread != nullptr)
    return fmt::format("End thread {} when the loader is done with.", code(thread_label(*pinned.pin.thread)));
  return fmt::format("When a loader is done with, take its objects out of {}.", pin);
}

void report_pinned_loaders(const HeapFacts& heap, bool is_filling, Findings& findings) {
  const PinnedLoaders& pinned = heap.pinned_loaders.front();
  Finding& finding = findings.emplace_back();
  if (pinned.were_stopped || is_filling)
    finding.judgement = {Severity::warning, pinned.were_stopped ? Confidence::high : Confidence::medium};
  finding.brings = Condition::metaspace_filling;
  const std::string_view class_name = heap.dump->graph.type_of(pinned.loaders.front()).name.view();
  size_t loaders = 0;
  for (const PinnedLoaders& group : heap.pinned_loaders)
    loaders += pinned.were_stopped || &group == &pinned ? group.loaders.size() : 0;
  finding.title = fmt::format("{} cannot be unloaded",
                              counted(loaders, fmt::format("{} {} loader", pinned.were_stopped ? "stopped" : "alike",
                                                           code(simple_class_name(class_name)))));
  finding.explanation = loader_explanation;
  finding.remedy = pin_remedy(pinned) + " A loader may have more pins than one, so look again after that.";
  finding.blame(CulpritKind::type, class_name);
  name_pins(heap, finding);
}

}  // namespace

void check_classloader_leak(const Facts& facts, Findings& findings) {
  const MemoryFacts& memory = facts.memory();
  const std::optional<LiveSet>& live = memory.metaspace;
  const bool has_grown = live && live->growth && live->bytes >= clear_rise * live->growth->from_bytes;
  const bool is_full = memory.error(ErrorKind::metaspace) != nullptr;
  const auto loader = multiplying_loader(memory);
  // Classes are loaded throughout the first minutes of any large application.
  const bool is_past_start_up = has_grown && live->growth->seconds >= seconds_per_hour;
  const int signs = static_cast<int>(has_grown) + static_cast<int>(is_full) + static_cast<int>(loader.has_value()) +
                    static_cast<int>(is_past_start_up) +
                    static_cast<int>(loader && survives_collections(*loader, memory));
  const HeapFacts* heap = memory.last_heap_dump();
  const bool has_pins = heap != nullptr && !heap->pinned_loaders.empty();
  if (signs < 2 || (is_full && !loader && !is_past_start_up))
    return has_pins ? report_pinned_loaders(*heap, is_full || has_grown, findings) : void();

  Finding& finding = findings.emplace_back();
  finding.judgement = {is_full ? Severity::critical : Severity::warning,
                       has_grown && loader ? Confidence::high : Confidence::medium};
  finding.is_gradual = true;
  finding.brings = Condition::metaspace_filling;
  finding.title = loader ? fmt::format("the classes of {} {} loaders pile up", format_count(loader->now->instances),
                                       code(simple_class_name(loader->now->name.view())))
                         : "loaded classes pile up";
  finding.explanation = loader_explanation;
  finding.remedy = loader_leak_remedy;
  if (loader) {
    finding.blame(CulpritKind::type, loader->now->name.view());
    finding.cite(loader->quote(), counted(loader->now->instances, "loader"));
  }
  if (has_grown) {
    finding.title += fmt::format(": the space that they take has grown from {} to {}",
                                 format_bytes(live->growth->from_bytes), format_bytes(live->bytes));
    finding.cite(quote_of(live->latest), fmt::format("left {} of classes", format_bytes(live->bytes)));
    constexpr double unlimited = 1e15;
    const auto limit = memory.timeline.flag("MaxMetaspaceSize");
    if (const auto left = live->seconds_until(limit); left && limit < unlimited)
      finding.effects.push_back("that space will be full in about " + format_duration(*left));
  }
  if (has_pins) return name_pins(*heap, finding);
  finding.gaps.push_back(loader ? heap_dump_gap(facts) : loader_stats_gap(facts));
}

}  // namespace culprit
