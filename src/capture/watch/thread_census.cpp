#include "capture/watch/thread_census.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/scan.h"
#include "base/secrets.h"

namespace culprit {

void ThreadCensus::read_name(const Target& target, Member& member) const {
  const std::optional<std::string> text = target.read(fmt::format("task/{}/comm", member.id));
  if (!text) return;
  const std::string name(trim(*text));
  const auto [family, owner] = namer_(may_hold_secret(name) ? mask_secrets(name) : name);
  member.family = {};
  family.copy(member.family.data(), member.family.size() - 1);
  member.owner = owner.empty() ? 0 : static_cast<uint32_t>(TextHash()(owner)) | 1U;
  member.readings = std::min(member.readings + 1, 2);
}

std::optional<std::vector<FamilyCount>> ThreadCensus::take(const Target& target) {
  const std::vector<int> ids = target.numbers_in("task");
  if (ids.empty()) return std::nullopt;
  // A new thread has its parent's name for a moment, so it is read twice. Some threads rename themselves, and ids are
  // used again, so a part of the others is read each time too.
  constexpr size_t names_a_round = 100;
  const size_t rounds = ids.size() / names_a_round + 1;
  ++round_;
  std::vector<Member> members;
  members.reserve(ids.size());
  for (const int id : ids) {
    const auto known = std::ranges::lower_bound(members_, id, {}, &Member::id);
    Member member = known != members_.end() && known->id == id ? *known : Member{id};
    if (member.readings < 2 || members.size() % rounds == round_ % rounds) read_name(target, member);
    if (member.readings > 0) members.push_back(member);
  }

  TextMap<FamilyCount> counts;
  HashSet<std::pair<size_t, uint32_t>> owners;
  for (const Member& member : members) {
    FamilyCount& count = counts[member.family_name()];
    count.low = ++count.high;
    if (member.owner != 0 && owners.emplace(TextHash()(member.family_name()), member.owner).second) ++count.pools;
  }
  for (const Member& member : members_) {
    if (!std::ranges::binary_search(ids, member.id)) ++counts[member.family_name()].ended;
  }
  std::vector<FamilyCount> families;
  for (auto& [name, count] : counts) {
    if (count.high < 2) continue;
    count.name = name;
    families.push_back(std::move(count));
  }
  members_ = std::move(members);
  return families;
}

}  // namespace culprit
