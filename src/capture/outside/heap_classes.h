// All classes of a JVM, with what it takes to read their objects.
#pragma once

#include "capture/hotspot/objects.h"

namespace culprit::hotspot {

struct HeapField {
  std::string name;
  ValueKind kind = ValueKind::reference;
  uint32_t offset = 0;
};

struct HeapClass {
  enum class Shape : uint8_t { instance, mirror, stack_chunk, object_array, primitive_array };
  struct Value {
    uint32_t offset = 0;
    ValueKind kind = ValueKind::reference;
  };

  Shape shape = Shape::instance;
  ValueKind element = ValueKind::reference;
  ClassLayout layout;
  std::vector<uint32_t> references;  // their offsets in an instance
  std::vector<Value> values;         // its own fields, then those of each superclass
  uint32_t dumped_bytes = 0;         // of those in a heap dump
  uint32_t serial = 0;               // from 1, in the order of `HeapClasses::all`

  Address klass = 0;
  std::pair<Address, Address> identity;  // its name and constant pool; another class may come to lie at its address
  std::string name;
  std::vector<HeapField> fields;
  std::vector<HeapField> statics;
  const HeapClass* super = nullptr;

  Address mirror = 0;
  Address constants = 0;  // the array of the strings and call sites that it has resolved

  // 0 unless it declares a field of that name.
  [[nodiscard]] uint32_t offset_of(std::string_view field) const;
};

class HeapClasses {
 public:
  explicit HeapClasses(const Vm& vm);

  // Most of the work can be done by a call before the JVM is stopped.
  void update(const Objects& objects);

  [[nodiscard]] const std::vector<const HeapClass*>& all() const { return all_; }
  [[nodiscard]] const HeapClass* find(Address klass) const {
    const auto* found = find_in(by_address_, klass);
    return found != nullptr ? found->get() : nullptr;
  }

  // Within a `Class` object.
  const uint64_t class_offset;
  const uint64_t size_offset;

 private:
  [[nodiscard]] std::unique_ptr<HeapClass> describe(Address klass, const HeapClass* super) const;
  [[nodiscard]] Address constants_of(Address pool, const Objects& objects) const;

  const Vm& vm_;
  HashMap<Address, std::unique_ptr<HeapClass>> by_address_;
  std::vector<const HeapClass*> all_;
};

}  // namespace culprit::hotspot
