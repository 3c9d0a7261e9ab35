#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "capture/target.h"

namespace culprit {

struct CgroupFile {
  std::string path;
  std::string text;
};

// A file such as `pids.max` at each level that has it, from the cgroup of the process upwards.
std::vector<CgroupFile> cgroup_files(const Target& target, std::string_view name);

}  // namespace culprit
