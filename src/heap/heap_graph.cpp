#include "heap/heap_graph.h"

#include <algorithm>

namespace culprit {
namespace {

// Stops when `visit` returns true.
template <class Visit>
void walk_fields(const HeapGraph& graph, TypeId type, Visit visit) {
  PlacedField placed;
  for (; type != unknown_type; type = graph.types[type].super) {
    placed.declarer = &graph.types[type];
    for (const Field& field : placed.declarer->fields) {
      placed.field = &field;
      if (visit(placed)) return;
      placed.offset += size_of(field.kind, graph.id_bytes);
      placed.slot += field.kind == ValueKind::reference ? 1 : 0;
    }
  }
}

}  // namespace

std::vector<PlacedField> HeapGraph::fields_of(TypeId type) const {
  std::vector<PlacedField> fields;
  walk_fields(*this, type, [&](const PlacedField& placed) {
    fields.push_back(placed);
    return false;
  });
  return fields;
}

std::optional<PlacedField> HeapGraph::find_field(TypeId type, std::string_view name, std::string_view declarer) const {
  std::optional<PlacedField> found;
  walk_fields(*this, type, [&](const PlacedField& placed) {
    if (placed.field->name.view() == name && (declarer.empty() || placed.declarer->name.view() == declarer))
      found = placed;
    return found.has_value();
  });
  return found;
}

ObjectId HeapGraph::follow(ObjectId object, std::string_view field, std::string_view declarer) const {
  const auto placed = find_field(object_types[object], field, declarer);
  const bool has_slot = placed && placed->field->kind == ValueKind::reference && placed->slot < layout_of(object).slots;
  return has_slot ? references(object)[placed->slot] : no_object;
}

ObjectId HeapGraph::static_value(std::string_view class_name, std::string_view field) const {
  for (const HeapType& type : types) {
    if (type.name.view() != class_name) continue;
    for (const Field& value : type.statics) {
      if (value.name.view() == field && value.kind == ValueKind::reference) return static_cast<ObjectId>(value.value);
    }
  }
  return no_object;
}

bool HeapGraph::extends(TypeId type, std::string_view class_name) const {
  while (type != unknown_type && types[type].name.view() != class_name) type = types[type].super;
  return type != unknown_type;
}

const HeapType* HeapGraph::class_shown_by(ObjectId object) const {
  const TypeId* type = object_types[object] == class_type ? find_in(type_of_class_object, object) : nullptr;
  return type != nullptr ? &types[*type] : nullptr;
}

ObjectId HeapGraph::loader_of(ObjectId object) const {
  const HeapType* shown = class_shown_by(object);
  return (shown != nullptr ? *shown : type_of(object)).loader;
}

}  // namespace culprit
