#include "heap/string_index.h"

#include <utf8.h>

#include <cstring>

#include "base/parallel.h"
#include "heap/bits.h"

namespace culprit {

StringIndex::StringIndex(const HeapDump& dump) {
  const HeapGraph& graph = dump.graph;
  Bits is_text(*graph.workspace, graph.root());
  size_t count = 0;
  size_t room = 0;
  for (const ObjectId string : dump.instances_of("java.lang.String")) {
    const ObjectId array = graph.follow(string, "value");
    if (array == no_object || is_text[array] || graph.layout_of(array).shape != Shape::primitive_array) continue;
    is_text.set(array);
    ++count;
    room += std::min<uint64_t>(graph.shallow_bytes(array), longest_contents);
    (graph.type_of(array).element == ValueKind::character ? has_chars_ : has_bytes_) = true;
  }
  bytes_ = {*graph.workspace, room};
  ends_ = {*graph.workspace, count};
  arrays_ = {*graph.workspace, count};
  size_t used = 0;
  count = 0;
  std::ignore = dump.contents->sample(UINT64_MAX, [&](ObjectId object, std::string_view contents) {
    if (object == no_object || !is_text[object] || contents.size() > room - used) return;
    is_text.clear(object);
    used += contents.copy(bytes_.data() + used, contents.size());
    ends_[count] = used;
    arrays_[count++] = object;
  });
  bytes_.shrink(used);
  ends_.shrink(count);
}

void StringIndex::find(std::string_view pattern, size_t most, std::vector<size_t>& found) const {
  const std::span<const uint64_t> ends = ends_.all();
  for (size_t start = 0; start < bytes_.size() && found.size() < most;) {
    const void* match = memmem(bytes_.data() + start, bytes_.size() - start, pattern.data(), pattern.size());
    if (match == nullptr) return;
    const auto at = static_cast<size_t>(static_cast<const char*>(match) - bytes_.data());
    const auto end = std::ranges::upper_bound(ends, at);
    if (at + pattern.size() <= *end) found.push_back(static_cast<size_t>(end - ends.begin()));
    start = *end;
  }
}

std::vector<ObjectId> StringIndex::arrays_holding(std::string_view text, size_t most) const {
  std::string latin1;
  std::string little_endian;
  std::string big_endian;
  const std::u16string units = utf8::utf8to16(utf8::replace_invalid(std::string(text)));
  for (const char16_t unit : units) {
    const auto low = static_cast<char>(unit);
    const auto high = static_cast<char>(unit >> 8U);
    if (high == 0) latin1 += low;
    little_endian += {low, high};
    big_endian += {high, low};
  }
  std::vector<std::string_view> patterns;
  if (has_bytes_ && latin1.size() == units.size()) patterns.emplace_back(latin1);
  if (has_bytes_) patterns.emplace_back(little_endian);
  if (has_chars_) patterns.emplace_back(big_endian);
  std::vector<std::vector<size_t>> found(patterns.size());
  parallel_for(patterns.size(), 0, [&](size_t index) { find(patterns[index], most, found[index]); });
  std::vector<size_t> positions;
  for (const std::vector<size_t>& some : found) positions.insert(positions.end(), some.begin(), some.end());
  std::ranges::sort(positions);
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
  std::vector<ObjectId> arrays;
  for (const size_t position : std::span(positions).first(std::min(positions.size(), most)))
    arrays.push_back(arrays_[position]);
  return arrays;
}

}  // namespace culprit
