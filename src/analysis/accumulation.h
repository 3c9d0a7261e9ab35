#pragma once

#include <optional>
#include <vector>

#include "analysis/growth.h"

namespace culprit {

// The signs that the threads of a cohort are piling up.
struct Accumulation {
  Sightings threads;  // those of the cohort that belong to the pile, oldest first
  size_t owners = 0;  // executors, or threads that stand alone
  bool is_one_pool = false;

  // From several dumps
  std::vector<size_t> sizes;
  size_t new_owners = 0;
  size_t ended = 0;  // not counting those that only live for a moment
  size_t intervals_grown = 0;
  std::optional<double> seconds_observed;

  // From the threads' ages or, without those, the order of their ids
  std::optional<Births> births;
  bool births_are_ids = false;
  double now = 0;                   // on the scale of the births
  bool has_lost_no_number = false;  // their numbers run from the first without a gap, so none has ever ended

  [[nodiscard]] size_t growth() const { return sizes.back() - std::min(sizes.front(), sizes.back()); }
  // Started in many waves, throughout the time since the first.
  [[nodiscard]] bool is_steady() const;
};

// Nothing for a cohort of fewer than `fewest` threads, or for a pool that only grows with its load.
std::optional<Accumulation> accumulation_of(const Cohort& cohort, const Series& series, size_t fewest);

}  // namespace culprit
