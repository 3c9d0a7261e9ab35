#include "capture/hotspot/whereabouts.h"

#include "base/cursor.h"
#include "base/failure.h"
#include "capture/hotspot/loop_search.h"

namespace culprit::hotspot {
namespace {

constexpr size_t most_late_frames = 32;

void add_frames(const Vm& vm, const std::vector<JavaFrame>& frames, Whereabouts& whereabouts) {
  for (const JavaFrame& frame : frames)
    whereabouts.frames.push_back({place_of(vm, frame.scope), frame.is_inlined, frame.tier});
}

// The target of the call that returns here: `call distance`, or `mov r10, address; call r10`.
std::optional<Address> callee_before(const Vm& vm, Address return_address) {
  const std::string bytes = vm.bytes(return_address - 13, 13);
  const Cursor in(bytes, ByteOrder::little);
  if (bytes.starts_with("\x49\xBA") && bytes.ends_with("\x41\xFF\xD2")) return in.ahead(2).u64();
  if (bytes[8] == '\xE8') return return_address + static_cast<int32_t>(in.ahead(9).u32());
  return std::nullopt;
}

// Stubs and the JVM's own functions keep a chain of frame pointers.
std::optional<Registers> generated_caller(const Vm& vm, const ThreadSnapshot& snapshot) {
  const Cursor stack(snapshot.stack, ByteOrder::little);
  for (Registers frame = snapshot.registers; frame.fp >= frame.sp;) {
    Cursor link = stack.ahead(frame.fp - snapshot.registers.sp);
    const Address fp = link.u64();
    frame = {link.u64(), frame.fp + 2 * word_size, fp};
    if (!link.ok()) break;
    const auto blob = find_blob(vm, frame.pc);
    if (blob && (blob->is_method() || blob->is_interpreter())) return frame;
  }
  return std::nullopt;
}

void add_compiled_frames(const Vm& vm, const Blob& blob, const Registers& frame, bool is_running,
                         Whereabouts& whereabouts) {
  const Nmethod code(vm, blob);
  const Location location = !is_running && code.has_position(frame.pc)
                                ? Location{LoopBasis::none, code.position_at(frame.pc)}
                                : locate(vm, code, is_running ? frame.pc : frame.pc - 1, is_running);
  whereabouts.basis = location.basis;
  for (const Scope& candidate : location.candidates) whereabouts.candidates.push_back(place_of(vm, candidate));
  add_frames(vm, frames_at(location.position, code.tier()), whereabouts);
  if (frame.pc >= blob.frame_complete)
    add_frames(vm, walk_stack(vm, caller_of(vm, blob, frame), most_late_frames), whereabouts);
}

}  // namespace

Whereabouts whereabouts_in_java(const Vm& vm, const ThreadSnapshot& snapshot) {
  Whereabouts whereabouts;
  const auto top = find_blob(vm, snapshot.registers.pc);
  if (top && top->is_method()) {
    add_compiled_frames(vm, *top, snapshot.registers, true, whereabouts);
    return whereabouts;
  }
  if (top && top->is_interpreter()) {
    add_frames(vm, walk_stack(vm, snapshot.registers, most_late_frames), whereabouts);
    return whereabouts;
  }
  whereabouts.stub = top ? top->name : "native code";
  const auto caller = generated_caller(vm, snapshot);
  const auto blob = caller ? find_blob(vm, caller->pc) : std::nullopt;
  if (!caller || !blob) return whereabouts;
  if (const auto callee = callee_before(vm, caller->pc)) {
    if (std::string name = stub_name(vm, *callee); !name.empty()) whereabouts.stub = std::move(name);
  }
  if (blob->is_method()) {
    add_compiled_frames(vm, *blob, *caller, false, whereabouts);
  } else {
    add_frames(vm, walk_stack(vm, *caller, most_late_frames), whereabouts);
  }
  return whereabouts;
}

Whereabouts whereabouts_in_vm(const Vm& vm, Address thread) {
  Whereabouts whereabouts;
  if (const auto frame = last_java_frame(vm, thread))
    add_frames(vm, walk_stack(vm, *frame, most_late_frames), whereabouts);
  return whereabouts;
}

}  // namespace culprit::hotspot
