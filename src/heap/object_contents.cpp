#include "heap/object_contents.h"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>

#include "base/cursor.h"

namespace culprit {
namespace {

bool is_string(const HeapGraph& graph, ObjectId object) {
  return graph.type_of(object).name.view() == "java.lang.String";
}

}  // namespace

ObjectContents::ObjectContents(const HeapGraph& graph, const ContentSource& source, std::vector<ObjectId> objects)
    : graph_(graph) {
  for (size_t index = objects.size(); index-- > 0;) {
    if (is_string(graph, objects[index])) objects.push_back(graph.follow(objects[index], "value"));
  }
  std::erase(objects, no_object);
  std::ranges::sort(objects);
  source.visit(objects, [&](ObjectId object, std::string_view bytes) {
    if (std::ranges::binary_search(objects, object)) bytes_[object] = bytes;
  });
}

std::optional<uint64_t> ObjectContents::bits(ObjectId object, size_t offset, ValueKind kind) const {
  const std::string* bytes = find_in(bytes_, object);
  if (bytes == nullptr) return std::nullopt;
  Cursor cursor = Cursor(*bytes, ByteOrder::big).ahead(offset);
  const uint64_t value = cursor.integer(size_of(kind, graph_.id_bytes));
  return cursor.ok() ? std::optional(value) : std::nullopt;
}

std::optional<int64_t> ObjectContents::integer(ObjectId object, std::string_view field) const {
  const auto placed = graph_.find_field(graph_.object_types[object], field);
  const auto value = placed ? bits(object, placed->offset, placed->field->kind) : std::nullopt;
  return value ? std::optional(with_sign(*value, placed->field->kind)) : std::nullopt;
}

std::optional<std::string> ObjectContents::text(ObjectId object) const {
  const ObjectId array = is_string(graph_, object) ? graph_.follow(object, "value") : object;
  const std::string* bytes = find_in(bytes_, array);
  const bool has_chars = graph_.type_of(array).element == ValueKind::character;
  if (bytes == nullptr || (array == object && !has_chars)) return std::nullopt;
  // From JDK 9 a string is bytes: Latin-1, or UTF-16 in the order of the machine.
  const size_t unit_bytes = has_chars || integer(object, "coder") == 1 ? 2 : 1;
  Cursor cursor(*bytes, has_chars ? ByteOrder::big : ByteOrder::little);
  // Up to JDK 6, strings share their arrays.
  cursor.take(static_cast<size_t>(integer(object, "offset").value_or(0)) * unit_bytes);
  std::u16string units;
  for (int64_t left = integer(object, "count").value_or(INT64_MAX); left > 0 && cursor.remaining() >= unit_bytes;
       --left)
    units += static_cast<char16_t>(cursor.integer(unit_bytes));
  try {
    return utf8::utf16to8(units);
  } catch (const utf8::exception&) {
    return "(not valid UTF-16)";
  }
}

int64_t with_sign(uint64_t bits, ValueKind kind) {
  const unsigned unused = kind == ValueKind::character ? 0 : 64 - 8 * size_of(kind, 8);
  return static_cast<int64_t>(bits << unused) >> unused;
}

std::string format_value(uint64_t bits, ValueKind kind) {
  if (kind == ValueKind::boolean) return bits != 0 ? "true" : "false";
  if (kind == ValueKind::float32) return fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits)));
  return kind == ValueKind::float64 ? fmt::format("{}", std::bit_cast<double>(bits))
                                    : fmt::format("{}", with_sign(bits, kind));
}

}  // namespace culprit
