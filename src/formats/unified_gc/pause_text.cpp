#include "formats/unified_gc/pause_text.h"

#include "base/scan.h"
#include "formats/gc/gc_text.h"

namespace culprit {
namespace {

PauseTitle title_by_first_words(std::string_view text) {
  if (text.starts_with("Young")) return {GcKind::young};
  if (text.starts_with("Full")) return {GcKind::full};
  if (text.starts_with("Remark")) return {GcKind::remark};
  if (text.starts_with("Mixed")) return {.kind = GcKind::mixed, .collector = Collector::g1};
  if (text.starts_with("Degenerated")) return {.kind = GcKind::degenerated, .collector = Collector::shenandoah};
  // G1 began its marking with a young collection under this name, up to JDK 10.
  if (text.starts_with("Initial Mark (")) return {.kind = GcKind::young, .collector = Collector::g1};
  if (text.starts_with("Init ") || text.starts_with("Final ")) return {.collector = Collector::shenandoah};
  return {.collector =
              text.starts_with("Mark ") || text.starts_with("Relocate ") ? Collector::zgc : Collector::unknown};
}

}  // namespace

PauseTitle read_pause_title(std::string_view text) {
  PauseTitle title = title_by_first_words(text);
  if (title.kind == GcKind::phase) return title;
  text.remove_prefix(before(text, " ").size());
  take(text, title.kind == GcKind::degenerated ? " GC" : " Mark");
  for (auto remark = take_remark(text); !remark.empty(); remark = take_remark(text)) {
    if (remark == "Mixed") title.kind = GcKind::mixed;
    if (remark.starts_with("G1 ")) title.collector = Collector::g1;
    if (remark.starts_with("Evacuation Failure")) {
      // JDK 22 also says so when it merely leaves a pinned region in place.
      title.has_evacuation_failure = !remark.ends_with(": Pinned");
    } else {
      title.cause = remark;
    }
  }
  return title;
}

}  // namespace culprit
