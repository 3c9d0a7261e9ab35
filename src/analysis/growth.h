#pragma once

#include <optional>
#include <vector>

#include "analysis/series.h"

namespace culprit {

// When the members of a group were started, as far as their ages tell.
struct Births {
  double first_seconds = 0;  // since the process started
  double median_seconds = 0;
  double last_seconds = 0;
  size_t count = 0;
  size_t waves = 0;  // births that are well apart in time; a burst is one wave
  double longest_gap_seconds = 0;
  bool is_regular = false;  // the gaps are alike, as when a timer causes them

  [[nodiscard]] double span_seconds() const { return last_seconds - first_seconds; }
  [[nodiscard]] std::optional<double> per_second() const;
  // They fall throughout the time since the first, with old and young about equally common. Where members also end,
  // the young outnumber the old; where they are started on first use, the old outnumber the young.
  [[nodiscard]] bool are_spread_up_to(double now) const;
};

std::optional<Births> births_of(std::vector<double> birth_seconds);

// Threads of one family that do the same job, followed through a series.
struct Cohort {
  Sightings alive;            // in the last dump
  Sightings ended;            // as they were last seen
  std::vector<size_t> sizes;  // in each dump
};

// The threads of a series by family and job. Threads with names all of their own are grouped by where they are.
std::vector<Cohort> cohorts_of(const Series& series);

// Threads that stand or fall together: the workers of one executor, or a thread by itself.
std::vector<Sightings> owners_of(const Sightings& threads);

}  // namespace culprit
