#pragma once

#include <filesystem>

#include "model/history.h"

namespace culprit {

// Brings the list in line with the folder, and deletes its oldest bundles until the rest fit. A bundle that would not
// fit even alone goes first. Only a listed file that still has its listed size is ever deleted, so a bundle is kept by
// renaming it. The last entry stays listed, for its time. Returns the names of those deleted.
std::vector<std::string> keep_within_budget(std::vector<KeptBundle>& bundles, const std::filesystem::path& folder,
                                            uint64_t budget_bytes);

}  // namespace culprit
