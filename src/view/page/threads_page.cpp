#include <fmt/core.h>

#include "analysis/pinning.h"
#include "base/scan.h"
#include "view/page/flame.h"
#include "view/page/page_parts.h"
#include "view/thread_selection.h"

namespace culprit {
namespace {

// What keeps a page of any process within a few megabytes.
constexpr size_t most_page_dumps = 60;
constexpr size_t most_page_groups = 2000;
constexpr size_t most_name_bytes = 1'000'000;
constexpr size_t most_frame_bytes = 1'000'000;
constexpr size_t most_page_frames = 200;

// The threads of the latest dump, then those that have ended, as they were last seen.
Sightings threads_ever_seen(const Facts& facts, Sightings latest, size_t first_position) {
  const Series& series = *facts.primary();
  for (size_t position = first_position; position + 1 < series.snapshots.size(); ++position) {
    // Without ids, nothing shows that a goroutine has ended.
    if (series.traits().is_of_goroutines &&
        (series.snapshots[position].newest_id == 0 || series.snapshots[position + 1].newest_id == 0))
      continue;
    for (const Sighting* thread : series.snapshots[position].threads) {
      if (thread->next == nullptr) latest.push_back(thread);
    }
  }
  return latest;
}

class ThreadsPageBuilder {
 public:
  explicit ThreadsPageBuilder(const Facts& facts)
      : facts_(facts),
        series_(*facts.primary()),
        first_(series_.snapshots.size() - std::min(series_.snapshots.size(), most_page_dumps)) {}

  ThreadsPage build() && {
    page_.noun = series_.traits().is_of_goroutines ? "goroutine" : "thread";
    for (size_t position = first_; position < series_.snapshots.size(); ++position) {
      const Snapshot& snapshot = series_.snapshots[position];
      page_.dumps.emplace_back(snapshot.time ? std::string(after(format_timestamp(*snapshot.time), " "))
                                             : fmt::format("dump {}", position + 1),
                               snapshot.dump->origin.path);
    }
    const Sightings threads = threads_ever_seen(facts_, threads_at(facts_, std::nullopt), first_);
    auto groups = group_by(threads, [](const Sighting& thread) {
      return std::tuple(thread.activity, thread.family, history_hash(thread));
    });
    std::ranges::stable_sort(groups, std::greater(), [](const Sightings& group) {
      return std::tuple(group.size(), !group.front()->activity->is_at_rest(), group.front()->doing() != Doing::unknown);
    });
    FlameBuilder flame;
    for (const Sightings& group : groups) {
      const bool has_room = page_.groups.size() < most_page_groups && frame_bytes_ < most_frame_bytes;
      has_room ? add_group(group, threads.size()) : void(page_.omitted_threads += group.size());
      if (group.front()->snapshot == &series_.last() || group.front()->thread->is_virtual)
        flame.add(group.front()->thread->stack(), static_cast<double>(group.size()));
    }
    page_.flame = std::move(flame).finish({"threads", "Stacks in the latest dump"}, facts_.activities());
    page_.waits = wait_picture_of(snapshot_with_waits(), facts_);
    return std::move(page_);
  }

 private:
  static uint64_t history_hash(const Sighting& last) {
    uint64_t hash = last.snapshot->position;
    for (const Sighting* seen = &last; seen != nullptr; seen = seen->previous)
      hash = hash * 1'000'003 + 2 * static_cast<uint64_t>(seen->doing()) + (is_deadlocked(*seen) ? 2 : 1);
    return hash;
  }

  static bool is_deadlocked(const Sighting& thread) {
    return !thread.snapshot->waits.cycles().empty() && tone_of(thread) == "deadlocked";
  }

  // Only a dump that lists virtual threads shows a cycle through them.
  [[nodiscard]] const Snapshot& snapshot_with_waits() const {
    const auto has_cycles = [](const Series& series) { return !series.last().waits.cycles().empty(); };
    const auto found = std::ranges::find_if(facts_.series(), has_cycles);
    return found != facts_.series().end() ? found->last() : series_.last();
  }

  void add_group(const Sightings& threads, size_t all) {
    const Sighting& first = *threads.front();
    ThreadsPage::Group& group = page_.groups.emplace_back();
    group.count = threads.size();
    constexpr size_t pattern_sample = 64;
    Sightings sample;
    for (size_t index = 0; index < threads.size(); index += threads.size() / pattern_sample + 1)
      sample.push_back(threads[index]);
    group.pattern = name_pattern(sample);
    if (group.pattern.empty()) group.pattern = first.thread->is_virtual ? "(virtual)" : "(unnamed)";
    // An id is not worth as much room as a name.
    constexpr size_t fewest_names = 20;
    const size_t share = (first.goroutine != nullptr ? 3000 : 30'000) * threads.size() / all;
    for (const Sighting* thread : std::span(threads).first(std::min(threads.size(), std::max(share, fewest_names)))) {
      if (name_bytes_ >= most_name_bytes || (thread->goroutine != nullptr && !thread->thread->id)) break;
      name_bytes_ += group.names.emplace_back(label_of_thread(*thread)).size();
    }
    group.stack = stack_index(first.thread->stack());
    group.history.assign(page_.dumps.size(), -1);
    // The dumps of virtual threads are another series, which is lined up with this one at its end.
    const Series& own =
        facts_.virtual_threads() != nullptr && first.thread->is_virtual ? *facts_.virtual_threads() : series_;
    for (const Sighting* seen = &first; seen != nullptr; seen = seen->previous) {
      const size_t from_end = own.last().position - std::min(own.last().position, seen->snapshot->position);
      if (from_end < group.history.size()) group.history[group.history.size() - 1 - from_end] = activity_index(*seen);
    }
  }

  static std::string label_of_thread(const Sighting& thread) {
    const uint64_t id = thread.thread->id.value_or(0);
    if (thread.goroutine == nullptr) return thread.name().empty() ? fmt::format("#{}", id) : std::string(thread.name());
    const Symbol labels = thread.goroutine->labels;
    return fmt::format("goroutine {}{}{}", id, labels.empty() ? "" : " ", labels.view());
  }

  int activity_index(const Sighting& thread) {
    const std::string_view tone = tone_of(thread);
    const std::pair activity(tone == "deadlocked" ? tone : activity_text(thread), tone);
    auto found = std::ranges::find(page_.activities, activity);
    if (found == page_.activities.end()) found = page_.activities.insert(found, activity);
    return static_cast<int>(found - page_.activities.begin());
  }

  size_t stack_index(const Stack& stack) {
    const auto [index, is_new] = stack_indexes_.try_emplace(&stack, page_.stacks.size());
    if (!is_new) return index->second;
    std::vector<uint32_t>& frames = page_.stacks.emplace_back();
    for (const Frame* frame : std::span(stack.frames).first(std::min(stack.frames.size(), most_page_frames))) {
      const auto [known, is_first] = frame_indexes_.try_emplace(frame, static_cast<uint32_t>(frame_indexes_.size()));
      frames.push_back(known->second);
      frame_bytes_ += sizeof(uint32_t);
      if (!is_first) continue;
      frame_bytes_ += page_.frames.texts.emplace_back(frame->text()).size();
      page_.frames.is_own.push_back(is_own_frame(*frame, facts_.activities()) ? 1 : 0);
    }
    return index->second;
  }

  const Facts& facts_;
  const Series& series_;
  size_t first_;  // the position of the first dump that is shown
  ThreadsPage page_;
  HashMap<const Stack*, size_t> stack_indexes_;
  HashMap<const Frame*, uint32_t> frame_indexes_;
  size_t name_bytes_ = 0;
  size_t frame_bytes_ = 0;
};

}  // namespace

std::string_view activity_text(const Sighting& thread) {
  return awaits_carrier(thread) ? "waiting for a carrier" : describe(thread.doing());
}

std::string_view tone_of(const Sighting& thread) {
  const WaitGraph& waits = thread.snapshot->waits;
  if (waits.ends_in_cycle(thread) && &waits.root_of(thread) == &thread) return "deadlocked";
  if (awaits_carrier(thread)) return "blocked";
  if (thread.activity->is_at_rest()) return "idle";
  if (thread.doing() == Doing::running) return "running";
  if (thread.activity->is_io()) return "io";
  return thread.doing() == Doing::locking || thread.doing() == Doing::awaiting_class ? "blocked" : "waiting";
}

std::optional<ThreadsPage> threads_page_of(const Facts& facts) {
  constexpr size_t most_rows = 50;
  std::vector<Table> tables = thread_tables(
      facts, {.choice = {{"dumps", "states", "families", "locks", "cpu", "os-threads", "profiles"}, most_rows}});
  if (std::ranges::all_of(tables, [](const Table& table) { return table.rows.empty(); })) return std::nullopt;
  ThreadsPage page = facts.primary() != nullptr ? ThreadsPageBuilder(facts).build() : ThreadsPage{.noun = "goroutine"};
  page.tables = std::move(tables);
  return page;
}

}  // namespace culprit
