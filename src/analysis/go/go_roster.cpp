#include "analysis/go/go_roster.h"

#include <algorithm>

#include "analysis/known_frames.h"

namespace culprit {

GoRoster::GoRoster(const ThreadDump& dump) {
  HashSet<const Listing*> listings;
  std::vector<std::pair<uint64_t, ThreadIndex>> ids;
  for (const Thread& thread : dump.threads) {
    listings.insert(thread.listing);
    if (thread.id) ids.emplace_back(*thread.id, dump.index_of(thread));
  }
  constexpr std::ptrdiff_t most_members = 256;
  const auto last = ids.begin() + std::min(std::ssize(ids), most_members);
  std::partial_sort(ids.begin(), last, ids.end());
  for (const auto& [id, index] : std::span(ids.begin(), last)) {
    const Goroutine& goroutine = dump.goroutines[index];
    const auto receivers = dump.receivers_of(goroutine);
    members_.push_back(
        {id, goroutine.created_by, goroutine.parent_id, receivers.empty() ? Receiver{} : receivers.back()});
  }
  // What every Go server runs says nothing.
  for (const Listing* listing : listings) {
    const auto& frames = listing->stack->frames;
    const auto own = std::find_if(frames.rbegin(), frames.rend(),
                                  [](const Frame* frame) { return !look_up(*frame).is_standard_go; });
    if (own != frames.rend()) files_.insert((*own)->file);
  }
}

size_t GoRoster::old_ones_missing_from(const GoRoster& other) const {
  return static_cast<size_t>(std::ranges::count_if(members_, [&](const Member& ours) {
    const auto theirs = std::ranges::lower_bound(other.members_, ours.id, {}, &Member::id);
    return theirs != other.members_.end() && theirs->id != ours.id;
  }));
}

std::optional<size_t> GoRoster::agreement_with(const GoRoster& other) const {
  size_t same_objects = 0;
  size_t other_objects = 0;
  for (const Member& ours : members_) {
    const auto theirs = std::ranges::lower_bound(other.members_, ours.id, {}, &Member::id);
    if (theirs == other.members_.end() || theirs->id != ours.id) continue;
    if (ours.created_by != nullptr && theirs->created_by != nullptr &&
        (ours.created_by != theirs->created_by || ours.parent_id != theirs->parent_id))
      return std::nullopt;
    if (ours.outermost.frame != nullptr && ours.outermost.frame == theirs->outermost.frame)
      ++(ours.outermost.address == theirs->outermost.address ? same_objects : other_objects);
  }
  // A worker goes from one object to the next, and an object on a stack moves with it.
  // Goroutines end between two dumps, but old ones cannot appear, beyond the few ids that a core has put by.
  constexpr size_t put_by = 32;
  const bool have_old_ones_appeared =
      same_objects == 0 && std::min(old_ones_missing_from(other), other.old_ones_missing_from(*this)) > put_by;
  const bool is_other_run =
      same_objects == 0 ? other_objects > 1 : other_objects > 8 * same_objects && same_objects < 2;
  return is_other_run || have_old_ones_appeared || !is_same_program(other) ? std::nullopt : std::optional(same_objects);
}

bool GoRoster::is_same_program(const GoRoster& other) const {
  const auto shared = std::ranges::count_if(files_, [&](Symbol file) { return other.files_.contains(file); });
  return 2 * static_cast<size_t>(shared) >= std::min(files_.size(), other.files_.size());
}

}  // namespace culprit
