// The file of a bundle that says how its capture went. docs/live.md describes it.
#pragma once

#include "formats/format.h"

namespace culprit {

inline constexpr std::string_view bundle_format = "culprit-bundle";
inline constexpr int bundle_version = 1;

bool is_manifest(std::string_view head);
void read_manifest(Source& source, const ReadContext& context);

}  // namespace culprit
