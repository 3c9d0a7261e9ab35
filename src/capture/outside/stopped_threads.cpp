#include "capture/outside/stopped_threads.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/failure.h"

namespace culprit::hotspot {
namespace {

// Keeps what was read before a pointer led nowhere.
void as_far_as_possible(const std::function<void()>& read) {
  try {
    read();
  } catch (const CaptureError&) {
    return;
  }
}

}  // namespace

StoppedThreads::StoppedThreads(const Vm& vm, const Standstill& standstill, bool is_in_collection)
    : vm_(vm),
      objects_(vm),
      trusts_objects_(!is_in_collection && !objects_.may_be_stale()),
      java_threads_(vm),
      walker_(vm),
      values_(vm, objects_) {
  for (const Address address : java_threads_.all()) {
    StoppedThread thread{.address = address, .native_id = java_threads_.native_id(address)};
    if (const KernelThread* known = find_in(standstill.kernel_threads, thread.native_id)) thread.kernel = *known;
    as_far_as_possible([&] { read_stack(thread, standstill.registers); });
    as_far_as_possible([&] { read_object(thread); });
    as_far_as_possible([&] { read_monitors(thread); });
    // It is just starting or ending.
    if (trusts_objects_ && thread.object == 0 && thread.walk.is_whole && thread.walk.activations.empty()) continue;
    if (std::string& name = thread.identity.name; !trusts_objects_ || thread.object == 0) {
      if (!name.starts_with(thread.kernel.name)) name = thread.kernel.name;
      if (name.empty()) name = fmt::format("(unnamed {})", thread.native_id);
    }
    threads_.push_back(std::move(thread));
  }
  expect(!threads_.empty(), "the list of threads");
  as_far_as_possible([&] { settle_monitors(); });
  as_far_as_possible([&] { settle_synchronizers(); });
}

bool StoppedThreads::is_on_stack_of(Address thread, Address address) const {
  return vm_.get(thread, "JavaThread::_stack_base") - address <= vm_.get(thread, "JavaThread::_stack_size");
}

void StoppedThreads::read_stack(StoppedThread& thread, std::span<const TaskRegisters> registers) {
  if (const auto frame = last_java_frame(vm_, thread.address)) {
    thread.walk = walker_.walk(*frame);
  } else if (java_threads_.running(thread.address) != Running::java) {
    thread.walk.is_whole = true;
  } else {
    // A core file from outside a container has other ids for its threads than the JVM.
    const auto own = std::ranges::find_if(
        registers, [&](const TaskRegisters& some) { return is_on_stack_of(thread.address, some.sp()); });
    if (own == registers.end()) return;
    thread.registers = &*own;
    thread.walk = walker_.walk_running({own->pc(), own->sp(), own->fp()});
    thread.walk.is_running = true;
  }
}

LockObject StoppedThreads::lock_at(Address object) const {
  // The older ZGC has an address of each colour for an object.
  constexpr uint64_t uncoloured = (uint64_t{1} << 42U) - 1;
  if (object == 0 || !trusts_objects_) return {objects_.may_be_stale() ? object & uncoloured : object};
  const Address klass = objects_.class_of(object);
  return {object, klass, class_name(vm_, klass) == "java/lang/Class" ? objects_.class_in_mirror(object) : 0};
}

LockObject StoppedThreads::lock_of_monitor(Address monitor) const {
  if (monitor == 0) return {};
  const Address slot = monitor + vm_.offset("ObjectMonitor::_object");
  return lock_at(vm_.has("OopHandle::_obj") ? objects_.handle_at(slot) : objects_.root_at(slot));
}

void StoppedThreads::read_object(StoppedThread& thread) const {
  thread.object = java_threads_.object_of(thread.address, objects_);
  thread.identity = identity_of(thread.object, objects_);
  // From JDK 19, some of its fields are in another object.
  const Address holder = objects_.reference_in(thread.object, thread_class, "holder");
  const auto field = [&](std::string_view name) {
    return holder != 0 ? objects_.number_in(holder, "java/lang/Thread$FieldHolder", name)
                       : objects_.number_in(thread.object, thread_class, name);
  };
  thread.is_daemon = field("daemon") == 1U;
  thread.priority = field("priority").value_or(0);
  Address current = thread.object;
  if (thread.walk.mounted > 0) current = objects_.handle_at(thread.address + vm_.offset("JavaThread::_vthread"));
  if (current != thread.object) thread.mounted = identity_of(current, objects_);
  if (!trusts_objects_) return;
  thread.status = field("threadStatus");
  thread.blocker = lock_at(objects_.reference_in(current, thread_class, "parkBlocker"));
}

void StoppedThreads::read_monitors(StoppedThread& thread) {
  thread.entered = lock_of_monitor(vm_.get(thread.address, "JavaThread::_current_pending_monitor"));
  thread.awaited = lock_of_monitor(vm_.get(thread.address, "JavaThread::_current_waiting_monitor"));
  std::vector<HeldObject> held = values_.monitors(thread.walk);
  // A thread that runs may still be asking for its newest monitor, or have let go of it.
  if (!held.empty() && held.front().activation == 0 && java_threads_.running(thread.address) != Running::safely)
    held.erase(held.begin());
  for (const HeldObject& monitor : held)
    thread.monitors.push_back({lock_at(monitor.object), monitor.activation, monitor.inlined});
}

// The owner is a thread's address or id, or a place on its stack. Or it is anonymous, and has the object in a list.
bool StoppedThreads::owns(Address thread, Address monitor, Address object) const {
  const uint64_t owner = vm_.word(monitor + vm_.offset("ObjectMonitor::_owner"));
  if (!vm_.has("JavaThread::_lock_stack") ||
      owner != static_cast<uint64_t>(vm_.constant("ObjectMonitor::ANONYMOUS_OWNER"))) {
    return vm_.has("JavaThread::_monitor_owner_id")
               ? owner != 0 && owner == vm_.get(thread, "JavaThread::_monitor_owner_id")
               : owner == thread || is_on_stack_of(thread, owner);
  }
  if (vm_.has("ObjectMonitor::_stack_locker") &&
      is_on_stack_of(thread, vm_.get(monitor, "ObjectMonitor::_stack_locker")))
    return true;
  const Address list = thread + vm_.offset("JavaThread::_lock_stack");
  const Address first = list + vm_.offset("LockStack::_base[0]");
  const uint64_t count = (thread + vm_.get(list, "LockStack::_top") - first) / word_size;
  return std::ranges::any_of(vm_.words(first, count), [&](uint64_t entry) {
    return lock_at(objects_.target_of(entry, false)).object == object;
  });
}

// A frame does not always show its monitors, but one that a thread waits for names its owner.
void StoppedThreads::settle_monitors() {
  std::map<Address, Address> contended;
  for (const StoppedThread& thread : threads_) {
    if (thread.entered.object != 0)
      contended[thread.entered.object] = vm_.get(thread.address, "JavaThread::_current_pending_monitor");
  }
  HashSet<Address> settled;
  for (StoppedThread& thread : threads_) {
    std::erase_if(thread.monitors, [&](const HeldMonitor& held) {
      const Address* monitor = find_in(contended, held.lock.object);
      if (monitor == nullptr) return !trusts_objects_;
      if (!owns(thread.address, *monitor, held.lock.object)) return held.lock.object != thread.awaited.object;
      settled.insert(held.lock.object);
      return false;
    });
  }
  for (const auto& entry : contended) {
    if (settled.contains(entry.first)) continue;
    const auto owner = std::ranges::find_if(
        threads_, [&](const StoppedThread& thread) { return owns(thread.address, entry.second, entry.first); });
    if (owner != threads_.end()) owner->monitors.insert(owner->monitors.begin(), {lock_at(entry.first), 0, SIZE_MAX});
  }
  // It has just been given the monitor.
  for (StoppedThread& thread : threads_) {
    if (const Address object = thread.entered.object; object != 0 && owns(thread.address, contended[object], object))
      thread.entered = {};
  }
}

// Only those that a thread is parked for. Finding the others takes a walk of the heap.
void StoppedThreads::settle_synchronizers() {
  HashMap<Address, StoppedThread*> by_object;
  for (StoppedThread& thread : threads_) by_object[thread.object] = &thread;
  by_object.erase(0);
  HashSet<Address> seen;
  for (const StoppedThread& thread : threads_) {
    if (!seen.insert(thread.blocker.object).second) continue;
    const Address owner = objects_.reference_in(
        thread.blocker.object, "java/util/concurrent/locks/AbstractOwnableSynchronizer", "exclusiveOwnerThread");
    if (StoppedThread** found = find_in(by_object, owner)) (*found)->synchronizers.push_back(thread.blocker);
  }
}

std::vector<HeldObject> StoppedThreads::references_of(const StoppedThread& thread) {
  std::vector<HeldObject> found = values_.references(thread.walk);
  if (thread.registers != nullptr) values_.add_guesses(thread.registers->words, 0, found);
  return found;
}

}  // namespace culprit::hotspot
