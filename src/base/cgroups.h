#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace culprit {

// The folders that may hold a controller's files for a process, nearest first, by the text of its /proc/PID/cgroup.
// A container may see its own cgroup at the top, and none of the folders on the way.
std::vector<std::string> cgroup_folders(std::string_view memberships, std::string_view controller);

}  // namespace culprit
