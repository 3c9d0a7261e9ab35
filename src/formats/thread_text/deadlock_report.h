// The JVM's own report of the cycles that it found. It is the only place that names the owner of a
// java.util.concurrent lock when the dump was taken without `-l`.
//
//   Found one Java-level deadlock:
//   "debit-1":
//     waiting for ownable synchronizer 0x00000000ffd3bdb8, (a java.util.concurrent.locks.ReentrantLock$NonfairSync),
//     which is held by "credit-1"
#pragma once

#include <string>
#include <vector>

#include "formats/java/dump_builder.h"

namespace culprit {

class DeadlockReport {
 public:
  // Called at each `Found one Java-level deadlock:`.
  void begin_cycle();
  bool claim(const Line& line);
  // The name in a line that opens one of the stacks that the report repeats.
  [[nodiscard]] std::optional<std::string_view> repeated_thread(std::string_view text) const;

  // Records the reported waits in the open dump, adding the threads that it does not list by name. Starts afresh.
  void apply(DumpBuilder& builder);

 private:
  struct Entry {
    std::string waiter;
    std::string owner;
    std::string class_name;
    std::optional<LockId> lock;
    WaitKind kind = WaitKind::monitor_entry;
    uint32_t line = 0;
  };
  using Cycle = std::vector<Entry>;

  std::vector<Cycle> cycles_;
  enum class Section : uint8_t { none, waits, stacks } section_ = Section::none;
};

}  // namespace culprit
