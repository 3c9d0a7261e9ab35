#include "formats/thread_text/deadlock_report.h"

#include "base/scan.h"

namespace culprit {
namespace {

std::optional<std::string_view> reported_name(std::string_view text) {
  return take(text, "\"") && drop_suffix(text, "\":") ? std::optional(text) : std::nullopt;
}

// Finds the threads that a report means. Names repeat, so the awaited lock decides among namesakes.
class ReportedThreads {
 public:
  explicit ReportedThreads(DumpBuilder& builder) : builder_(builder) {
    for (const Thread& thread : builder.dump().threads) {
      const ThreadIndex index = builder.dump().index_of(thread);
      by_name_and_lock_.emplace(std::pair(thread.name, thread.wait ? thread.wait->lock : std::nullopt), index);
    }
  }

  ThreadIndex find_or_add(std::string_view name, std::optional<LockId> lock, uint32_t line) {
    const Symbol symbol = builder_.thread_name(name);
    for (const std::optional<LockId> awaited : {lock, std::optional<LockId>()}) {
      const auto found = by_name_and_lock_.find(std::pair(symbol, awaited));
      if (found == by_name_and_lock_.end()) continue;
      const ThreadIndex index = found->second;
      by_name_and_lock_.erase(found);
      by_name_and_lock_.emplace(std::pair(symbol, lock), index);
      return index;
    }
    builder_.begin_thread(name, line).is_listed = false;
    builder_.end_thread();
    return builder_.dump().index_of(builder_.thread());
  }

 private:
  struct KeyHash {
    size_t operator()(const std::pair<Symbol, std::optional<LockId>>& key) const {
      return absl::Hash<std::pair<Symbol, LockId>>()({key.first, key.second.value_or(LockId{})});
    }
  };

  DumpBuilder& builder_;
  absl::flat_hash_map<std::pair<Symbol, std::optional<LockId>>, ThreadIndex, KeyHash> by_name_and_lock_;
};

}  // namespace

void DeadlockReport::begin_cycle() {
  cycles_.emplace_back();
  section_ = Section::waits;
}

bool DeadlockReport::claim(const Line& line) {
  if (section_ == Section::none) return false;
  std::string_view text = line.text;
  if (text.starts_with("Java stack information")) {
    section_ = Section::stacks;
    return true;
  }
  if (text.starts_with("Found ") && !text.starts_with("Found one")) section_ = Section::none;
  if (section_ != Section::waits) return false;
  Cycle& cycle = cycles_.back();
  if (const auto name = reported_name(text)) {
    cycle.push_back({.waiter = std::string(*name), .line = line.number});
    return true;
  }
  if (cycle.empty()) return false;
  Entry& entry = cycle.back();
  if (take(text, "waiting for ownable synchronizer ")) {
    entry.kind = WaitKind::park;
  } else if (take(text, "waiting to lock ")) {
    text = contains(text, "(Object@") ? after(text, "(Object@") : after(text, "(object ");
  } else if (contains(text, "which is held by \"")) {
    entry.owner = before_last(after(text, "\""), '"');
    return true;
  } else {
    return false;
  }
  if (const auto address = leading_integer(text)) entry.lock = LockId{*address};
  entry.class_name = before(after(text, "a "), ")");
  return true;
}

std::optional<std::string_view> DeadlockReport::repeated_thread(std::string_view text) const {
  return section_ == Section::stacks ? reported_name(text) : std::nullopt;
}

void DeadlockReport::apply(DumpBuilder& builder) {
  section_ = Section::none;
  if (cycles_.empty()) return;
  ReportedThreads reported(builder);
  for (const Cycle& cycle : std::exchange(cycles_, {})) {
    std::vector<ThreadIndex> waiters;
    TextMap<size_t> positions;
    for (const Entry& entry : cycle) {
      positions.emplace(entry.waiter, waiters.size());
      waiters.push_back(reported.find_or_add(entry.waiter, entry.lock, entry.line));
    }
    for (size_t position = 0; position < cycle.size(); ++position) {
      const Entry& entry = cycle[position];
      // The report follows the chain, so the owner is the next entry, or an earlier one at the end.
      const size_t next = position + 1;
      const size_t* owner =
          next < cycle.size() && cycle[next].waiter == entry.owner ? &next : find_in(positions, entry.owner);
      builder.dump().threads[waiters[position]].wait = {
          entry.kind, owner != nullptr ? std::optional(waiters[*owner]) : std::nullopt, entry.lock,
          builder.class_name(entry.class_name)};
    }
  }
}

}  // namespace culprit
