#include "formats/thread_text/dump_marks.h"

#include <fmt/core.h>

#include "base/wording.h"
#include "formats/java/dump_builder.h"

namespace culprit {

DumpTraits DumpMarks::traits() const {
  switch (dialect.value_or(is_report_alone ? HeaderDialect::hotspot : HeaderDialect::unsure)) {
    case HeaderDialect::hotspot:
      return {"jstack"};
    case HeaderDialect::dump_file:
      return dump_file_traits;
    case HeaderDialect::android:
      return {.tool = "Android", .is_atomic = false};
    case HeaderDialect::serviceability:
      return {"jhsdb"};
    default:
      return management_traits;
  }
}

bool DumpMarks::lacks_start() const { return dialect == HeaderDialect::hotspot && !has_banner && follows_stack; }

// The stated number includes threads that are just starting or ending, and have no entry.
bool DumpMarks::lacks_stated_threads() const {
  constexpr size_t in_transit = 3;
  return java_threads + in_transit + java_threads / 20 < stated_java_threads.value_or(0);
}

bool DumpMarks::has_all_java_threads() const { return has_vm_thread && !lacks_stated_threads() && !lacks_start(); }

std::string DumpMarks::describe_loss(const ThreadDump& dump) const {
  if (is_report_alone) return "is a deadlock report without the threads around it";
  if (!stated_lack.empty()) return "is partial: " + stated_lack;
  if (dump.threads.empty()) {
    return has_banner ? "has no thread that can be read: it is cut short, or was escaped or reformatted on its way here"
                      : "";
  }
  const size_t stated = stated_java_threads.value_or(0);
  const std::string holdings =
      java_threads < stated ? fmt::format("{} of its {}", format_count(java_threads), counted(stated, "Java thread"))
                            : counted(dump.listed_threads(), "thread");
  // The closing line came with JDK 6.
  const bool prints_end = has_banner && dump.runtime.java_release >= 6;
  const bool expects_end =
      dialect == HeaderDialect::hotspot ? prints_end || !has_vm_thread : dialect == HeaderDialect::android;
  if (!has_end && (expects_end || has_cut_stack))
    return fmt::format("is cut short at line {}, after {}", last_line, holdings);
  if (lacks_start()) return fmt::format("has lost its beginning, and holds {}", holdings);
  // One or two lines can be broken by other output.
  if (broken_frames > 2)
    return fmt::format("has {} that cannot be read; were its lines wrapped?", counted(broken_frames, "frame"));
  return lacks_stated_threads() ? fmt::format("holds only {}; were lines dropped or wrapped?", holdings) : "";
}

}  // namespace culprit
