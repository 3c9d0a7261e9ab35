// The code that the JVM has generated: compiled methods, stubs and the interpreter.
#pragma once

#include <vector>

#include "capture/hotspot/methods.h"
#include "capture/hotspot/packed_numbers.h"

namespace culprit::hotspot {

struct Blob {
  Address address = 0;
  std::string name;  // `nmethod`, `Interpreter`, `StubRoutines (2)`
  Address code = 0;
  uint64_t frame_bytes = 0;    // with the return address; 0 if its frames have no fixed size
  Address frame_complete = 0;  // where the prologue has ended

  [[nodiscard]] bool is_method() const { return name == "nmethod" || name == "native nmethod"; }
  [[nodiscard]] bool is_interpreter() const { return name == "Interpreter"; }
};

std::optional<Blob> find_blob(const Vm& vm, Address pc);
// `jbyte_arraycopy`, for the address at which a stub is entered. Empty if it is not known.
std::string stub_name(const Vm& vm, Address entry);
// The interpreter's machine code for a bytecode.
std::string interpreter_code(const Vm& vm, uint8_t bytecode);

// A place in compiled code: the compiled method first, then what was inlined into it.
using Position = std::vector<Scope>;

// Where compiled code keeps a reference.
struct Slot {
  enum class Kind : uint8_t { on_stack, in_register, constant };

  Kind kind = Kind::on_stack;
  uint64_t where = 0;  // bytes from the stack pointer, the JVM's number of a register, or an address
  bool is_narrow = false;
};

struct ScopeSlots {
  std::vector<Slot> values;    // its locals and operands
  std::vector<Slot> monitors;  // the oldest first, without those that the compiler has done away with
};

// A compiled method. It records its position only where the JVM may need one: at polls, and after calls and traps.
class Nmethod {
 public:
  Nmethod(const Vm& vm, Blob blob);

  [[nodiscard]] const Blob& blob() const { return blob_; }
  [[nodiscard]] Address method() const { return vm_.get(blob_.address, "nmethod::_method"); }
  [[nodiscard]] uint64_t tier() const { return vm_.get(blob_.address, "nmethod::_comp_level"); }
  // -1, unless it was compiled to be entered in the middle of a running loop.
  [[nodiscard]] Bci entry_bci() const { return static_cast<Bci>(vm_.get(blob_.address, "nmethod::_entry_bci")); }
  [[nodiscard]] Address code_end() const { return blob_.address + vm_.get(blob_.address, "nmethod::_stub_offset"); }
  // The methods and classes that its code and its positions refer to.
  [[nodiscard]] const std::vector<Address>& metadata() const { return metadata_; }

  [[nodiscard]] bool has_position(Address pc) const { return scope_offsets_.contains(pc); }
  // Empty unless one is recorded for exactly this address.
  [[nodiscard]] Position position_at(Address pc) const;
  // For each scope of that position, the innermost first.
  [[nodiscard]] std::vector<ScopeSlots> slots_at(Address pc) const;

 private:
  // A scope starts with the offset of its caller's. The visitor reads the rest.
  void for_each_scope(Address pc, const std::function<void(PackedNumbers&)>& visit) const;
  [[nodiscard]] PackedNumbers numbers_at(uint32_t offset) const;
  void read_slots(uint32_t offset, bool are_monitors, std::vector<Slot>& slots) const;
  [[nodiscard]] std::optional<Slot> read_value(PackedNumbers& in) const;
  void read_scope_offsets(std::string_view descriptors);

  const Vm& vm_;
  Blob blob_;
  std::map<Address, uint32_t> scope_offsets_;
  std::string scopes_;
  std::vector<Address> metadata_;
};

}  // namespace culprit::hotspot
