#pragma once

#include <vector>

#include "analysis/facts.h"

namespace culprit {

// The samples of a kind of profile that share a place in the code, through all such profiles of the process.
struct ProfileSite {
  const Frame* frame = nullptr;  // the application's nearest, or else a library's
  const Profile* profile = nullptr;
  const ProfileSample* largest = nullptr;  // in the last profile
  double count = 0;
  std::vector<double> amounts;  // in each profile

  [[nodiscard]] double growth() const { return amounts.back() - amounts.front(); }
  [[nodiscard]] Quote quote() const;
};

// In time order. A heap profile changes only with a collection, so one that repeats the one before is left out.
std::vector<const Profile*> profiles_of(const Process& process, ProfileKind kind);

// Largest first, by the last of the profiles.
std::vector<ProfileSite> sites_of(std::span<const Profile* const> profiles, Activities& known);

}  // namespace culprit
