// The part of `thread-leak` that reads recordings.
#pragma once

#include "analysis/jfr/start_sites.h"
#include "diagnosis/rule.h"

namespace culprit {

class ThreadOrigins {
 public:
  explicit ThreadOrigins(const Facts& facts);

  // Adds the sites that started these leaked threads to their finding. Returns whether there are any.
  bool trace(const Sightings& leaked, Finding& finding);
  // Adds a finding for each leaking site that `trace` has not named, or for a number of threads that grows with
  // no site to show.
  void report_rest(Findings& findings);

 private:
  void report_count(Findings& findings) const;
  void describe(const StartSite& site, bool leads, Finding& finding);

  const Facts& facts_;
  RecordingFacts recording_;
  std::vector<StartSite> sites_;
  HashSet<const StartSite*> named_;
};

}  // namespace culprit
