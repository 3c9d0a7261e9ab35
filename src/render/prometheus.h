#pragma once

#include <set>

#include "view/watch_status.h"

namespace culprit {

// Prometheus's text format.
class MetricsWriter {
 public:
  std::string render(const WatchStatus& status);

 private:
  void write_families(const WatchSample& sample, std::string& text);

  // Every label value is a series that Prometheus keeps, so there are only so many, however threads are named.
  std::set<std::string> family_labels_;
};

}  // namespace culprit
