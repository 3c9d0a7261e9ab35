#include "formats/gc/heap_summary.h"

#include "base/scan.h"
#include "formats/gc/gc_text.h"

namespace culprit {

bool read_heap_summary(const Line& line, std::optional<HeapReading>& heap) {
  const std::string_view text = line.text;
  constexpr size_t longest_line = 200;
  if (text.size() > longest_line || !contains(text, " used")) return false;
  const auto starts_with_any = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](std::string_view name) { return text.starts_with(name); });
  };
  // Shenandoah alone puts its figures first: `64M max, 64M soft max, 64M committed, 10M used`.
  const bool is_shenandoah = contains(text, " committed, ") && text.ends_with(" used") && is_digit(text.front());
  const auto used = leading_size(after(text, is_shenandoah ? " committed, " : " used "));
  if (!used) return false;
  if (text.starts_with("Metaspace ") && heap) {
    heap->metaspace_bytes = used;
    return true;
  }
  if (is_shenandoah || starts_with_any({"garbage-first heap", "ZHeap", "PSYoungGen", "def new generation",
                                        "par new generation", "DefNew"})) {
    heap = {.line = line.number};
  } else if (!heap || !starts_with_any({"ParOldGen", "PSOldGen", "tenured generation",
                                        "concurrent mark-sweep generation", "Tenured"})) {
    return false;
  }
  std::string_view capacity =
      is_shenandoah ? text : after(text, contains(text, " total ") ? " total " : "max capacity ");
  take(capacity, "reserved ");
  heap->used_bytes += *used;
  heap->capacity_bytes += leading_size(capacity).value_or(0);
  return true;
}

bool read_flag_row(std::string_view text, VmFlags& flags) {
  if (!text.ends_with('}') || !contains(text, "= ")) return false;
  const auto words = split_words(text);
  if (words.size() < 4 || !words[2].ends_with('=') ||
      !is_one_of(words[0],
                 {"bool", "int", "uint", "intx", "uintx", "size_t", "uint64_t", "double", "ccstr", "ccstrlist"}))
    return false;
  if (words[0] == "bool") flags[std::string(words[1])] = words[3] == "true" ? 1 : 0;
  if (const auto value = words[0].starts_with("ccstr") ? std::nullopt : leading_decimal(words[3]))
    flags[std::string(words[1])] = *value;
  return true;
}

}  // namespace culprit
