// The loops and calls in a method's bytecodes, as the JVM keeps them: it rewrites some into faster ones of its own.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace culprit::hotspot {

// A position in a method's bytecodes. It is -1 at the method's entry.
using Bci = int32_t;

struct BytecodeLoop {
  Bci head = 0;
  Bci end = 0;  // the last jump back to the head

  bool operator==(const BytecodeLoop&) const = default;
};

enum class Dispatch : uint8_t { fixed, by_class, by_interface, dynamic };

struct Invocation {
  Bci bci = 0;
  Dispatch dispatch = Dispatch::fixed;
  uint16_t cache_index = 0;  // into the constant pool's cache

  bool operator==(const Invocation&) const = default;
};

struct Outline {
  std::vector<BytecodeLoop> loops;
  std::vector<Invocation> invocations;
};

// Nothing if there is an unknown bytecode, such as a debugger's breakpoint.
std::optional<Outline> outline_of(std::string_view bytecodes);

// Which of a method's locals hold a reference at this bytecode, whichever way leads there. Any other may hold a stale
// one. Nothing if it is reached only through the handler of an exception.
std::optional<std::vector<bool>> reference_locals(std::string_view bytecodes, Bci bci, std::vector<bool> at_entry);
// The same at the entry of a method with this signature.
std::vector<bool> reference_parameters(std::string_view signature, bool is_static, size_t locals);

}  // namespace culprit::hotspot
