#include "formats/java/dump_builder.h"

#include <algorithm>

#include "base/scan.h"
#include "base/secrets.h"
#include "base/wording.h"
#include "formats/java/java_version.h"

namespace culprit {
namespace {

constexpr size_t longest_name = 1024;

bool is_in_object_wait(const Thread& thread) {
  if (thread.frames().empty()) return false;
  const std::string_view top = thread.frames().front()->function.view();
  return top.starts_with("java.lang.Object.wait");
}

// A thread in `Object.wait` prints `locked` for the monitor that it gave up, and compiled code does not say which
// monitor that is. It is the innermost one.
void mend_object_wait(Thread& thread) {
  if (!thread.wait) thread.wait.emplace();
  Wait& wait = *thread.wait;
  if (!wait.lock && !thread.held.empty() && thread.held.front().depth) {
    wait.lock = thread.held.front().lock;
    wait.class_name = thread.held.front().class_name;
  }
  wait.kind = thread.state == ThreadState::blocked ? WaitKind::monitor_entry : WaitKind::notification;
}

void mend_locks(Thread& thread) {
  const bool waits_for_class = thread.wait && thread.wait->kind == WaitKind::class_init;
  if (!waits_for_class && is_in_object_wait(thread)) mend_object_wait(thread);
  if (!thread.wait) return;
  Wait& wait = *thread.wait;
  if (wait.kind == WaitKind::park) return;
  // The management interface says `waiting on` for every kind of wait.
  if (wait.kind == WaitKind::notification && !is_in_object_wait(thread)) {
    const bool is_parked = thread.frames().empty() ? wait.class_name.view().starts_with("java.util.concurrent.")
                                                   : thread.frames().front()->method().starts_with("park");
    if (is_parked) wait.kind = WaitKind::park;
    if (!is_parked && thread.state == ThreadState::blocked) wait.kind = WaitKind::monitor_entry;
  }
  std::erase_if(thread.held, [&](const HeldLock& held) { return held.depth && held.lock == wait.lock; });
}

}  // namespace

ThreadDump& DumpBuilder::begin_dump(uint32_t line) {
  end_dump();
  dump_ = {.origin = context_.origin, .line = line};
  has_dump_ = true;
  return dump_;
}

void DumpBuilder::end_dump() {
  end_thread();
  if (!std::exchange(has_dump_, false) || dump_.threads.empty()) return;
  resolve_owners();
  for (const Thread& thread : dump_.threads) dump_.uptime_seconds = std::max(dump_.uptime_seconds, thread.age_seconds);
  context_.file.dumps.push_back(std::exchange(dump_, {}));
}

Thread& DumpBuilder::begin_thread(std::string_view name, uint32_t line) {
  end_thread();
  has_thread_ = true;
  Thread& thread = dump_.threads.emplace_back();
  thread.name = thread_name(name);
  thread.line = line;
  return thread;
}

void DumpBuilder::end_thread() {
  if (!std::exchange(has_thread_, false)) return;
  thread().listing = listing_.take_listing();
  mend_locks(thread());
}

bool DumpBuilder::add_frame(std::string_view text, FrameSyntax syntax, uint32_t line) {
  if (!listing_.add(text, syntax, line - thread().line)) return false;
  if (dump_.runtime.version.empty() && frames().size() == 1) {
    dump_.runtime = java_runtime(jdk_version_in_frame(text), context_.dictionary.symbols);
  }
  return true;
}

void DumpBuilder::hold(const LockText& lock, std::optional<uint32_t> depth) {
  if (lock.lock) thread().held.push_back({*lock.lock, class_name(lock.class_name), depth});
}

void DumpBuilder::hold_in_last_frame(const LockText& lock) {
  hold(lock, static_cast<uint32_t>(std::max<size_t>(frames().size(), 1) - 1));
}

void DumpBuilder::wait_for(const LockText& lock, std::optional<WaitKind> kind) {
  thread().wait = {
      .kind = kind.value_or(WaitKind::notification), .lock = lock.lock, .class_name = class_name(lock.class_name)};
}

void DumpBuilder::name_owner(OwnerText owner) {
  if (owner.id || owner.name) named_owners_.emplace_back(dump_.index_of(thread()), std::move(owner));
}

Symbol intern_thread_name(std::string_view text, const ReadContext& context) {
  if (text.size() <= longest_name && !may_hold_secret(text)) return context.intern(text);
  return context.intern(shortened(mask_secrets(text.substr(0, 2 * longest_name)), longest_name));
}

Symbol DumpBuilder::class_name(std::string_view text) {
  text = text.substr(0, longest_name);
  if (!contains(text, "/")) return context_.intern(text);
  std::string dotted(text);
  std::ranges::replace(dotted, '/', '.');
  return context_.intern(dotted);
}

void DumpBuilder::resolve_owners() {
  if (named_owners_.empty()) return;
  HashMap<uint64_t, ThreadIndex> by_id;
  HashMap<Symbol, std::optional<ThreadIndex>> by_unique_name;
  for (const Thread& thread : dump_.threads) {
    if (thread.id) by_id.emplace(*thread.id, dump_.index_of(thread));
    const auto [entry, is_first] = by_unique_name.emplace(thread.name, dump_.index_of(thread));
    if (!is_first) entry->second.reset();
  }
  for (const auto& [waiter, owner] : std::exchange(named_owners_, {})) {
    std::optional<Wait>& wait = dump_.threads[waiter].wait;
    if (!wait) continue;
    if (const auto* index = owner.id ? find_in(by_id, *owner.id) : nullptr) {
      wait->owner = *index;
    } else if (const auto* named = owner.name ? find_in(by_unique_name, thread_name(*owner.name)) : nullptr) {
      wait->owner = *named;
    }
  }
}

}  // namespace culprit
