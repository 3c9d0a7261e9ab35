#include "capture/hotspot/frames.h"

#include <fmt/core.h>

#include "base/failure.h"

namespace culprit::hotspot {
namespace {

std::optional<Registers> frame_in_anchor(const Vm& vm, Address anchor) {
  Registers frame{vm.get(anchor, "JavaFrameAnchor::_last_Java_pc"), vm.get(anchor, "JavaFrameAnchor::_last_Java_sp"),
                  vm.get(anchor, "JavaFrameAnchor::_last_Java_fp")};
  if (frame.sp == 0) return std::nullopt;
  if (frame.pc == 0) frame.pc = vm.word(frame.sp - word_size);
  return frame;
}

// Below its frame pointer the interpreter keeps its caller's stack pointer, the method, and the address of the
// bytecode.
Registers step_interpreted(const Vm& vm, const Registers& frame, std::vector<JavaFrame>& frames) {
  const auto slot = [&](uint64_t index) { return vm.word(frame.fp - index * word_size); };
  const Address method = slot(3);
  expect(is_method(vm, method), "an interpreted frame");
  const uint64_t bci = slot(vm.release() == 8 ? 7 : 8) - code_of(vm, method);
  frames.push_back({{method, bci < bytecodes_of(vm, method).size() ? static_cast<Bci>(bci) : -1}});
  return {vm.word(frame.fp + word_size), slot(1), vm.word(frame.fp)};
}

void add_compiled(const Vm& vm, const Nmethod& code, const Registers& frame, std::vector<JavaFrame>& frames) {
  if (is_native_method(vm, code.method())) return frames.push_back({{code.method()}});
  Position position = code.position_at(frame.pc);
  // A frame that is due to be deoptimised returns to a handler, and keeps its real address in a slot.
  if (position.empty())
    position = code.position_at(vm.word(frame.sp + vm.get(code.blob().address, "nmethod::_orig_pc_offset")));
  expect(!position.empty(), "a return address");
  for (const JavaFrame& inner : frames_at(position, code.tier())) frames.push_back(inner);
}

std::optional<Registers> step_out(const Vm& vm, const Registers& frame, std::vector<JavaFrame>& frames) {
  if (frame.pc == vm.get_static("StubRoutines::_call_stub_return_address")) {
    // The JVM has called Java code, and has noted where it had left it.
    const Address wrapper = vm.word(frame.fp + vm.constant("frame::entry_frame_call_wrapper_offset") * word_size);
    return frame_in_anchor(vm, wrapper + vm.offset("JavaCallWrapper::_anchor"));
  }
  const auto blob = find_blob(vm, frame.pc);
  if (blob && blob->is_interpreter()) return step_interpreted(vm, frame, frames);
  if (!blob || blob->frame_bytes == 0) return std::nullopt;
  if (blob->is_method()) add_compiled(vm, Nmethod(vm, *blob), frame, frames);
  return caller_of(vm, *blob, frame);
}

}  // namespace

void require_known_frames(const Vm& vm) {
#ifndef __x86_64__
  throw CaptureError("stacks are read on x86-64 only");
#endif
  for (const int release : {8, 11, 17, 21, 25}) {
    if (vm.release() == release) return;
  }
  throw CaptureError(fmt::format("stacks are read on JDK 8, 11, 17, 21 and 25, and this is {}", vm.release()));
}

std::vector<JavaFrame> frames_at(const Position& position, uint64_t tier) {
  std::vector<JavaFrame> frames;
  for (size_t depth = position.size(); depth-- > 0;) frames.push_back({position[depth], depth > 0, tier});
  return frames;
}

std::optional<Registers> last_java_frame(const Vm& vm, Address thread) {
  return frame_in_anchor(vm, thread + vm.offset("JavaThread::_anchor"));
}

Registers caller_of(const Vm& vm, const Blob& blob, const Registers& frame) {
  const Address sp = frame.sp + blob.frame_bytes;
  return {vm.word(sp - word_size), sp, vm.word(sp - 2 * word_size)};
}

std::vector<JavaFrame> walk_stack(const Vm& vm, Registers frame, size_t most_frames) {
  std::vector<JavaFrame> frames;
  try {
    for (size_t steps = 0; steps < 2 * most_frames && frames.size() < most_frames; ++steps) {
      const auto caller = step_out(vm, frame, frames);
      if (!caller || caller->sp <= frame.sp) break;
      frame = *caller;
    }
  } catch (const CaptureError&) {
    return frames;
  }
  return frames;
}

}  // namespace culprit::hotspot
