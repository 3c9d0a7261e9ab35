// A HotSpot JVM's memory, and what the JVM says about its own structures.
//
// For debuggers, libjvm exports tables of fields, types and constants: `gHotSpotVMStructs` has rows such as
// {"JavaThread", "_anchor", "JavaFrameAnchor", offset 656}. Everything in this folder takes its offsets and sizes from
// them. A name that they lack, or memory that cannot be read, throws CaptureError.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "base/hash.h"
#include "capture/elf_file.h"
#include "capture/page_cache.h"

namespace culprit::hotspot {

using Address = uint64_t;
inline constexpr uint64_t word_size = 8;

using Symbols = std::map<std::string, Address, std::less<>>;

// Those of libjvm's symbols that this folder uses. A stripped library has only the ones for the tables.
Symbols symbols_of(const ElfFile& libjvm, uint64_t load_bias);

// Only those for the tables, from the library as it lies in memory at `start`. It needs no file.
Symbols symbols_in_memory(const ReadMemory& memory, Address start);

// Throws CaptureError unless what was read makes sense.
void expect(bool is_plausible, std::string_view what);

// For one thread at a time.
class Vm {
 public:
  struct Field {
    uint64_t offset = 0;  // or the address of a static one
    std::string type;
    mutable uint64_t size = 0;  // once it is known
  };

  Vm(ReadMemory memory, Symbols symbols);
  Vm(const Vm&) = delete;
  Vm& operator=(const Vm&) = delete;

  [[nodiscard]] int release() const { return release_; }  // 8, 17
  [[nodiscard]] const std::string& version() const { return version_; }
  [[nodiscard]] const Symbols& symbols() const { return symbols_; }
  [[nodiscard]] std::optional<Address> symbol(std::string_view name) const;

  // Fields are named `Type::_field`, and may be inherited.
  [[nodiscard]] bool has(std::string_view field) const { return find_field(field) != nullptr; }
  // The first of these fields that this JVM has.
  [[nodiscard]] std::string_view either(std::initializer_list<std::string_view> fields) const;
  [[nodiscard]] uint64_t offset(std::string_view field) const { return require_field(field).offset; }
  [[nodiscard]] uint64_t size_of(std::string_view type) const;
  [[nodiscard]] int64_t constant(std::string_view name) const;
  // The fields of a type, by their own names.
  [[nodiscard]] std::vector<std::string> fields_of(std::string_view type) const;

  // An integer or a pointer, as wide as the tables say, and never sign-extended.
  [[nodiscard]] uint64_t get(Address object, std::string_view field) const;
  [[nodiscard]] uint64_t get_static(std::string_view field) const { return get(0, field); }
  [[nodiscard]] uint64_t object_alignment() const;
  // A `-XX` switch. Nothing if this JVM has none of that name.
  [[nodiscard]] std::optional<bool> flag(std::string_view name) const;
  // The switches and numbers that differ from their defaults, as `jcmd VM.flags` gives them.
  [[nodiscard]] std::string changed_flags() const;

  [[nodiscard]] uint64_t integer(Address address, size_t size) const;
  [[nodiscard]] uint64_t word(Address address) const { return integer(address, word_size); }
  [[nodiscard]] std::string bytes(Address address, uint64_t size) const;
  [[nodiscard]] std::vector<uint64_t> words(Address address, uint64_t count) const;
  // A C string; cut if it is very long.
  [[nodiscard]] std::string text(Address address) const;

 private:
  struct Type {
    uint64_t size = 0;
    std::string base;
  };
  struct Flag {
    Address row = 0;
    Address value = 0;
  };
  template <class Value>
  using ByName = std::map<std::string, Value, std::less<>>;

  void read_tables();
  void read_flags();
  [[nodiscard]] const Field* find_field(std::string_view name) const;
  [[nodiscard]] const Field* search_field(std::string_view name) const;
  [[nodiscard]] const Field& require_field(std::string_view name) const;

  ReadMemory memory_;
  Symbols symbols_;
  ByName<Field> fields_;
  ByName<Type> types_;
  ByName<int64_t> constants_;
  ByName<Flag> flags_;
  std::string flag_type_;
  mutable HashMap<std::string, const Field*> found_fields_;
  std::string version_;
  int release_ = 0;
};

}  // namespace culprit::hotspot
