#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/progress.h"

namespace culprit {

// Where a process serves `net/http/pprof`.
struct PprofEndpoint {
  std::string address;  // numeric
  uint16_t port = 0;
  std::string host;         // `localhost:6060`: the only part that may be shown
  std::string folder;       // `/debug/pprof/`
  std::string credentials;  // `user:password`, or empty
};

// From `http://localhost:6060`, `:6060`, or the URL of any of the profiles. Throws UsageError.
PprofEndpoint parse_pprof_url(std::string_view url);

struct PprofLimits {
  double seconds = 15;
  size_t bytes = size_t{128} << 20U;
};

struct PprofReply {
  int status = 0;  // 0 if no whole answer came
  std::string body;
  std::string failure;  // empty for the status 200
};

// Asks for a page such as `goroutine?debug=2`. It follows no redirect, and uses no proxy and no name server.
PprofReply fetch_pprof(const PprofEndpoint& endpoint, std::string_view page, const Progress& progress,
                       const PprofLimits& limits = {});

}  // namespace culprit
