// Walks a thread's stack on x86-64. The stack must not change meanwhile.
#pragma once

#include <memory>

#include "capture/hotspot/code_cache.h"

namespace culprit::hotspot {

struct Registers {
  Address pc = 0;
  Address sp = 0;
  Address fp = 0;
};

struct JavaFrame {
  Scope scope;
  bool is_inlined = false;
  uint64_t tier = 0;  // 0 for the interpreter
};

// A place in interpreted or compiled code, which many frames may share.
struct Site {
  const Nmethod* code = nullptr;  // null in the interpreter
  Address pc = 0;                 // in compiled code
  Position position;
  bool is_recorded = true;  // false for compiled code at a place of which the JVM knows only the method
};

// One frame on the machine's stack.
struct Activation {
  const Site* site = nullptr;
  Registers at;
  std::optional<Registers> stub;  // that it has called, and that may have saved its registers
};

struct Walk {
  std::vector<Activation> activations;  // innermost first
  bool is_whole = false;                // it has come to where the thread began
  bool is_running = false;              // the innermost was stopped at any instruction
  size_t mounted = 0;                   // so many of them are a virtual thread's, and the rest its carrier's
  bool has_frames_on_heap = false;      // the virtual thread's outer ones
};

// Throws CaptureError unless frames are known for this processor and release. The JVM's tables do not describe them.
void require_known_frames(const Vm& vm);

// The interpreter's words below a frame pointer. From JDK 21, some addresses are given as words from that pointer.
struct InterpretedFrame {
  const Vm& vm;
  Address fp = 0;

  [[nodiscard]] Address caller_sp() const { return slot(1); }
  // The top of its operands while it calls Java code; else 0.
  [[nodiscard]] Address last_operand() const { return address_in(2); }
  [[nodiscard]] Address method() const { return slot(3); }
  // Of the first local. The others lie below it.
  [[nodiscard]] Address locals() const { return address_in(fixed_words() - 2); }
  [[nodiscard]] Address bytecode() const { return slot(fixed_words() - 1); }
  // The newest monitor comes first. Operands lie below them.
  [[nodiscard]] Address monitors() const { return address_in(fixed_words()); }
  [[nodiscard]] Address monitors_end() const { return fp - fixed_words() * word_size; }

 private:
  [[nodiscard]] uint64_t fixed_words() const { return vm.release() == 8 ? 8 : 9; }
  [[nodiscard]] uint64_t slot(uint64_t index) const { return vm.word(fp - index * word_size); }
  [[nodiscard]] Address address_in(uint64_t index) const;
};

// It remembers the code that it has met, so that must not change while it lives.
class StackWalker {
 public:
  explicit StackWalker(const Vm& vm) : vm_(vm) {}

  // From a frame that has made a call, outwards. It ends early at anything that it cannot verify.
  Walk walk(Registers frame, size_t most_activations = SIZE_MAX);
  // From a thread that was stopped at any instruction. The result is whole or empty.
  Walk walk_running(const Registers& registers);

 private:
  const Blob* blob_at(Address pc);
  const Site& compiled_site(const Blob& blob, Address pc);
  const Site& interpreted_site(const InterpretedFrame& frame);
  std::optional<Registers> step_out(const Registers& frame, std::optional<Registers>& stub, Walk& walk);
  std::optional<Registers> find_carrier(Address sp);
  Walk walk_from_compiled(const Blob& blob, const Registers& frame, const std::vector<Registers>& callers);
  Walk walk_from_caller(const Registers& frame);
  Walk walk_along_chain(Registers frame);

  const Vm& vm_;
  HashMap<Address, std::unique_ptr<Blob>> blobs_;  // by pc
  std::map<Address, Nmethod> methods_;
  std::map<Address, Site> compiled_sites_;
  std::map<std::pair<Address, Address>, Site> interpreted_sites_;
};

// Innermost first.
std::vector<JavaFrame> frames_at(const Position& position, uint64_t tier);
// Where a thread left Java code for the JVM or for native code. Nothing while it is in Java code.
std::optional<Registers> last_java_frame(const Vm& vm, Address thread);
// The caller of a frame of fixed size.
Registers caller_of(const Vm& vm, const Blob& blob, const Registers& frame);
// Those of a walk of so many frames on the machine's stack.
std::vector<JavaFrame> walk_stack(const Vm& vm, Registers frame, size_t most_activations);

}  // namespace culprit::hotspot
