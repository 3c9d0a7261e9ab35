#pragma once

#include <string>

#include "capture/capture.h"

namespace culprit {

// `culprit-web3-4711-20270131T100000Z`, for a capture that starts now.
std::string bundle_name(const Target& target);

// Ends the capture's bundle with its manifest. `failure` is why it stopped early, if it did.
void add_manifest(Capture& capture, const std::string& failure);

// Writes a `.tar.gz` of one folder with this name, for its owner only. An empty path means standard output.
// The file appears whole or not at all. Throws CaptureError.
void save_bundle(const Bundle& bundle, const std::string& name, const std::string& path);

}  // namespace culprit
