// Symbols, constant pools and classes. A `klass` is the address of the JVM's own record of a class.
#pragma once

#include <vector>

#include "capture/hotspot/vm.h"
#include "heap/heap_graph.h"

namespace culprit::hotspot {

// Access flags, as in a class file.
inline constexpr uint64_t static_flag = 0x8;
inline constexpr uint64_t native_flag = 0x100;

std::string symbol_text(const Vm& vm, Address symbol);
// The word that a constant pool holds at an index: a symbol, a pair of indices, or what an entry was resolved to.
uint64_t pool_entry(const Vm& vm, Address pool, uint64_t index);
// The class that an entry names, once the JVM has resolved it.
std::optional<Address> resolved_class(const Vm& vm, Address pool, uint64_t index);
// The elements of an `Array<T*>`.
std::vector<Address> pointers_in(const Vm& vm, Address array);

// Whether the address is that of a class other than an array's. Never throws.
bool is_instance_class(const Vm& vm, Address address);
// `java/lang/String`
std::string class_name(const Vm& vm, Address klass);
// Empty if the class does not say.
std::string source_file_of(const Vm& vm, Address klass);
// The class itself, then its superclasses.
std::vector<Address> ancestry_of(const Vm& vm, Address klass);

// Every class that is loaded, arrays too, each after its superclass.
std::vector<Address> all_classes(const Vm& vm);
bool is_array_class(const Vm& vm, Address klass);

// How a class's objects are laid out.
struct ClassLayout {
  bool is_array = false;
  uint64_t bytes = 0;  // of an instance, or of an array's header
  uint64_t element_bytes = 0;
};

ClassLayout layout_of(const Vm& vm, Address klass);

struct JavaField {
  std::string name;
  std::string signature;  // `[B`
  uint64_t offset = 0;    // of a static one, within the `Class` object
  bool is_static = false;
};

// Of a field or an array's element, by its signature.
ValueKind kind_of(std::string_view signature);

// Those that the class itself declares.
std::vector<JavaField> fields_of_class(const Vm& vm, Address klass);

}  // namespace culprit::hotspot
