#pragma once

#include <optional>
#include <string_view>

#include "model/thread_dump.h"

namespace culprit {

enum class HeaderDialect : uint8_t {
  unsure,          // "main"
  hotspot,         // "main" #1 [3694] prio=5 os_prio=0 cpu=97.58ms elapsed=2.19s tid=0x7f22a0018870 nid=3694 runnable
  management,      // "main" prio=5 Id=1 BLOCKED on java.lang.Object@214c265e owned by "x" Id=13, or "main" - Thread t@1
  dump_file,       // #1 "main" virtual WAITING 2027-01-01T22:48:34.302Z
  android,         // "main" prio=5 tid=1 Blocked, or "main" sysTid=9955
  serviceability,  // Thread 23893: (state = BLOCKED), or ----------------- 23893 -----------------
};

// The line that opens a thread.
struct ThreadHeader {
  HeaderDialect dialect = HeaderDialect::unsure;
  std::string_view name;
  std::string_view status;  // what follows the attributes: `in Object.wait()`, `WAITING on ...`
  ThreadState state = ThreadState::unknown;
  std::optional<uint64_t> id;
  std::optional<uint32_t> native_id;
  std::optional<uint64_t> address;  // of HotSpot's own structure for the thread
  std::optional<double> cpu_seconds;
  std::optional<double> age_seconds;
  bool is_daemon = false;
  bool is_virtual = false;
};

std::optional<ThreadHeader> parse_thread_header(std::string_view text);

}  // namespace culprit
