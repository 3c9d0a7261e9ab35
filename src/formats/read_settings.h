#pragma once

#include <string>

#include "base/workspace.h"
#include "input/unpack.h"

namespace culprit {

// Visits the files that can be made from a core file.
using CoreReader = std::function<void(const std::string& path, Source&, Workspace&, const MemberVisitor&)>;

// What reading large files may use, and what it keeps.
struct ReadSettings {
  size_t jobs = 0;  // 0 for one per core
  std::shared_ptr<Workspace> workspace = std::make_shared<Workspace>(UINT64_MAX);
  std::string index_folder;     // empty for none
  bool tallies_events = false;  // of recordings, which spares whoever shows them a second reading
  size_t most_tallied = 0;      // of each type in a file, for a report that makes do with estimates; 0 for all
  CoreReader read_core;
};

}  // namespace culprit
