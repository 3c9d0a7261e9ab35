#pragma once

#include <list>

#include "app/exploration.h"
#include "input/confinement.h"

namespace culprit {

// Keeps the last few sets of evidence loaded, for as long as their files stay as they were. For one thread at a time.
class EvidenceShelf {
 public:
  EvidenceShelf(const std::vector<std::string>& folders, ReadSettings settings);

  [[nodiscard]] const Confinement& confinement() const { return confinement_; }
  // Valid until the next call. Throws UsageError for a path that may not be read, and if none holds evidence.
  Exploration& open(const std::vector<std::string>& paths, Progress& progress);

 private:
  struct Loaded {
    std::vector<std::string> paths;
    std::vector<std::pair<uintmax_t, std::filesystem::file_time_type>> versions;
    std::unique_ptr<Exploration> exploration;
  };

  Confinement confinement_;
  ReadSettings settings_;
  std::list<Loaded> loaded_;  // the last used first
};

}  // namespace culprit
