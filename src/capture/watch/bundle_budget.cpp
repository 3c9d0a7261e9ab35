#include "capture/watch/bundle_budget.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/scan.h"

namespace culprit {
namespace {

// The list comes from a file, and so a name is not trusted to stay in the folder.
bool is_still_there(KeptBundle& bundle, const std::filesystem::path& folder) {
  const std::string_view name = bundle.name;
  struct stat status {};
  if (!name.starts_with("culprit-") || !name.ends_with(".tar.gz") || contains_any(name, {"/", {"\0", 1}}) ||
      lstat((folder / name).c_str(), &status) != 0 || !S_ISREG(status.st_mode))
    return false;
  if (bundle.bytes == 0) bundle.bytes = static_cast<uint64_t>(status.st_size);
  return bundle.bytes == static_cast<uint64_t>(status.st_size);
}

}  // namespace

std::vector<std::string> keep_within_budget(std::vector<KeptBundle>& bundles, const std::filesystem::path& folder,
                                            uint64_t budget_bytes) {
  constexpr size_t most_bundles = 100;
  std::vector<std::string> deleted;
  std::vector<KeptBundle> kept;
  uint64_t bytes = 0;
  bool is_full = false;
  for (auto bundle = bundles.rbegin(); bundle != bundles.rend(); ++bundle) {
    bool stays = is_still_there(*bundle, folder);
    if (stays && bundle->bytes <= budget_bytes) {
      bytes += bundle->bytes;
      is_full |= bytes > budget_bytes || kept.size() >= most_bundles;
    }
    if (stays && (is_full || bundle->bytes > budget_bytes) && unlink((folder / bundle->name).c_str()) == 0) {
      deleted.push_back(bundle->name);
      stays = false;
    }
    if (stays || bundle == bundles.rbegin()) kept.push_back(*bundle);
  }
  bundles.assign(kept.rbegin(), kept.rend());
  return deleted;
}

}  // namespace culprit
