#include "capture/jvm/dump_hints.h"

#include "base/scan.h"
#include "base/secrets.h"

namespace culprit {

DumpHints hints_in(std::string_view dump) {
  const std::string_view finalizer = before(after(dump, "\n\"Finalizer\" "), "\n\n");
  return {contains_any(dump, {"\"VirtualThread-unp", "Carrying virtual thread", "Continuation.run"}) ||
              (contains(dump, "\"VirtualThread-unblocker") && contains(dump, "\"ForkJoinPool-1-worker-")),
          contains_any(dump, {"FairSync)", "NonfairSync)"}) && contains_any(dump, {"Lock.lock", "Lock.tryLock"}),
          !finalizer.empty() && !contains(finalizer, "ReferenceQueue.remove"),
          contains(dump, "\n\"JFR Recorder Thread\" ")};
}

std::string with_names_masked(std::string_view dump) {
  std::string masked;
  masked.reserve(dump.size());
  while (!dump.empty()) {
    const std::string_view line = take_field(dump, '\n');
    // The name is the last thing in quotes, in text and in JSON.
    const size_t end = line.rfind('"');
    if (end == std::string_view::npos || !may_hold_secret(line)) {
      masked += line;
    } else {
      masked.append(mask_secrets(line.substr(0, end))).append(line.substr(end));
    }
    masked += '\n';
  }
  return masked;
}

}  // namespace culprit
