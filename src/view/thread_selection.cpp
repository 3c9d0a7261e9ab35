#include "view/thread_selection.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <cctype>

#include "base/failure.h"

namespace culprit {
namespace {

std::unique_ptr<RE2> compile_pattern(const std::string& pattern) {
  if (pattern.empty()) return nullptr;
  auto compiled = std::make_unique<RE2>(pattern, RE2::Quiet);
  if (!compiled->ok())
    throw UsageError(fmt::format("`{}` is not a regular expression: {}", pattern, compiled->error()));
  return compiled;
}

ThreadState state_from_user(std::string name) {
  std::ranges::transform(name, name.begin(),
                         [](unsigned char c) { return c == '-' ? '_' : static_cast<char>(std::toupper(c)); });
  const ThreadState state = thread_state_named(name);
  if (name != name_of(state))
    throw UsageError(fmt::format(
        "`{}` is not a state; try RUNNABLE, BLOCKED, WAITING or TIMED_WAITING, or one of Go's, such as `chan send`",
        name));
  return state;
}

}  // namespace

ThreadFilter::ThreadFilter(const ThreadQuery& query)
    : name_(compile_pattern(query.name_pattern)),
      frame_(compile_pattern(query.frame_pattern)),
      only_busy_(query.only_busy) {
  for (const std::string& name : query.states) {
    const auto wait = go_wait_named(name);
    if (wait) go_waits_.push_back(*wait);
    // Both runtimes have these two words.
    if (!wait || wait == GoWait::runnable || wait == GoWait::unknown) states_.push_back(state_from_user(name));
  }
}

ThreadFilter::~ThreadFilter() = default;

bool ThreadFilter::matches_frames(const Stack& stack) {
  return std::ranges::any_of(stack.frames, [&](const Frame* frame) {
    const auto [entry, is_new] = frame_matches_.try_emplace(frame);
    if (is_new) entry->second = RE2::PartialMatch(frame->text(), *frame_);
    return entry->second;
  });
}

Sightings ThreadFilter::apply(std::span<const Sighting* const> threads) {
  return those(threads, [&](const Sighting& thread) {
    return (!only_busy_ || !thread.activity->is_at_rest()) &&
           ((states_.empty() && go_waits_.empty()) || std::ranges::count(states_, thread.thread->state) > 0 ||
            (thread.goroutine != nullptr && std::ranges::count(go_waits_, thread.goroutine->wait) > 0)) &&
           (name_ == nullptr || RE2::PartialMatch(thread.thread->name.str(), *name_)) &&
           (frame_ == nullptr || matches_frames(thread.thread->stack()));
  });
}

std::vector<const Snapshot*> snapshots_in_order(const Facts& facts) {
  HashMap<const ThreadDump*, const Snapshot*> by_dump;
  for (const Series& series : facts.series()) {
    for (const Snapshot& snapshot : series.snapshots) by_dump.emplace(snapshot.dump, &snapshot);
  }
  std::vector<const Snapshot*> snapshots;
  for (const ThreadDump* dump : facts.process().dumps) snapshots.push_back(by_dump.at(dump));
  return snapshots;
}

Sightings threads_at(const Facts& facts, std::optional<size_t> dump) {
  Sightings threads;
  if (dump) {
    const auto snapshots = snapshots_in_order(facts);
    if (*dump > snapshots.size()) return {};
    for (const Sighting& thread : snapshots.at(*dump - 1)->sightings) threads.push_back(&thread);
    return threads;
  }
  if (facts.primary() != nullptr) threads = facts.primary()->last().threads;
  const Series* with_virtual = facts.virtual_threads();
  if (with_virtual == nullptr || with_virtual->is_primary) return threads;
  std::erase_if(threads, [](const Sighting* thread) { return thread->thread->is_virtual; });
  threads.insert(threads.end(), with_virtual->last().threads.begin(), with_virtual->last().threads.end());
  return threads;
}

}  // namespace culprit
