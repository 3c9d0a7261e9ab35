#include "capture/hotspot/java_threads.h"

#include "base/hash.h"

namespace culprit::hotspot {

JavaThreads::JavaThreads(const Vm& vm) : vm_(vm), state_offset_(vm.offset("JavaThread::_thread_state")) {
  unsafe_states_[vm.constant("_thread_in_Java")] = Running::java;
  for (const std::string_view state : {"_thread_in_vm", "_thread_in_vm_trans", "_thread_in_Java_trans",
                                       "_thread_in_native_trans", "_thread_blocked_trans"})
    unsafe_states_[vm.constant(state)] = Running::vm;
}

std::vector<Address> JavaThreads::all() const {
  std::vector<Address> threads;
  if (vm_.has("Threads::_thread_list")) {
    constexpr size_t most_threads = 200'000;
    const uint64_t next = vm_.offset("JavaThread::_next");
    for (Address thread = vm_.get_static("Threads::_thread_list"); thread != 0; thread = vm_.word(thread + next)) {
      threads.push_back(thread);
      expect(threads.size() < most_threads, "the list of threads");
    }
    return threads;
  }
  const Address list = vm_.get_static("ThreadsSMRSupport::_java_thread_list");
  return vm_.words(vm_.get(list, "ThreadsList::_threads"), vm_.get(list, "ThreadsList::_length"));
}

Running JavaThreads::running(Address thread) const {
  const Running* state = find_in(unsafe_states_, vm_.integer(thread + state_offset_, 4));
  return state == nullptr ? Running::safely : *state;
}

int JavaThreads::native_id(Address thread) const {
  return static_cast<int>(vm_.get(vm_.get(thread, "JavaThread::_osthread"), "OSThread::_thread_id"));
}

Address JavaThreads::object_of(Address thread, const Objects& objects) const {
  const Address slot = thread + vm_.offset("JavaThread::_threadObj");
  const Address object = vm_.has("OopHandle::_obj") ? objects.handle_at(slot) : objects.root_at(slot);
  // It points back, from when the thread has started until it ends.
  expect(objects.number_in(object, thread_class, "eetop") == thread, "a thread's object");
  return object;
}

ThreadIdentity identity_of(Address object, const Objects& objects) {
  constexpr size_t longest_name = 2000;
  return {objects.text_of(objects.reference_in(object, thread_class, "name"), longest_name),
          objects.number_in(object, thread_class, "tid").value_or(0)};
}

}  // namespace culprit::hotspot
