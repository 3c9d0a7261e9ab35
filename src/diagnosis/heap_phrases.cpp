#include "diagnosis/heap_phrases.h"

#include <fmt/core.h>

#include "base/wording.h"

namespace culprit {

std::string holder_phrase(const Link& holder) {
  if (holder.kind == LinkKind::local) {
    const std::string method = holder.frame != nullptr ? code(holder.frame->short_name()) : "native code";
    return holder.repeats > 1 ? fmt::format("the locals of {} in {}", method, counted(holder.repeats, "thread"))
                              : fmt::format("a local of {} in thread {}", method, code(thread_label(*holder.thread)));
  }
  if (holder.kind == LinkKind::root)
    return holder.thread != nullptr ? "thread " + code(thread_label(*holder.thread)) : holder.name;
  return holder.is_field() ? code(holder.name)
                           : counted(holder.repeats, code(simple_class_name(holder.name)) + " object");
}

std::string describe_hoard(const Hoard& hoard, const HeapFacts& heap) {
  const std::string size = format_bytes(static_cast<double>(hoard.bytes));
  std::string text = hoard.is_unseen
                         ? fmt::format("the frames of {}, which the dump omits, hold up to {}",
                                       counted(hoard.holder.repeats, "virtual thread"), size)
                         : fmt::format("{}{} {} {}, {} of the live heap", holder_phrase(hoard.holder),
                                       hoard.origin ? fmt::format(", under {},", holder_phrase(*hoard.origin)) : "",
                                       agree(hoard.holder.repeats, "holds", "hold"), size,
                                       format_share(heap.dump->share_of(hoard.bytes)));
  if (!hoard.elements || heap.class_name(*hoard.elements) == hoard.holder.name) return text;
  return fmt::format(
      "{}, in {}{}", text,
      counted(hoard.elements->count, code(simple_class_name(heap.class_name(*hoard.elements))) + " object"),
      2 * hoard.elements->bytes < hoard.bytes ? " and others" : "");
}

Quote quote_path(const HeapDump& dump, const std::vector<Link>& path) {
  Quote quote = dump.quote(path_text(dump, path));
  quote.brief = brief_path_text(dump, path);
  return quote;
}

void blame_link(const Link& link, Finding& finding) {
  if (link.is_field()) finding.blame(CulpritKind::field, link.full_name());
  if (link.kind == LinkKind::local && link.is_own()) finding.blame(link.frame);
}

void blame_hoard(const Hoard& hoard, const HeapFacts& heap, Finding& finding) {
  const bool is_example = hoard.holder.repeats > 1 && !hoard.is_unseen;
  finding.cite(quote_path(*heap.dump, hoard.path), is_example ? "keeps one of them alive" : "keeps them alive");
  blame_link(hoard.holder, finding);
  if (hoard.origin) blame_link(*hoard.origin, finding);
  if (hoard.thread != nullptr) finding.blame(CulpritKind::thread, thread_label(*hoard.thread));
  if (hoard.elements && !is_jdk_class(heap.class_name(*hoard.elements)))
    finding.blame(CulpritKind::type, heap.class_name(*hoard.elements));
}

}  // namespace culprit
