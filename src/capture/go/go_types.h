// A Go program describes each type that it allocates, with the names and offsets of its fields, for the collector and
// for reflection. That includes the runtime's own.
#pragma once

#include "capture/go/go_module.h"

namespace culprit {

class GoStruct {
 public:
  // Nothing unless the address is that of a struct type of this name, such as `runtime.g`.
  static std::optional<GoStruct> at(uint64_t address, std::string_view name, const GoModule& module,
                                    const ProcessMemory& memory);

  struct Field {
    size_t offset = 0;
    size_t size = 0;
    uint64_t type = 0;
  };

  [[nodiscard]] size_t size() const { return size_; }
  // It lies within the struct.
  [[nodiscard]] const Field* field(const std::string& name) const { return find_in(fields_, name); }

 private:
  size_t size_ = 0;
  HashMap<std::string, Field> fields_;
};

// What a pointer type points at.
uint64_t go_element_type(uint64_t pointer_type, const ProcessMemory& memory);

}  // namespace culprit
