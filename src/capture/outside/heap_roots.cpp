#include "capture/outside/heap_roots.h"

#include "base/failure.h"

namespace culprit::hotspot {
namespace {

// A free handle is null, or has its lowest bit set, or on JDK 8 points to the next free one, outside the heap.
void add_handles(const Vm& vm, Address block, HeapRoot root, std::vector<HeapRoot>& roots) {
  constexpr size_t most_blocks = 10'000'000;
  const auto size = static_cast<uint64_t>(vm.constant("JNIHandleBlock::block_size_in_oops"));
  root.held.is_guess = true;
  for (size_t blocks = 0; block != 0; block = vm.get(block, "JNIHandleBlock::_next")) {
    const uint64_t used = vm.get(block, "JNIHandleBlock::_top");
    expect(used <= size && ++blocks < most_blocks, "a block of JNI handles");
    for (const Address object : vm.words(block + vm.offset("JNIHandleBlock::_handles"), used)) {
      root.held.object = object;
      if (object != 0) roots.push_back(root);
    }
    if (used < size) break;
  }
}

// The JVM does not describe an `OopStorage`. One of its first words points to its list of blocks: a capacity, a length,
// a count of users and the pointers. A block has 64 handles, a word with a bit for each that is in use, and its owner.
void add_stored_handles(const Vm& vm, const Objects& objects, Address storage, std::vector<HeapRoot>& roots) {
  constexpr uint64_t handles = 64;
  for (const Address list : vm.words(storage, 3)) {
    const size_t known = roots.size();
    try {
      const std::vector<uint64_t> head = vm.words(list, 2);
      expect(head[1] > 0 && head[1] <= head[0], "a list of blocks");
      for (const Address block : vm.words(list + 3 * word_size, head[1])) {
        const std::vector<uint64_t> words = vm.words(block, handles + 2);
        expect(words[handles + 1] == storage, "a block of handles");
        for (uint64_t index = 0; index < handles; ++index) {
          if ((words[handles] >> index & 1U) != 0 && words[index] != 0)
            roots.push_back({HeapTag::jni_global, {objects.target_of(words[index], false)}});
        }
      }
      return;
    } catch (const CaptureError&) {
      roots.resize(known);
    }
  }
  expect(false, "the list of global JNI references");
}

void add_thread_roots(const Vm& vm, StoppedThreads& threads, size_t index, std::vector<HeapRoot>& roots) {
  const StoppedThread& thread = threads.all()[index];
  expect(thread.object != 0, "a thread's object");
  roots.push_back({HeapTag::thread_object, {thread.object}, index});
  for (const std::string_view field : {"JavaThread::_vthread", "JavaThread::_scopedValueCache"}) {
    const Address object = vm.has(field) ? threads.objects().handle_at(thread.address + vm.offset(field)) : 0;
    if (object != 0 && object != thread.object) roots.push_back({HeapTag::thread_block, {object}, index});
  }
  add_handles(vm, vm.get(thread.address, "JavaThread::_active_handles"), {HeapTag::jni_local, {}, index}, roots);
  for (const HeldObject& held : threads.references_of(thread)) roots.push_back({HeapTag::java_frame, held, index});
  expect(thread.walk.is_whole, "a stack");
}

}  // namespace

HeapRoots roots_of(const Vm& vm, StoppedThreads& threads) {
  HeapRoots found;
  for (size_t index = 0; index < threads.all().size(); ++index) {
    try {
      add_thread_roots(vm, threads, index, found.roots);
    } catch (const CaptureError&) {
      ++found.unread_threads;
    }
  }
  const Address globals = vm.get_static("JNIHandles::_global_handles");
  vm.release() == 8 ? add_handles(vm, globals, {HeapTag::jni_global}, found.roots)
                    : add_stored_handles(vm, threads.objects(), globals, found.roots);
  return found;
}

}  // namespace culprit::hotspot
