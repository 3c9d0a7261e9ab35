// Walks a thread's stack on x86-64. The stack must not change meanwhile.
#pragma once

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

// Throws CaptureError unless frames are known for this processor and release. The JVM's tables do not describe them.
void require_known_frames(const Vm& vm);

// Innermost first.
std::vector<JavaFrame> frames_at(const Position& position, uint64_t tier);
// Where a thread left Java code for the JVM or for native code. Nothing while it is in Java code.
std::optional<Registers> last_java_frame(const Vm& vm, Address thread);
// The caller of a frame of fixed size.
Registers caller_of(const Vm& vm, const Blob& blob, const Registers& frame);
// From a frame that has made a call, outwards. It ends early at anything that it cannot verify.
std::vector<JavaFrame> walk_stack(const Vm& vm, Registers frame, size_t most_frames);

}  // namespace culprit::hotspot
