#pragma once

#include <optional>
#include <string>

#include "formats/thread_text/thread_header.h"

namespace culprit {

// What has been seen of a dump, from which follows whether any of it is missing.
struct DumpMarks {
  std::optional<HeaderDialect> dialect;
  std::optional<size_t> stated_java_threads;
  size_t java_threads = 0;
  size_t broken_frames = 0;
  bool follows_stack = false;
  bool has_banner = false;
  bool has_vm_thread = false;  // HotSpot lists its own threads last
  bool has_end = false;
  bool has_cut_stack = false;
  bool is_report_alone = false;
  std::string stated_lack;
  uint32_t last_line = 0;

  [[nodiscard]] DumpTraits traits() const;
  [[nodiscard]] bool has_all_java_threads() const;
  // Completes "the dump at line 12 ...", or is empty when nothing is missing.
  [[nodiscard]] std::string describe_loss(const ThreadDump& dump) const;

 private:
  [[nodiscard]] bool lacks_start() const;
  [[nodiscard]] bool lacks_stated_threads() const;
};

}  // namespace culprit
