#include "capture/go/go_types.h"

namespace culprit {
namespace {

// `abi.Type`
struct GoType {
  uint64_t size;
  uint64_t pointer_bytes;
  uint32_t hash;
  std::array<uint8_t, 3> flags_and_alignments;
  uint8_t kind;
  std::array<uint64_t, 2> for_collector;
  uint32_t name;  // from the start of the module's types
  uint32_t pointer_type;
};

// `abi.StructType`
struct GoStructType {
  GoType type;
  uint64_t package;
  uint64_t fields;
  uint64_t field_count;
};

struct GoStructField {
  uint64_t name;
  uint64_t type;
  uint64_t offset;
};

// Flags, a length and the text. No name of interest needs a second byte for its length.
std::string go_name_at(uint64_t address, const ProcessMemory& memory) {
  std::string name(memory.value_at<uint8_t>(address + 1).value_or(0), '\0');
  return memory.read(address + 2, name) ? name : "";
}

}  // namespace

std::optional<GoStruct> GoStruct::at(uint64_t address, std::string_view name, const GoModule& module,
                                     const ProcessMemory& memory) {
  constexpr uint8_t kind_mask = 31;
  constexpr uint8_t struct_kind = 25;
  constexpr uint64_t most_fields = 512;
  constexpr uint64_t most_bytes = 1U << 16U;
  const auto type = module.has_type_at(address) ? memory.value_at<GoStructType>(address) : std::nullopt;
  if (!type || (type->type.kind & kind_mask) != struct_kind || type->field_count > most_fields ||
      type->type.size > most_bytes)
    return std::nullopt;
  // A type shares the name of its pointer type.
  const std::string stored = go_name_at(module.types() + type->type.name, memory);
  std::vector<GoStructField> fields(type->field_count);
  if ((stored != name && stored != std::string("*").append(name)) ||
      !memory.read_values(type->fields, std::span(fields)))
    return std::nullopt;
  GoStruct found;
  found.size_ = type->type.size;
  for (const GoStructField& field : fields) {
    const auto size = memory.value_at<uint64_t>(field.type);
    if (!size || field.offset > found.size_ || *size > found.size_ - field.offset) return std::nullopt;
    found.fields_.emplace(go_name_at(field.name, memory), Field{field.offset, *size, field.type});
  }
  return found;
}

uint64_t go_element_type(uint64_t pointer_type, const ProcessMemory& memory) {
  return memory.value_at<uint64_t>(pointer_type + sizeof(GoType)).value_or(0);
}

}  // namespace culprit
