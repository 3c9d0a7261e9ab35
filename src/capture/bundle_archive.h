#pragma once

#include <string>

#include "capture/capture.h"

namespace culprit {

// `culprit-web3-4711-20270131T100000Z`, for a capture that starts now.
std::string bundle_name(pid_t pid);

struct CaptureFacts {
  pid_t pid = 0;
  pid_t inner_pid = 0;
  double seconds = 0;   // that it has taken
  std::string failure;  // why it stopped early, if it did
};

// Ends a bundle.
void add_manifest(Bundle& bundle, const CaptureFacts& facts);

// Writes a `.tar.gz` of one folder with this name, for its owner only. An empty path means standard output.
// The file appears whole or not at all. Throws CaptureError.
void save_bundle(const Bundle& bundle, const std::string& name, const std::string& path);

}  // namespace culprit
