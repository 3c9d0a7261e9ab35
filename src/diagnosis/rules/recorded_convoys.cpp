#include "diagnosis/rules/recorded_convoys.h"

#include <fmt/core.h>

#include "analysis/jfr/recorded_queues.h"
#include "base/scan.h"
#include "base/wording.h"
#include "diagnosis/commands.h"
#include "diagnosis/jfr_phrases.h"
#include "diagnosis/phrases.h"

namespace culprit {
namespace {

// Mean lengths of the queue. They are those that it takes in a series of dumps.
constexpr double mean_queue_worth_noting = 5;
constexpr double mean_queue_behind_blocked_holder = 10;
constexpr double mean_queue_behind_running_holder = 32;

void describe_recorded_holder(const RecordedHolder& holder, const RecordingFacts& recording, const Facts& facts,
                              Finding& finding) {
  const Stack& stack = *holder.stack;
  const Doing doing = holder.wait ? doing_in(*holder.wait, stack, facts.activities()) : Doing::running;
  const auto site = site_in(stack, facts.activities());
  finding.title += fmt::format(", which {} holds while {} in {}", name_of(holder.thread), describe(doing),
                               method_of(frame_at(stack, site)));
  const bool has_peer = Activity{.doing = doing}.is_io() && !holder.peer.empty();
  cite_event(
      finding, recording, holder.time, stack, site,
      fmt::format("the holder is {}{}", describe(doing), has_peer ? fmt::format(" ({})", holder.peer.view()) : ""));
  cite_event(finding, recording, holder.time, stack, holder.locking, "took the lock here");
  finding.blame(frame_at(stack, holder.locking));
  finding.blame(frame_at(stack, site));
  const std::string place = holder.locking ? " in " + method_of(frame_at(stack, holder.locking)) : "";
  finding.remedy =
      !holder.wait
          ? fmt::format("Do less under the lock{}, or split it by key.", place)
          : fmt::format("Move the call to {} out of the locked section{}.",
                        method_of(stack.frames[std::max<Depth>(holder.locking.value_or(site.value_or(0)), 1) - 1]),
                        place);
  if (holder.is_named) return;
  finding.notes.emplace_back("the recording does not name the holder; it is inferred from its stack and timing");
  finding.judgement.confidence = std::min(finding.judgement.confidence, Confidence::medium);
}

Judgement judge_recorded_queue(const Crowding& crowding, const std::optional<RecordedHolder>& holder) {
  const double needed = holder && holder->wait ? mean_queue_behind_blocked_holder : mean_queue_behind_running_holder;
  // Every server queues for a while when its traffic begins, behind class loading and cold caches.
  constexpr double lasting_seconds = 30;
  const bool has_lasted =
      crowding.seconds_with(needed) >= (crowding.ends_with(needed) ? stall_seconds : lasting_seconds);
  if (crowding.worst_mean < needed || !has_lasted) return {Severity::info, Confidence::medium};
  return {Severity::warning, holder ? Confidence::high : Confidence::medium};
}

// As the rule knows a queue in dumps: by the nearest caller outside the JDK.
std::string subject_of_queue(const RecordedQueue& queue, const Facts& facts) {
  const Stack& stack = *queue.longest->stack;
  const Activity& activity = facts.activities().of(stack, ThreadState::waiting, std::nullopt);
  return stack.frames[activity.caller.value_or(queue.depth)]->function.str();
}

void report_recorded_queue(const RecordedQueue& queue, const RecordingFacts& recording, const Facts& facts,
                           Finding& finding) {
  const Crowding& crowding = queue.crowding;
  const TimedEvent& longest = *queue.longest;
  const auto holder = holder_of(queue, recording, facts.activities());
  const std::string_view lock =
      simple_class_name(longest.kind == EventKind::park ? before(longest.subject.view(), "$") : longest.subject.view());
  const bool is_plain = lock.empty() || lock == "Object" || lock == "Class";
  finding.judgement = judge_recorded_queue(crowding, holder);
  finding.title =
      fmt::format("{:.0f} threads on average {} for {}", crowding.worst_mean,
                  crowding.ends_with(crowding.worst_mean / 2) ? "wait" : "waited for a time",
                  is_plain ? "a lock" : fmt::format("the {}{}", code(lock), lock.ends_with("Lock") ? "" : " lock"));
  finding.explanation =
      fmt::format("That is over the worst {}. In the whole recording, {} took {}; the longest took {}.",
                  format_duration(crowding.window_seconds), counted(queue.waits.size(), "wait"),
                  format_duration(crowding.total_seconds), format_duration(crowding.longest_seconds));
  if (holder) {
    describe_recorded_holder(*holder, recording, facts, finding);
  } else {
    finding.title += " in " + method_of(queue.frame());
    finding.remedy =
        fmt::format("Find what holds the lock in {} for so long, and do less under it.", method_of(queue.frame()));
    finding.blame(queue.frame());
    finding.gaps.push_back({"What does the holder of the lock do?", dump_series_command(facts)});
    if (longest.partner.id != 0)
      finding.notes.push_back(fmt::format("the longest wait ended when {} let go", name_of(longest.partner)));
  }
  cite_event(finding, recording, longest.time, *longest.stack, queue.depth, "the others wait here");
  if (!is_plain) finding.blame(CulpritKind::lock, lock);
}

}  // namespace

bool name_recorded_holder(const Sighting& waiter, const Facts& facts, Finding& finding) {
  const RecordingFacts recording(facts.process());
  for (const RecordedQueue& queue : queues_in(recording, facts.activities())) {
    const auto depth = waiter.depth_of(queue.frame()->function);
    if (!depth || depth > waiter.activity->site()) continue;
    const auto holder = holder_of(queue, recording, facts.activities());
    if (!holder) continue;
    describe_recorded_holder(*holder, recording, facts, finding);
    return true;
  }
  return false;
}

void report_recorded_convoys(const Facts& facts, Findings& findings) {
  const RecordingFacts recording(facts.process());
  constexpr size_t most_reported = 3;
  size_t reported = 0;
  for (const RecordedQueue& queue : queues_in(recording, facts.activities())) {
    if (queue.crowding.worst_mean < mean_queue_worth_noting || reported++ == most_reported) break;
    // Virtual threads that queue for a monitor keep their carriers, and that is the fault.
    if (queue.longest->thread.is_virtual && queue.longest->kind == EventKind::monitor_entry &&
        facts.process().runtime.java_release < 24)
      continue;
    Finding finding{.subject = subject_of_queue(queue, facts)};
    const auto same = std::ranges::find(findings, finding.subject, &Finding::subject);
    if (same != findings.end() && same->is_alarm()) continue;
    report_recorded_queue(queue, recording, facts, finding);
    (same != findings.end() ? *same : findings.emplace_back()) = std::move(finding);
  }
}

}  // namespace culprit
