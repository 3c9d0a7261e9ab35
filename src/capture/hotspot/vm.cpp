#include "capture/hotspot/vm.h"

#include <elf.h>
#include <fmt/core.h>

#include <array>
#include <bit>

#include "base/failure.h"
#include "base/scan.h"
#include "base/wording.h"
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

template <class Record>
Record record_at(const ReadMemory& memory, Address address) {
  Record record{};
  expect(memory(address, {reinterpret_cast<char*>(&record), sizeof record}), "the start of libjvm");
  return record;
}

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

Symbols symbols_in_memory(const ReadMemory& memory, Address start) {
  const auto header = record_at<Elf64_Ehdr>(memory, start);
  if (header.e_ident[EI_CLASS] != ELFCLASS64) throw CaptureError("the memory of a 32-bit JVM is not read");
  std::map<int64_t, uint64_t> dynamic;
  for (size_t index = 0; index < std::min<size_t>(header.e_phnum, 100); ++index) {
    const auto segment = record_at<Elf64_Phdr>(memory, start + header.e_phoff + index * sizeof(Elf64_Phdr));
    const uint64_t size = segment.p_type == PT_DYNAMIC ? std::min<uint64_t>(segment.p_memsz, 4096) : 0;
    for (uint64_t at = 0; at < size; at += sizeof(Elf64_Dyn)) {
      const auto entry = record_at<Elf64_Dyn>(memory, start + segment.p_vaddr + at);
      dynamic.emplace(entry.d_tag, entry.d_un.d_val);
    }
  }
  // glibc's loader moves these addresses to where the library lies, and musl's does not.
  const auto place = [&](int64_t tag) { return dynamic[tag] < start ? start + dynamic[tag] : dynamic[tag]; };
  constexpr uint64_t most_name_bytes = 16U << 20U;
  std::string names(std::min(dynamic[DT_STRSZ], most_name_bytes), '\0');
  expect(memory(place(DT_STRTAB), names), "the start of libjvm");
  // Nothing states the number of symbols.
  Symbols symbols;
  for (uint64_t index = 0; index < names.size(); ++index) {
    Elf64_Sym entry{};
    if (!memory(place(DT_SYMTAB) + index * sizeof entry, {reinterpret_cast<char*>(&entry), sizeof entry}) ||
        entry.st_name >= names.size())
      break;
    const std::string_view name = std::string_view(names).substr(entry.st_name, 100);
    if (name.starts_with("gHotSpotVM")) symbols.emplace(name.substr(0, name.find('\0')), start + entry.st_value);
  }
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
  const std::string& type = flag_type_ = before(either({"JVMFlag::flags", "Flag::flags"}), "::");
  const uint64_t count = get_static(type + "::numFlags");
  expect(count < most_table_rows, "the table of flags");
  const uint64_t size = size_of(type);
  const uint64_t name_offset = offset(type + "::_name");
  const uint64_t value_offset = offset(type + "::_addr");
  Address row = get_static(type + "::flags");
  for (uint64_t index = 0; index < count; ++index, row += size) {
    if (const Address name = word(row + name_offset)) flags_[text(name)] = {row, word(row + value_offset)};
  }
}

std::optional<Address> Vm::symbol(std::string_view name) const {
  const auto found = symbols_.find(name);
  return found == symbols_.end() ? std::nullopt : std::optional(found->second);
}

const Vm::Field* Vm::find_field(std::string_view name) const {
  const auto [found, is_new] = found_fields_.try_emplace(absl::string_view(name.data(), name.size()), nullptr);
  return is_new ? found->second = search_field(name) : found->second;
}

const Vm::Field* Vm::search_field(std::string_view name) const {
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
  if (contains(after_last(type, '>'), "*")) return word_size;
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
  if (found.size == 0) found.size = size_of(found.type);
  return integer(object + found.offset, found.size);
}

std::optional<bool> Vm::flag(std::string_view name) const {
  const Flag* found = find_in(flags_, name);
  return found == nullptr ? std::nullopt : std::optional(integer(found->value, 1) != 0);
}

std::string Vm::changed_flags() const {
  // A flag's type is a name up to JDK 15, and then a position in this list.
  constexpr auto types =
      std::to_array<std::string_view>({"bool", "int", "uint", "intx", "uintx", "uint64_t", "size_t"});
  constexpr uint64_t origin_bits = 0xF;
  std::vector<std::string> changed;
  for (const auto& [name, place] : flags_) {
    if ((get(place.row, flag_type_ + "::_flags") & origin_bits) == 0) continue;
    const uint64_t code = get(place.row, flag_type_ + "::_type");
    constexpr uint64_t lowest_address = 4096;
    const std::string type =
        code >= lowest_address ? text(code) : std::string(code < types.size() ? types.at(code) : "");
    if (type == "bool") {
      changed.push_back(fmt::format("-XX:{}{}", integer(place.value, 1) != 0 ? '+' : '-', name));
    } else if (std::ranges::count(types, type) > 0) {
      changed.push_back(fmt::format("-XX:{}={}", name, integer(place.value, type.ends_with("int") ? 4 : word_size)));
    }
  }
  return joined(changed, " ");
}

uint64_t Vm::object_alignment() const {
  const Flag* found = find_in(flags_, "ObjectAlignmentInBytes");
  const uint64_t alignment = found != nullptr ? integer(found->value, 4) : 0;
  expect(alignment >= word_size && std::has_single_bit(alignment), "the alignment of objects");
  return alignment;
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

std::vector<uint64_t> Vm::words(Address address, uint64_t count) const {
  constexpr uint64_t most_words = 4U << 20U;
  expect(count <= most_words, "a length");
  std::vector<uint64_t> all(count);
  expect(memory_(address, {reinterpret_cast<char*>(all.data()), count * word_size}), "a pointer");
  return all;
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
