#include "base/cgroups.h"

#include <fmt/core.h>

#include "base/scan.h"

namespace culprit {

std::vector<std::string> cgroup_folders(std::string_view memberships, std::string_view controller) {
  std::vector<std::string> folders;
  // `0::/system.slice/app.service`, or in version 1 `4:cpu,cpuacct:/docker/1f3a`.
  while (!memberships.empty()) {
    std::string_view group = after(take_field(memberships, '\n'), ":");
    const std::string_view controllers = take_field(group, ':');
    if (!controllers.empty() && !contains(fmt::format(",{},", controllers), fmt::format(",{},", controller))) continue;
    // The process is outside the reader's own cgroup namespace.
    if (contains(group, "/..")) continue;
    drop_suffix(group, "/");
    for (bool is_top = false; !is_top; group = group.substr(0, contains(group, "/") ? group.rfind('/') : 0)) {
      folders.push_back(
          fmt::format("/sys/fs/cgroup{}{}", controllers.empty() ? "" : "/" + std::string(controller), group));
      is_top = group.empty();
    }
  }
  return folders;
}

}  // namespace culprit
