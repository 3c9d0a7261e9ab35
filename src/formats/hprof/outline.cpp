#include "formats/hprof/outline.h"

#include <fmt/core.h>

namespace culprit {
namespace {

// The JVM's own limit on a name. A stack is cut at as many frames.
constexpr uint64_t longest_top_record = 65'535 * 8;

void read_top_record(TopTag tag, std::string_view body, const FileWindow& window, Outline& outline) {
  const size_t id = window.id_bytes;
  const char* at = body.data();
  if (tag == TopTag::name && body.size() >= id && outline.names.size() < UINT32_MAX / 2) {
    outline.name_places[window.id(at)] = {outline.names.size(), body.size() - id};
    outline.names += body.substr(id);
  } else if (tag == TopTag::load_class && body.size() >= 8 + 2 * id) {
    outline.class_names[window.id(at + 4)] = outline.class_names_by_serial[big_u32(at)] = window.id(at + 8 + id);
  } else if (tag == TopTag::frame && body.size() >= 4 * id + 8) {
    outline.frames[window.id(at)] = {window.id(at + id), window.id(at + 3 * id), big_u32(at + 4 * id),
                                     static_cast<int32_t>(big_u32(at + 4 * id + 4))};
  } else if (tag == TopTag::trace && body.size() >= 12) {
    std::vector<uint64_t>& frames = outline.traces[big_u32(at)] = {};
    for (size_t offset = 12; offset + id <= body.size(); offset += id) frames.push_back(window.id(at + offset));
  }
}

// Returns whether it came to the end of a dump.
bool read_top_records(const RandomFile& file, uint64_t offset, Outline& outline) {
  FileWindow window(file, outline.id_bytes);
  constexpr size_t head_bytes = 9;
  while (offset + head_bytes <= file.size()) {
    const char* head = window.at(offset, head_bytes);
    const auto tag = static_cast<TopTag>(*head);
    const uint64_t start = offset + head_bytes;
    uint64_t end = start + big_u32(head + 5);
    if (tag == TopTag::heap_end) return true;
    if (tag < TopTag::name || (tag > TopTag{0x0E} && tag != TopTag::segment)) {
      outline.problem = fmt::format("has an unknown record at offset {}, and what follows is left out", offset);
      return false;
    }
    if (tag == TopTag::heap || tag == TopTag::segment) {
      // Older JVMs fill the length in afterwards, if they live to.
      const auto first = static_cast<HeapTag>(*window.at(start, 1));
      if (end == start && first >= HeapTag::class_dump && first <= HeapTag::primitive_array) end = UINT64_MAX;
      outline.segments.push_back({start, std::min(end, file.size())});
      if (tag == TopTag::heap || end > file.size()) return end <= file.size();
    } else if (end <= file.size()) {
      const size_t size = std::min(end - start, longest_top_record);
      read_top_record(tag, {window.at(start, size), size}, window, outline);
    }
    offset = end;
  }
  return false;
}

}  // namespace

Outline read_outline(const RandomFile& file) {
  Outline outline;
  // `JAVA PROFILE 1.0.2` and a zero, the size of an id, and the time.
  constexpr size_t version_bytes = 19;
  constexpr size_t header_bytes = version_bytes + 12;
  FileWindow window(file, 4);
  const char* header = window.at(0, header_bytes);
  outline.is_android = std::string_view(header, version_bytes - 1).ends_with("1.0.3");
  outline.id_bytes = big_u32(header + version_bytes);
  outline.milliseconds = big_u64(header + version_bytes + 4);
  if (file.size() >= header_bytes && outline.id_bytes != 4 && outline.id_bytes != 8) {
    outline.problem = fmt::format("gives its ids a size of {} bytes, at offset {}", outline.id_bytes, version_bytes);
  } else if (!read_top_records(file, header_bytes, outline) && outline.problem.empty()) {
    outline.problem = fmt::format("is cut short at offset {}{}", file.size(),
                                  outline.segments.empty() ? ", before the heap begins" : "");
  }
  return outline;
}

}  // namespace culprit
