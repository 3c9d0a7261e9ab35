#include "analysis/go/profile_sites.h"

namespace culprit {

Quote ProfileSite::quote() const {
  return {profile->origin.path, largest->line, frame->text(), "at " + frame->short_text()};
}

std::vector<const Profile*> profiles_of(const Process& process, ProfileKind kind) {
  std::vector<const Profile*> profiles = process.profiles;
  std::erase_if(profiles, [&](const Profile* profile) { return profile->kind != kind; });
  const auto has_total = [](const Profile* profile) { return profile->allocated_bytes > 0; };
  if (!std::ranges::all_of(profiles, has_total)) return profiles;
  if (std::ranges::all_of(profiles, [](const Profile* profile) { return profile->time.has_value(); })) {
    // A total that falls is a restart, and only the latest run counts.
    const auto falls = [](const Profile* later, const Profile* earlier) {
      return later->allocated_bytes < earlier->allocated_bytes;
    };
    const auto restart = std::adjacent_find(profiles.rbegin(), profiles.rend(), falls);
    if (restart != profiles.rend()) profiles.erase(profiles.begin(), std::next(restart).base());
  }
  std::ranges::stable_sort(profiles, {}, &Profile::allocated_bytes);
  // The text form is scaled a little differently.
  const auto is_repeat = [](const Profile* one, const Profile* other) {
    return other->allocated_bytes - one->allocated_bytes < 1e-6 * other->allocated_bytes;
  };
  profiles.erase(std::unique(profiles.begin(), profiles.end(), is_repeat), profiles.end());
  return profiles;
}

std::vector<ProfileSite> sites_of(std::span<const Profile* const> profiles, Activities& known) {
  Groups<const Frame*, ProfileSite> by_frame;
  for (size_t index = profiles.size(); index-- > 0;) {
    for (const ProfileSample& sample : profiles[index]->samples) {
      const auto depth = known.of(*sample.stack, GoWait::running).site();
      if (!depth || (index + 1 < profiles.size() && by_frame.find(sample.stack->frames[*depth]) == nullptr)) continue;
      ProfileSite& site = by_frame[sample.stack->frames[*depth]];
      site.frame = sample.stack->frames[*depth];
      site.amounts.resize(profiles.size());
      site.amounts[index] += sample.amount;
      if (index + 1 < profiles.size()) continue;
      site.profile = profiles[index];
      site.count += sample.count;
      if (site.largest == nullptr || sample.amount > site.largest->amount) site.largest = &sample;
    }
  }
  std::vector<ProfileSite> sites;
  for (auto& [frame, site] : by_frame) {
    sites.push_back(std::move(site));
  }
  std::ranges::stable_sort(sites, std::greater(),
                           [](const ProfileSite& site) { return std::pair(site.amounts.back(), site.count); });
  return sites;
}

}  // namespace culprit
