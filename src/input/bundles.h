#pragma once

#include <string>
#include <vector>

#include "input/files.h"

namespace culprit {

// Fewer than this are read together, which lets evidence join across folders in every way that it can.
inline constexpr size_t fewest_bundles = 8;

// Files that probably hold all the evidence about their processes.
struct InputBundle {
  std::string name;  // of the folder or archive; empty for the files that lie between those
  std::vector<InputFile> files;
};

struct Bundling {
  std::vector<InputBundle> bundles;
  // For each folder that was split, the positions of its first bundle and past its last.
  std::vector<std::pair<size_t, size_t>> split_folders;
};

// An archive is a bundle, and so is a folder, unless it holds `fewest_bundles` itself. There are none if one of the
// paths can be read only once. Throws UsageError for a path that does not exist.
Bundling list_bundles(const std::vector<std::string>& paths);

}  // namespace culprit
