#include "capture/cgroup.h"

#include <fmt/core.h>

#include "base/cgroups.h"
#include "base/scan.h"

namespace culprit {

std::vector<CgroupFile> cgroup_files(const Target& target, std::string_view name) {
  constexpr size_t most_bytes = 16'384;
  const std::string_view controller = before(name, ".");
  const std::vector<std::string> folders = cgroup_folders(target.read("cgroup").value_or(""), controller);
  std::vector<CgroupFile> files;
  const auto add = [&](const std::string& path, const Descriptor& file) {
    if (auto text = file.read_all(most_bytes)) files.push_back({path, std::move(*text)});
  };
  for (const std::string& folder : folders) {
    const std::string path = fmt::format("{}/{}", folder, name);
    add(path, Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)));
  }
  if (!files.empty()) return files;
  // From a neighbouring container, only the process's own mount shows them.
  for (const std::string& path :
       {fmt::format("/sys/fs/cgroup/{}", name), fmt::format("/sys/fs/cgroup/{}/{}", controller, name)})
    add(path, target.open_regular(path));
  return files;
}

}  // namespace culprit
