#include "diagnosis/heap_phrases.h"

#include <fmt/core.h>

#include "base/wording.h"

namespace culprit {

std::string holder_phrase(const Link& holder) {
  return holder.repeats > 1 ? counted(holder.repeats, code(simple_class_name(holder.name)) + " object")
                            : code(holder.name);
}

std::string describe_hoard(const Hoard& hoard, const HeapFacts& heap) {
  const Link* origin = hoard.origin();
  std::string text =
      fmt::format("{}{} {} {}, {} of the live heap", holder_phrase(hoard.holder),
                  origin != nullptr && origin->is_field() ? fmt::format(", under {},", code(origin->name)) : "",
                  agree(hoard.holder.repeats, "holds", "hold"), format_bytes(static_cast<double>(hoard.bytes)),
                  format_share(heap.dump->share_of(hoard.bytes)));
  if (hoard.elements && heap.class_name(*hoard.elements) != hoard.holder.name)
    text +=
        ", in " + counted(hoard.elements->count, code(simple_class_name(heap.class_name(*hoard.elements))) + " object");
  return text + (hoard.elements && 2 * hoard.elements->bytes < hoard.bytes ? " and others" : "");
}

void blame_hoard(const Hoard& hoard, const HeapFacts& heap, Finding& finding) {
  finding.cite(heap.dump->quote(path_text(*heap.dump, hoard.path)), "keeps them alive");
  for (const Link* link : {&hoard.holder, hoard.origin()}) {
    if (link != nullptr && link->is_field()) finding.blame(CulpritKind::field, link->full_name());
  }
  if (const auto thread = heap.dump->thread_index(hoard.path.front().object);
      thread && hoard.holder.repeats == 1 && !hoard.is_thread_local)
    finding.blame(CulpritKind::thread, heap.dump->threads.threads[*thread].name.view());
  if (hoard.elements && !is_jdk_class(heap.class_name(*hoard.elements)))
    finding.blame(CulpritKind::type, heap.class_name(*hoard.elements));
}

}  // namespace culprit
