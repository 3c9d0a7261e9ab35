#include "formats/jfr/metadata.h"

#include <array>
#include <span>

#include "base/scan.h"
#include "formats/jfr/strings.h"

namespace culprit {
namespace {

// An element of the tree, with the attributes that matter. They are listed in the order of the document.
struct MetadataElement {
  std::string_view tag;
  std::string_view name;
  std::string_view id;
  std::string_view type;
  std::string_view value;
  bool is_constant = false;
  bool is_array = false;
  int depth = 0;
};

bool take_elements(Cursor& in, const std::vector<std::string>& strings, int depth,
                   std::vector<MetadataElement>& elements) {
  const auto take_text = [&]() -> std::string_view {
    const uint64_t position = in.varint();
    if (position < strings.size()) return strings[position];
    in.fail();
    return {};
  };
  MetadataElement element{.tag = take_text(), .depth = depth};
  for (uint64_t count = in.varint(); count > 0 && in.ok(); --count) {
    const std::string_view key = take_text();
    const std::string_view value = take_text();
    if (key == "name") element.name = value;
    if (key == "id") element.id = value;
    if (key == "class") element.type = value;
    if (key == "value") element.value = value;
    element.is_constant |= key == "constantPool" && value == "true";
    element.is_array |= key == "dimension" && value != "0";
  }
  elements.push_back(element);
  constexpr int deepest = 16;
  for (uint64_t count = in.varint(); count > 0; --count) {
    if (depth == deepest || !take_elements(in, strings, depth + 1, elements)) return false;
  }
  return in.ok();
}

JfrForm form_of_type(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>(
      {"", "boolean", "byte", "char", "short", "int", "long", "float", "double", "java.lang.String"});
  const auto* found = std::ranges::find(names, name);
  return found == names.end() ? JfrForm::structure : static_cast<JfrForm>(found - names.begin());
}

void annotate_field(JfrField& field, std::string_view annotation, std::string_view value) {
  annotation = after_last(annotation, '.');
  field.is_unsigned |= annotation == "Unsigned";
  if (annotation == "Percentage") field.unit = JfrUnit::share;
  if (annotation == "DataAmount" && value != "BITS") field.unit = JfrUnit::bytes;
  if (annotation == "Timespan") field.unit = value == "TICKS" ? JfrUnit::tick_span : JfrUnit::span;
  if (annotation == "Timestamp") field.unit = value == "TICKS" ? JfrUnit::tick_time : JfrUnit::epoch_time;
  if (annotation != "Timespan" && annotation != "Timestamp") return;
  if (value.empty()) value = annotation == "Timespan" ? "NANO" : "MILLI";
  field.seconds_per_unit = value.starts_with("NANO")    ? 1e-9
                           : value.starts_with("MICRO") ? 1e-6
                           : value.starts_with("MILLI") ? 1e-3
                                                        : 1;
}

bool is_class_element(const MetadataElement& element) { return element.depth == 2 && element.tag == "class"; }

// Returns false if a field has a type that is not declared.
bool add_type_fields(std::span<const MetadataElement> elements, const JfrMetadata& metadata,
                     std::vector<JfrType>& types) {
  // The JVM's largest event has some dozens. A bound keeps the search for a field by its name short.
  constexpr size_t most_fields = 1024;
  auto next_type = types.begin();
  JfrType* type = nullptr;
  JfrField* field = nullptr;
  for (const MetadataElement& element : elements) {
    if (element.depth <= 2) type = is_class_element(element) ? &*next_type++ : nullptr;
    if (element.depth <= 3) field = nullptr;
    const JfrType* named = metadata.find(whole_integer(element.type).value_or(UINT64_MAX));
    if (field != nullptr && named != nullptr) annotate_field(*field, named->name, element.value);
    if (type == nullptr || element.depth != 3 || element.tag != "field") continue;
    if (named == nullptr || type->fields.size() == most_fields) return false;
    field =
        &type->fields.emplace_back(JfrField{std::string(element.name), named, element.is_constant, element.is_array});
    field->is_varint = field->is_constant || (named->form >= JfrForm::uint16 && named->form <= JfrForm::int64);
    type->is_all_varints = (type->is_all_varints || type->fields.size() == 1) && field->is_varint && !field->is_array;
  }
  return true;
}

}  // namespace

std::string_view JfrType::event_name() const {
  std::string_view rest = name;
  take(rest, "com.oracle.");
  return take(rest, "jdk.") ? rest : contains(name, ".") ? std::string_view(name) : "";
}

std::optional<JfrMetadata> JfrMetadata::parse(Cursor in) {
  in.skip_varints(3);  // its time, duration and serial number
  constexpr size_t longest_string = 200;
  std::vector<std::string> strings;
  for (uint64_t count = in.varint(); count > 0 && in.ok(); --count)
    strings.push_back(take_jfr_string(in).decoded(longest_string));
  std::vector<MetadataElement> elements;
  if (!take_elements(in, strings, 0, elements)) return std::nullopt;

  JfrMetadata metadata;
  for (const MetadataElement& element : elements) {
    if (!is_class_element(element)) continue;
    const auto id = whole_integer(element.id);
    if (!id) return std::nullopt;
    metadata.types_.push_back({*id, metadata.types_.size(), std::string(element.name), form_of_type(element.name)});
  }
  for (const JfrType& type : metadata.types_)
    (type.id < metadata.by_small_id_.size() ? metadata.by_small_id_[type.id] : metadata.by_large_id_[type.id]) = &type;
  if (!add_type_fields(elements, metadata, metadata.types_)) return std::nullopt;
  return metadata;
}

}  // namespace culprit
