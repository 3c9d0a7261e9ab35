#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "heap/heap_dump.h"
#include "testing/examined.h"

namespace culprit {

// Writes the heap dump of a 64-bit JVM with compressed pointers. Objects are known by their addresses.
class FakeHeap {
 public:
  using Address = uint64_t;

  FakeHeap();

  // Fields are references, but for those declared as `int size`. The class is a root unless it has a loader.
  Address define(const std::string& name, const std::vector<std::string>& fields = {},
                 const std::string& super = "java/lang/Object", Address loader = 0);
  void set_static(const std::string& class_name, const std::string& field, Address value);
  // Of the class that was last defined with this name. Inherited fields come last, and missing values are null.
  Address make(const std::string& class_name, std::vector<Address> values = {});
  void set(Address object, size_t field, Address value) { objects_.at(object).values.at(field) = value; }
  Address array(const std::vector<Address>& elements);
  Address bytes(const std::string& contents);
  Address string(const std::string& text) { return make("java/lang/String", {bytes(text)}); }
  Address list(const std::vector<Address>& elements) { return make("java/util/ArrayList", {array(elements)}); }
  // Frames are `com/shop/Cart.add`, innermost first; the locals are in the last.
  Address thread(const std::string& name, Address task, const std::vector<std::string>& frames = {},
                 const std::vector<Address>& locals = {});
  void add_root(Address object);
  void add_native_root(Address object);

  [[nodiscard]] std::string file(uint64_t seconds = 1'900'000'000) const;

 private:
  struct Class {
    Address super = 0;
    Address loader = 0;
    std::vector<uint64_t> fields;
    std::vector<bool> is_int;  // of all fields, inherited ones too
    std::map<uint64_t, Address> statics;
  };
  struct Object {
    Address type = 0;  // none for an array of bytes
    std::vector<Address> values;
    std::string contents;
  };

  Address place(size_t size);
  uint64_t name_id(const std::string& name);
  uint64_t field_id(const std::string& declaration);
  [[nodiscard]] std::string instance_fields(const Object& object) const;
  uint64_t load(const std::string& name, Address address);

  Address next_ = 0x7'0000'0000;
  uint64_t serial_ = 0;
  std::string top_records_;
  std::string root_records_;
  std::set<uint64_t> int_fields_;
  std::map<std::string, Address> by_name_;
  std::map<Address, Class> classes_;
  std::map<Address, Object> objects_;
};

inline Examined examine_heap(const std::string& file) { return Examined(std::vector<NamedText>{{"heap.hprof", file}}); }
inline const HeapDump& heap_in(const Examined& examined) {
  return *examined.incident.files.at(0).vm_reports.at(0).heap_dump;
}

// The rows of one table of `culprit heap`, each as the cells under these keys, with `|` between them.
std::vector<std::string> heap_rows(const std::string& file, const std::string& table,
                                   const std::vector<std::string>& keys, const std::string& object = "");

// `Baskets.OPEN` with so many baskets of a kilobyte, beside a catalogue of 300 kilobytes.
FakeHeap shop_heap(int baskets);

}  // namespace culprit
