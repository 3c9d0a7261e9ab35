#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/os_sample.h"

namespace culprit {

// Reads a span as `top` and `ps` print it: `1:02.35`, `10:01:02`, `3-10:01:02` or `62`.
std::optional<double> parse_time_span(std::string_view text);

// The STIME column of `ps`: `23:02` for today, `Jan01` for earlier days.
class StartColumn {
 public:
  void add(size_t task, std::string_view text);
  // Sets each task's start, if the column is fine enough to tell anything.
  void apply(std::vector<Task>& tasks) const;

 private:
  struct Start {
    size_t task = 0;
    double seconds = 0;  // into the day, or into the year for an earlier day
    bool is_today = false;
  };
  std::vector<Start> starts_;
};

}  // namespace culprit
