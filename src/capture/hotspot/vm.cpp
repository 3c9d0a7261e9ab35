#include "capture/hotspot/vm.h"

#include <fmt/core.h>

#include "base/failure.h"
#include "base/scan.h"
#include "formats/java/java_version.h"

namespace culprit::hotspot {
namespace {

constexpr size_t most_table_rows = 20'000;

[[noreturn]] void fail_to_find(std::string_view name) {
  throw CaptureError(fmt::format("the layout of this JVM is unknown: it does not describe {}", name));
}

// One of the exported tables. Further symbols give the size of a row and the offset of each column.
class ExportedTable {
 public:
  ExportedTable(const Vm& vm, std::string_view name) : vm_(vm), name_(fmt::format("gHotSpotVM{}", name)) {}

  [[nodiscard]] uint64_t column(std::string_view name) const { return value_of(fmt::format("Entry{}Offset", name)); }

  // Up to the one whose `key` is null.
  [[nodiscard]] std::vector<Address> rows(uint64_t key) const {
    const uint64_t stride = value_of("EntryArrayStride");
    std::vector<Address> all;
    for (Address row = value_of("s"); vm_.word(row + key) != 0; row += stride) {
      all.push_back(row);
      expect(all.size() < most_table_rows, "a table of structures");
    }
    return all;
  }

 private:
  [[nodiscard]] uint64_t value_of(const std::string& suffix) const {
    const auto address = vm_.symbol(name_ + suffix);
    if (!address) fail_to_find(name_ + suffix);
    return vm_.word(*address);
  }

  const Vm& vm_;
  std::string name_;
};

}  // namespace

Symbols symbols_of(const ElfFile& libjvm, uint64_t load_bias) {
  Symbols symbols;
  libjvm.for_each_symbol([&](std::string_view name, uint64_t address) {
    const bool is_operation = name.starts_with("_ZTV") && contains(name, "VM_");
    const bool is_stub = name.starts_with("_ZN12StubRoutines") && name.ends_with('E');
    if (is_operation || is_stub || name.starts_with("gHotSpotVM") || name.starts_with("_ZN20SafepointSynchronize") ||
        name.starts_with("_ZN8VMThread"))
      symbols.emplace(name, address + load_bias);
    return true;
  });
  return symbols;
}

void expect(bool is_plausible, std::string_view what) {
  if (!is_plausible) throw CaptureError(fmt::format("{} in the JVM's memory makes no sense", what));
}

Vm::Vm(ReadMemory memory, Symbols symbols) : memory_(std::move(memory)), symbols_(std::move(symbols)) {
  read_tables();
  SymbolTable names;
  const Runtime runtime = java_runtime(text(get_static("Abstract_VM_Version::_s_vm_release")), names);
  expect(runtime.java_release.has_value(), "the version");
  version_ = runtime.version.str();
  release_ = runtime.java_release.value_or(0);
  read_flags();
}

void Vm::read_tables() {
  const auto name_at = [&](Address cell) {
    const Address name = word(cell);
    return name == 0 ? std::string() : text(name);
  };
  const ExportedTable fields(*this, "Struct");
  const uint64_t holder = fields.column("TypeName");
  const uint64_t field_name = fields.column("FieldName");
  const uint64_t field_type = fields.column("TypeString");
  const uint64_t is_static = fields.column("IsStatic");
  const uint64_t address = fields.column("Address");
  const uint64_t field_offset = fields.column("Offset");
  for (const Address row : fields.rows(holder)) {
    fields_[name_at(row + holder) + "::" + name_at(row + field_name)] = {
        word(row + (integer(row + is_static, 4) != 0 ? address : field_offset)), name_at(row + field_type)};
  }

  const ExportedTable types(*this, "Type");
  const uint64_t type_name = types.column("TypeName");
  const uint64_t size = types.column("Size");
  const uint64_t base = types.column("SuperclassName");
  for (const Address row : types.rows(type_name))
    types_[name_at(row + type_name)] = {word(row + size), name_at(row + base)};

  for (const bool is_long : {false, true}) {
    const ExportedTable constants(*this, is_long ? "LongConstant" : "IntConstant");
    const uint64_t name = constants.column("Name");
    const uint64_t value = constants.column("Value");
    for (const Address row : constants.rows(name)) {
      constants_[name_at(row + name)] =
          is_long ? static_cast<int64_t>(word(row + value)) : static_cast<int32_t>(integer(row + value, 4));
    }
  }
}

void Vm::read_flags() {
  const std::string type(before(either({"JVMFlag::flags", "Flag::flags"}), "::"));
  const uint64_t count = get_static(type + "::numFlags");
  expect(count < most_table_rows, "the table of flags");
  const uint64_t size = size_of(type);
  const uint64_t name_offset = offset(type + "::_name");
  const uint64_t value_offset = offset(type + "::_addr");
  Address row = get_static(type + "::flags");
  for (uint64_t index = 0; index < count; ++index, row += size) {
    if (const Address name = word(row + name_offset)) flags_[text(name)] = word(row + value_offset);
  }
}

std::optional<Address> Vm::symbol(std::string_view name) const {
  const auto found = symbols_.find(name);
  return found == symbols_.end() ? std::nullopt : std::optional(found->second);
}

const Vm::Field* Vm::find_field(std::string_view name) const {
  if (const Field* field = find_in(fields_, name)) return field;
  constexpr int most_bases = 8;
  const Type* type = find_in(types_, before(name, "::"));
  for (int depth = 0; type != nullptr && depth < most_bases; ++depth, type = find_in(types_, type->base)) {
    if (const Field* field = find_in(fields_, fmt::format("{}::{}", type->base, after(name, "::")))) return field;
  }
  return nullptr;
}

const Vm::Field& Vm::require_field(std::string_view name) const {
  const Field* field = find_field(name);
  if (field == nullptr) fail_to_find(name);
  return *field;
}

std::string_view Vm::either(std::initializer_list<std::string_view> fields) const {
  for (const std::string_view field : fields) {
    if (has(field)) return field;
  }
  fail_to_find(*fields.begin());
}

uint64_t Vm::size_of(std::string_view type) const {
  if (type.ends_with('*') || type.ends_with("*const")) return word_size;
  while (!types_.contains(type)) {
    if (!take(type, "const ") && !take(type, "volatile ")) fail_to_find(type);
  }
  return types_.find(type)->second.size;
}

int64_t Vm::constant(std::string_view name) const {
  const int64_t* value = find_in(constants_, name);
  if (value == nullptr) fail_to_find(name);
  return *value;
}

std::vector<std::string> Vm::fields_of(std::string_view type) const {
  const std::string prefix = fmt::format("{}::", type);
  std::vector<std::string> names;
  for (auto field = fields_.lower_bound(prefix); field != fields_.end() && field->first.starts_with(prefix); ++field)
    names.push_back(field->first.substr(prefix.size()));
  return names;
}

uint64_t Vm::get(Address object, std::string_view field) const {
  const Field& found = require_field(field);
  return integer(object + found.offset, size_of(found.type));
}

std::optional<bool> Vm::flag(std::string_view name) const {
  const Address* value = find_in(flags_, name);
  return value == nullptr ? std::nullopt : std::optional(integer(*value, 1) != 0);
}

uint64_t Vm::integer(Address address, size_t size) const {
  uint64_t value = 0;
  expect(size <= sizeof value && memory_(address, {reinterpret_cast<char*>(&value), size}), "a pointer");
  return value;
}

std::string Vm::bytes(Address address, uint64_t size) const {
  constexpr uint64_t most_bytes = 4U << 20U;
  expect(size <= most_bytes, "a length");
  std::string buffer(size, '\0');
  expect(memory_(address, buffer), "a pointer");
  return buffer;
}

std::string Vm::text(Address address) const {
  // In aligned steps, because the text can end just before memory that is not mapped.
  constexpr uint64_t step = 128;
  std::string all;
  while (all.size() < 2 * step && all.find('\0') == std::string::npos)
    all += bytes(address + all.size(), step - (address + all.size()) % step);
  return all.substr(0, all.find('\0'));
}

}  // namespace culprit::hotspot
