#pragma once

#include "capture/descriptor.h"
#include "model/history.h"

namespace culprit {

// A history, in memory and in a file that only this watcher writes to. A sample is appended. Any other change goes to a
// new file that then takes the place of the old, so that a kill leaves one or the other.
class HistoryFile {
 public:
  // Opens or makes it. Throws UsageError if another watcher has it, or it is anything but a history that this release
  // can go on with. The file is then unchanged.
  HistoryFile(std::string path, SymbolTable& symbols);

  [[nodiscard]] const std::string& path() const { return path_; }
  // What was lost when it was opened.
  [[nodiscard]] const std::vector<std::string>& problems() const { return problems_; }
  // Why the file is behind, or empty. Each sample makes another try.
  [[nodiscard]] const std::string& failure() const { return failure_; }

  // Goes on with the run if the history has it, and else begins it. Returns whether it goes on.
  bool resume_or_begin(const WatchedRun& run);
  WatchedRun& run() { return history_.runs.back(); }
  [[nodiscard]] const WatchedRun& run() const { return history_.runs.back(); }
  std::vector<KeptBundle>& bundles() { return history_.bundles; }

  void add(WatchSample sample);
  // After any other change.
  void save();

 private:
  void open_and_lock();
  [[nodiscard]] bool is_displaced() const;
  [[nodiscard]] bool replace_file();

  std::string path_;
  Descriptor file_;
  History history_;
  std::vector<std::string> problems_;
  std::string failure_;
  size_t appended_ = 0;
};

}  // namespace culprit
