#pragma once

#include <string>
#include <vector>

#include "base/progress.h"
#include "input/source.h"

namespace culprit {

struct InputFile {
  std::string path;         // `-` is standard input
  std::string skip_reason;  // set for what a folder holds that should not be opened, such as a socket
};

// The files under these paths, each once, in natural order. Throws UsageError for a path that does not exist.
std::vector<InputFile> list_files(const std::vector<std::string>& paths);

// A file that cannot be opened gives an empty source with an error.
Source open_file(const std::string& path, Progress& progress);

}  // namespace culprit
