#include "capture/hotspot/classes.h"

#include <fmt/core.h>

#include "base/failure.h"
#include "capture/hotspot/packed_numbers.h"

namespace culprit::hotspot {
namespace {

uint64_t length_of_array(const Vm& vm, Address array) { return vm.get(array, "Array<int>::_length"); }

JavaField field_in_pool(const Vm& vm, Address pool, uint64_t name, uint64_t signature, uint64_t offset,
                        uint64_t access) {
  return {symbol_text(vm, pool_entry(vm, pool, name)), symbol_text(vm, pool_entry(vm, pool, signature)), offset,
          (access & static_flag) != 0};
}

// Up to JDK 20: six 16-bit slots a field.
std::vector<JavaField> fields_in_slots(const Vm& vm, Address klass, Address pool) {
  const Address slots = vm.get(klass, "InstanceKlass::_fields") + vm.offset("Array<u2>::_data");
  std::vector<JavaField> fields;
  for (uint64_t index = 0, count = vm.get(klass, "InstanceKlass::_java_fields_count"); index < count; ++index) {
    const auto slot = [&](std::string_view name) {
      const uint64_t position =
          index * vm.constant("FieldInfo::field_slots") + vm.constant(fmt::format("FieldInfo::{}_offset", name));
      return vm.integer(slots + 2 * position, 2);
    };
    const uint64_t tagged_offset = slot("high_packed") << 16U | slot("low_packed");
    fields.push_back(field_in_pool(vm, pool, slot("name_index"), slot("signature_index"),
                                   tagged_offset >> static_cast<uint64_t>(vm.constant("FIELDINFO_TAG_SIZE")),
                                   slot("access_flags")));
  }
  return fields;
}

// Later: the counts of declared and of injected fields, then five to eight packed numbers a field.
std::vector<JavaField> fields_in_stream(const Vm& vm, Address klass, Address pool) {
  const Address stream = vm.get(klass, "InstanceKlass::_fieldinfo_stream");
  const std::string bytes = vm.bytes(stream + vm.offset("Array<u1>::_data"), length_of_array(vm, stream));
  PackedNumbers in(bytes, vm.release());
  std::vector<JavaField> fields;
  const uint32_t declared = in.next();
  in.next();
  while (fields.size() < declared) {
    const uint32_t name = in.next();
    const uint32_t signature = in.next();
    const uint32_t offset = in.next();
    const uint32_t access = in.next();
    const uint64_t flags = in.next();
    for (const std::string_view extra : {"initialized", "generic", "contended"}) {
      const auto bit = static_cast<uint64_t>(vm.constant(fmt::format("FieldInfo::FieldFlags::_ff_{}", extra))) % 32;
      if ((flags >> bit & 1U) != 0) in.next();
    }
    expect(in.ok(), "a list of fields");
    fields.push_back(field_in_pool(vm, pool, name, signature, offset, access));
  }
  return fields;
}

constexpr size_t most_classes = 4'000'000;

std::vector<Address> primitive_array_classes(const Vm& vm, Address object_class) {
  std::vector<Address> classes;
  for (const std::string& field : vm.fields_of("Universe")) {
    if (field.ends_with("ArrayKlassObj")) classes.push_back(vm.get_static("Universe::" + field));
  }
  if (!classes.empty()) return classes;
  Address klass = vm.get(vm.get(object_class, "Klass::_class_loader_data"), "ClassLoaderData::_klasses");
  for (size_t count = 0; klass != 0; klass = vm.get(klass, "Klass::_next_link")) {
    expect(++count < most_classes, "the list of classes");
    if (is_array_class(vm, klass) && class_name(vm, klass).size() == 2) classes.push_back(klass);
  }
  return classes;
}

}  // namespace

std::string symbol_text(const Vm& vm, Address symbol) {
  return vm.bytes(symbol + vm.offset("Symbol::_body"), vm.get(symbol, "Symbol::_length"));
}

uint64_t pool_entry(const Vm& vm, Address pool, uint64_t index) {
  expect(index > 0 && index < vm.get(pool, "ConstantPool::_length"), "an index into a constant pool");
  return vm.word(pool + vm.size_of("ConstantPool") + index * word_size);
}

std::optional<Address> resolved_class(const Vm& vm, Address pool, uint64_t index) {
  constexpr uint64_t class_tag = 7;  // as in a class file; an unresolved entry has another
  const uint64_t entry = pool_entry(vm, pool, index);
  if (vm.integer(vm.get(pool, "ConstantPool::_tags") + vm.offset("Array<u1>::_data") + index, 1) != class_tag)
    return std::nullopt;
  if (!vm.has("ConstantPool::_resolved_klasses")) return entry;
  return vm.word(vm.get(pool, "ConstantPool::_resolved_klasses") + vm.offset("Array<Klass*>::_data") +
                 static_cast<uint16_t>(entry) * word_size);
}

std::vector<Address> pointers_in(const Vm& vm, Address array) {
  return vm.words(array + vm.offset("Array<Klass*>::_data"), length_of_array(vm, array));
}

bool is_instance_class(const Vm& vm, Address address) {
  try {
    return vm.get(vm.get(address, "InstanceKlass::_constants"), "ConstantPool::_pool_holder") == address;
  } catch (const CaptureError&) {
    return false;
  }
}

std::string class_name(const Vm& vm, Address klass) { return symbol_text(vm, vm.get(klass, "Klass::_name")); }

std::string source_file_of(const Vm& vm, Address klass) {
  const Address pool = vm.get(klass, "InstanceKlass::_constants");
  const uint64_t index = vm.has("ConstantPool::_source_file_name_index")
                             ? vm.get(pool, "ConstantPool::_source_file_name_index")
                             : vm.get(klass, "InstanceKlass::_source_file_name_index");
  return index == 0 ? "" : symbol_text(vm, pool_entry(vm, pool, index));
}

std::vector<Address> ancestry_of(const Vm& vm, Address klass) {
  constexpr size_t deepest = 100;
  std::vector<Address> classes;
  for (; klass != 0; klass = vm.get(klass, "Klass::_super")) {
    classes.push_back(klass);
    expect(classes.size() < deepest, "a class hierarchy");
  }
  return classes;
}

std::vector<Address> all_classes(const Vm& vm) {
  std::vector<Address> classes{
      vm.get_static(vm.either({"vmClasses::_klasses[static_cast<int>(vmClassID::Object_klass_knum)]",
                               "SystemDictionary::_well_known_klasses[SystemDictionary::Object_klass_knum]"}))};
  for (size_t index = 0, seen = 0; index < classes.size(); ++index) {
    for (Address below = vm.get(classes[index], "Klass::_subklass"); below != 0;
         below = vm.get(below, "Klass::_next_sibling")) {
      if (!is_array_class(vm, below)) classes.push_back(below);
      expect(++seen < most_classes, "the tree of classes");
    }
  }
  std::vector<Address> arrays = primitive_array_classes(vm, classes.front());
  for (const Address klass : classes) arrays.push_back(vm.get(klass, "InstanceKlass::_array_klasses"));
  for (Address array : arrays) {
    for (; array != 0; array = vm.get(array, "ArrayKlass::_higher_dimension")) {
      classes.push_back(array);
      expect(classes.size() < most_classes, "the classes of arrays");
    }
  }
  return classes;
}

bool is_array_class(const Vm& vm, Address klass) {
  return static_cast<int32_t>(vm.get(klass, "Klass::_layout_helper")) < 0;
}

ClassLayout layout_of(const Vm& vm, Address klass) {
  const uint64_t helper = vm.get(klass, "Klass::_layout_helper");
  if (!is_array_class(vm, klass)) return {false, helper & ~(word_size - 1)};
  const auto part = [&](std::string_view name) {
    return helper >> static_cast<uint64_t>(vm.constant(fmt::format("Klass::_lh_{}_shift", name))) % 32 &
           static_cast<uint64_t>(vm.constant(fmt::format("Klass::_lh_{}_mask", name)));
  };
  return {true, part("header_size"), uint64_t{1} << part("log2_element_size") % 4};
}

ValueKind kind_of(std::string_view signature) {
  if (signature.starts_with('L') || signature.starts_with('[')) return ValueKind::reference;
  const size_t primitive = std::string_view("ZCFDBSIJ").find(signature);
  expect(signature.size() == 1 && primitive != std::string_view::npos, "a type");
  return static_cast<ValueKind>(static_cast<size_t>(ValueKind::boolean) + primitive);
}

std::vector<JavaField> fields_of_class(const Vm& vm, Address klass) {
  const Address pool = vm.get(klass, "InstanceKlass::_constants");
  return vm.has("InstanceKlass::_fields") ? fields_in_slots(vm, klass, pool) : fields_in_stream(vm, klass, pool);
}

}  // namespace culprit::hotspot
