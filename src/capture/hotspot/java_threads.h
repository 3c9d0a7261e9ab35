// The JVM's Java threads, each known by the address of its `JavaThread`.
#pragma once

#include <vector>

#include "capture/hotspot/objects.h"

namespace culprit::hotspot {

// What a thread runs, as far as a safepoint cares.
enum class Running : uint8_t {
  safely,  // blocked or in native code: no safepoint waits for it
  java,
  vm,  // or on its way from one state to another
};

struct ThreadIdentity {
  std::string name;
  uint64_t id = 0;  // `Thread.getId()`
};

inline constexpr std::string_view thread_class = "java/lang/Thread";

ThreadIdentity identity_of(Address object, const Objects& objects);

class JavaThreads {
 public:
  explicit JavaThreads(const Vm& vm);

  // Threads come and go meanwhile, so one of these may be gone by the time it is read.
  [[nodiscard]] std::vector<Address> all() const;
  [[nodiscard]] Running running(Address thread) const;
  // Inside the JVM's own pid namespace.
  [[nodiscard]] int native_id(Address thread) const;
  // Its `java.lang.Thread`. For a virtual thread it is the carrier's.
  [[nodiscard]] Address object_of(Address thread, const Objects& objects) const;

 private:
  const Vm& vm_;
  uint64_t state_offset_;
  std::map<uint64_t, Running> unsafe_states_;
};

}  // namespace culprit::hotspot
