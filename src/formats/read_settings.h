#pragma once

#include <string>

#include "base/workspace.h"

namespace culprit {

// What reading a heap dump may use.
struct ReadSettings {
  size_t jobs = 0;  // 0 for one per core
  std::shared_ptr<Workspace> workspace = std::make_shared<Workspace>(UINT64_MAX);
  std::string index_folder;  // empty for none
};

}  // namespace culprit
