#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "input/files.h"

namespace culprit {

// Reads only the regular files that lie under some folders once all links are followed, and none of /proc or /sys.
class Confinement {
 public:
  // Throws UsageError for one that is no folder.
  explicit Confinement(const std::vector<std::string>& folders);

  [[nodiscard]] const std::vector<std::string>& folders() const { return folders_; }
  // A relative path starts at the first folder that has it. Throws UsageError for a path that is outside or missing,
  // without saying which.
  [[nodiscard]] std::vector<InputFile> list(const std::vector<std::string>& paths) const;
  // What may not be read gives an empty source with an error.
  [[nodiscard]] Source open(const std::string& path) const;

 private:
  // Its true path, or nothing if it may not be read.
  [[nodiscard]] std::optional<std::string> resolve(const std::filesystem::path& path) const;

  std::vector<std::string> folders_;
};

}  // namespace culprit
