#include "capture/hotspot/frames.h"

#include <fmt/core.h>

#include "base/failure.h"
#include "base/scan.h"
#include "capture/hotspot/classes.h"

namespace culprit::hotspot {
namespace {

std::optional<Registers> frame_in_anchor(const Vm& vm, Address anchor) {
  Registers frame{vm.get(anchor, "JavaFrameAnchor::_last_Java_pc"), vm.get(anchor, "JavaFrameAnchor::_last_Java_sp"),
                  vm.get(anchor, "JavaFrameAnchor::_last_Java_fp")};
  if (frame.sp == 0) return std::nullopt;
  if (frame.pc == 0) frame.pc = vm.word(frame.sp - word_size);
  return frame;
}

// Of a frame whose return address lies so many words above its stack pointer.
Registers caller_above(const Vm& vm, const Registers& frame, uint64_t words, bool has_saved_fp) {
  const Address slot = frame.sp + words * word_size;
  return {vm.word(slot), slot + word_size, has_saved_fp ? vm.word(slot - word_size) : frame.fp};
}

// A whole frame is aligned to two words. Its prologue saves rbp and lowers rsp, in either order, and its epilogue ends
// with `add rsp; pop rbp`, a poll and `ret`.
std::vector<Registers> possible_callers(const Vm& vm, const Blob& blob, const Registers& frame) {
  constexpr uint64_t pop_rbp = 0x5D;
  if (frame.sp % (2 * word_size) != 0) return {caller_above(vm, frame, 0, false)};
  if (frame.pc < blob.frame_complete)
    return {caller_above(vm, frame, 1, true), caller_above(vm, frame, blob.frame_bytes / word_size - 1, false)};
  return {vm.integer(frame.pc, 1) == pop_rbp ? caller_above(vm, frame, 1, true) : caller_of(vm, blob, frame)};
}

bool is_of_continuation(const Vm& vm, Address method, std::string_view name) {
  return method_name(vm, method) == name && class_name(vm, holder_of(vm, method)) == "jdk/internal/vm/Continuation";
}

}  // namespace

Address InterpretedFrame::address_in(uint64_t index) const {
  const uint64_t value = slot(index);
  const bool is_relative =
      value != 0 && static_cast<int64_t>(value) == static_cast<int32_t>(value) && vm.release() >= 21;
  return is_relative ? fp + value * word_size : value;
}

const Blob* StackWalker::blob_at(Address pc) {
  if (const auto* known = find_in(blobs_, pc)) return known->get();
  const auto blob = find_blob(vm_, pc);
  return (blobs_[pc] = blob ? std::make_unique<Blob>(*blob) : nullptr).get();
}

const Site& StackWalker::compiled_site(const Blob& blob, Address pc) {
  if (const Site* known = find_in(compiled_sites_, pc)) return *known;
  const Nmethod& code = methods_.try_emplace(blob.address, vm_, blob).first->second;
  Site site{&code, pc, code.position_at(pc)};
  if (site.position.empty()) site = {&code, pc, {{code.method()}}, is_native_method(vm_, code.method())};
  return compiled_sites_[pc] = std::move(site);
}

const Site& StackWalker::interpreted_site(const InterpretedFrame& frame) {
  const std::pair key(frame.method(), frame.bytecode());
  if (const Site* known = find_in(interpreted_sites_, key)) return *known;
  expect(is_method(vm_, key.first), "an interpreted frame");
  // During a full collection, JDK 8 keeps the index there instead of the address.
  const uint64_t size = bytecodes_of(vm_, key.first).size();
  const uint64_t bci = vm_.release() == 8 && key.second < size ? key.second : key.second - code_of(vm_, key.first);
  Site site{.position = {{key.first, bci < size ? static_cast<Bci>(bci) : -1}}};
  return interpreted_sites_[key] = std::move(site);
}

// The outermost frame that a virtual thread has on the stack returns to a stub that fetches more. The record of where
// the carrier entered it lies just above, and holds no other return address.
std::optional<Registers> StackWalker::find_carrier(Address sp) {
  constexpr uint64_t most_words = 300;
  for (uint64_t words = 1; words < most_words; ++words) {
    const Registers caller = caller_above(vm_, {.sp = sp}, words, true);
    const Blob* blob = blob_at(caller.pc);
    if (blob == nullptr || (!blob->is_interpreter() && !blob->is_method())) continue;
    const Site& site = blob->is_method() ? compiled_site(*blob, caller.pc) : interpreted_site({vm_, caller.fp});
    if (is_of_continuation(vm_, site.position.back().method, "run")) return caller;
  }
  return std::nullopt;
}

std::optional<Registers> StackWalker::step_out(const Registers& frame, std::optional<Registers>& stub, Walk& walk) {
  if (frame.pc == vm_.get_static("StubRoutines::_call_stub_return_address")) {
    // The JVM has called Java code, and has noted where it had left it.
    const Address wrapper = vm_.word(frame.fp + vm_.constant("frame::entry_frame_call_wrapper_offset") * word_size);
    const auto left = frame_in_anchor(vm_, wrapper + vm_.offset("JavaCallWrapper::_anchor"));
    walk.is_whole = !left;
    return left;
  }
  const Blob* blob = blob_at(frame.pc);
  if (blob == nullptr) return std::nullopt;
  if (blob->is_interpreter()) {
    const InterpretedFrame interpreted{vm_, frame.fp};
    walk.activations.push_back({&interpreted_site(interpreted), frame, std::exchange(stub, std::nullopt)});
    return Registers{vm_.word(frame.fp + word_size), interpreted.caller_sp(), vm_.word(frame.fp)};
  }
  if (blob->frame_bytes == 0) {
    if (!contains(blob->name, "continuation")) return std::nullopt;
    walk.mounted = walk.activations.size();
    walk.has_frames_on_heap = true;
    return find_carrier(frame.sp);
  }
  if (!blob->is_method()) return caller_of(vm_, *blob, *(stub = frame));
  const Site* site = &compiled_site(*blob, frame.pc);
  if (!site->is_recorded && stub && walk.activations.empty() && frame.pc < site->code->code_end()) {
    // No collection can come while a stub lets go of a monitor, so the place of that call is not recorded.
    walk.is_running = true;
  } else if (!site->is_recorded) {
    // A frame that is due to be deoptimised returns to a handler, and keeps its real address in a slot.
    const Address pc = vm_.word(frame.sp + vm_.get(blob->address, "nmethod::_orig_pc_offset"));
    expect(frame.pc >= site->code->code_end() && site->code->has_position(pc), "a return address");
    site = &compiled_site(*blob, pc);
  }
  if (blob->name != "nmethod" && is_of_continuation(vm_, site->position.back().method, "enterSpecial")) {
    walk.mounted = walk.activations.size();
  } else {
    walk.activations.push_back({site, frame, std::exchange(stub, std::nullopt)});
  }
  return caller_of(vm_, *blob, frame);
}

Walk StackWalker::walk(Registers frame, size_t most_activations) {
  Walk walk;
  try {
    for (std::optional<Registers> stub; walk.activations.size() < most_activations;) {
      const auto caller = step_out(frame, stub, walk);
      if (!caller || caller->sp <= frame.sp) break;
      frame = *caller;
    }
  } catch (const CaptureError&) {
    return walk;
  }
  return walk;
}

Walk StackWalker::walk_from_compiled(const Blob& blob, const Registers& frame, const std::vector<Registers>& callers) {
  for (const Registers& caller : callers) {
    Walk found = walk(caller);
    if (!found.is_whole) continue;
    found.activations.insert(found.activations.begin(), {&compiled_site(blob, frame.pc), frame});
    found.mounted += found.mounted > 0 ? 1 : 0;
    return found;
  }
  return {};
}

// Of a frame that has called a stub or the JVM without saying so.
Walk StackWalker::walk_from_caller(const Registers& frame) {
  const Blob* blob = blob_at(frame.pc);
  if (blob == nullptr) return {};
  return blob->is_method() ? walk_from_compiled(*blob, frame, {caller_of(vm_, *blob, frame)}) : walk(frame);
}

// Stubs and the JVM's own functions keep a chain of frame pointers.
Walk StackWalker::walk_along_chain(Registers frame) try {
  constexpr int most_links = 16;
  constexpr uint64_t largest_frame = 1U << 16U;
  for (int links = 0; links < most_links && frame.fp - frame.sp < largest_frame; ++links) {
    frame = caller_above(vm_, {.sp = frame.fp}, 1, true);
    const Blob* blob = blob_at(frame.pc);
    if (blob != nullptr && (blob->is_method() || blob->is_interpreter())) return walk_from_caller(frame);
  }
  return {};
} catch (const CaptureError&) {
  return {};
}

// A wrong guess at the top all but never leads down to where the thread began.
Walk StackWalker::walk_running(const Registers& registers) try {
  const Blob* top = blob_at(registers.pc);
  if (top != nullptr && top->is_method())
    return walk_from_compiled(*top, registers, possible_callers(vm_, *top, registers));
  Walk found = top != nullptr && top->is_interpreter() ? walk(registers)
                                                       : walk_from_caller(caller_above(vm_, registers, 0, false));
  if (!found.is_whole) found = walk_along_chain(registers);
  // The C library uses rbp for other things, and has saved it nearby. A chain that is left over from an earlier call
  // ends at a call of Java code.
  constexpr uint64_t most_words = 64;
  for (uint64_t words = 0; top == nullptr && !found.is_whole && words < most_words; ++words) {
    const Address fp = vm_.word(registers.sp + words * word_size);
    found = walk_along_chain({.sp = registers.sp, .fp = fp});
    if (!found.is_whole) continue;
    const Activation& first = found.activations.at(0);
    found.is_whole =
        first.site->code != nullptr ? !first.site->is_recorded : InterpretedFrame{vm_, first.at.fp}.last_operand() == 0;
  }
  return found.is_whole ? found : Walk{};
} catch (const CaptureError&) {
  return {};
}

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

std::vector<JavaFrame> walk_stack(const Vm& vm, Registers frame, size_t most_activations) {
  StackWalker walker(vm);
  std::vector<JavaFrame> frames;
  for (const Activation& activation : walker.walk(frame, most_activations).activations) {
    const Site& site = *activation.site;
    const bool is_compiled = site.code != nullptr && site.code->blob().name == "nmethod";
    for (const JavaFrame& inner : frames_at(site.position, is_compiled ? site.code->tier() : 0))
      frames.push_back(inner);
  }
  return frames;
}

}  // namespace culprit::hotspot
