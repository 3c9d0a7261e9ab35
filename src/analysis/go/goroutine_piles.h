#pragma once

#include "analysis/growth.h"

namespace culprit {

// The goroutines that run one function and wait at one line, followed through a series.
struct GoroutinePile {
  Sightings members;          // in the latest dump, oldest first
  std::vector<size_t> sizes;  // in each dump that counts
  std::optional<double> seconds_observed;
  size_t intervals_grown = 0;
  bool still_grows = false;
  std::optional<double> per_second;
  // From one dump to the next, where both have ids:
  size_t stayed = 0;
  size_t left = 0;

  size_t proven_leaked = 0;  // by the collector
  size_t orphans = 0;        // whose parents were many, and have ended
  uint32_t longest_minutes = 0;
  size_t waited_for_minutes = 0;
  bool has_even_ages = false;     // their waits began at all times, up to now
  bool has_even_ids = false;      // they were started now and then among others, up to now
  bool is_fixed_set = false;      // they were started in a row, by a goroutine that is still there
  bool has_slot_holders = false;  // others are past that line, so it is a queue for a semaphore
  // Each goes with a connection or stream that is still open, so their number is that of the clients.
  bool is_attended = false;

  [[nodiscard]] const Sighting& member() const { return *members[members.size() / 2]; }
  [[nodiscard]] size_t growth() const { return sizes.back() - std::min(sizes.front(), sizes.back()); }
  [[nodiscard]] bool has_ids() const { return member().thread->id.has_value(); }
  [[nodiscard]] bool is_locked() const { return member().goroutine->is_locked_to_thread; }
  // Seen to grow in dump after dump, while those that are there stay.
  [[nodiscard]] bool is_growing() const;
};

// Whether there are one, two, three or four of one for each of the other, as with the goroutines of a connection.
bool are_in_step(const GoroutinePile& one, const GoroutinePile& other);

// The largest piles, largest first.
std::vector<GoroutinePile> goroutine_piles_of(const Series& series, std::span<const Profile* const> profiles);

}  // namespace culprit
