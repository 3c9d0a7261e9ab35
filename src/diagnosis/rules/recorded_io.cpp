#include "diagnosis/rules/recorded_io.h"

#include <fmt/core.h>

#include "analysis/jfr/crowding.h"
#include "base/wording.h"
#include "diagnosis/jfr_phrases.h"
#include "diagnosis/phrases.h"

namespace culprit {

const std::vector<const TimedEvent*>& RecordedIo::calls() const {
  if (!calls_) {
    calls_ = recording_.rows(&RecordingPart::waits, [](const TimedEvent& wait) {
      return wait.kind >= EventKind::socket_read && wait.kind <= EventKind::file_write;
    });
  }
  return *calls_;
}

bool RecordedIo::has_returned(const Sighting& thread) const {
  const auto& uptime = thread.snapshot->uptime_seconds;
  if (!uptime || !recording_.start_time) return false;
  const double now = *recording_.start_time + *uptime;
  const auto since = std::ranges::upper_bound(calls(), now - thread.stall().seconds.value_or(0), {}, &TimedEvent::time);
  return std::any_of(since, std::ranges::upper_bound(calls(), now, {}, &TimedEvent::time),
                     [&](const TimedEvent* call) { return call->thread.id == thread.thread->id && call->end() < now; });
}

void RecordedIo::name_peer(const Sighting& thread, Finding& finding) const {
  Groups<Symbol, std::vector<const TimedEvent*>> peers;
  for (const TimedEvent* call : calls()) {
    const Frame* site = frame_at(*call->stack, site_in(*call->stack, facts_.activities()));
    const bool is_alike = (call->kind <= EventKind::socket_write) == thread.activity->is_network_io();
    if (is_alike && site != nullptr && site->function == thread.site()->function) peers[call->subject].push_back(call);
  }
  // Of several, any may be the one that hangs.
  if (peers.size() != 1 || peers.begin()->first.empty()) return;
  const auto& [peer, earlier] = *peers.begin();
  finding.cite(recording_.quote(earlier.back()->time, peer.view(), peer.str()),
               fmt::format("where its {} went", counted(earlier.size(), "recorded call")));
}

void RecordedIo::report_slow_calls(Findings& findings) const {
  const auto is_slow = [](const TimedEvent& wait) {
    return wait.kind == EventKind::socket_read && wait.seconds >= stall_seconds;
  };
  Groups<Symbol, std::vector<const TimedEvent*>> by_site;
  const auto activity_of = [&](const TimedEvent* call) {
    return facts_.activities().of(*call->stack, ThreadState::waiting, std::nullopt);
  };
  for (const TimedEvent* call : recording_.rows(&RecordingPart::waits, is_slow)) {
    const Activity activity = activity_of(call);
    if (activity.application && activity.has(Mark::request) && !activity.has(Mark::streaming))
      by_site[call->stack->frames[*activity.application]->function].push_back(call);
  }
  for (const auto& [function, slow] : by_site) {
    const auto is_about_it = [name = function.view()](const Finding& other) { return other.subject.starts_with(name); };
    if (std::ranges::any_of(findings, is_about_it)) continue;
    const Crowding crowding(slow, recording_);
    const TimedEvent& longest = *std::ranges::max(slow, {}, &TimedEvent::seconds);
    const Activity activity = activity_of(&longest);
    const Frame* site = frame_at(*longest.stack, activity.application);
    constexpr double many_requests = 10;
    const bool is_harmful = crowding.worst_mean >= many_requests && crowding.ends_with(many_requests);
    Finding& finding = findings.emplace_back();
    finding.judgement = {is_harmful ? Severity::warning : Severity::info, Confidence::medium};
    finding.subject = site->text();
    finding.title =
        fmt::format("requests wait up to {} for {} in {}", format_duration(longest.seconds),
                    longest.subject.empty() ? "the network" : code(longest.subject.view()), method_of(site));
    finding.explanation =
        fmt::format("{} took {} or more, up to {} at once. They did return, with an answer or a timeout.",
                    counted(slow.size(), "read"), format_duration(stall_seconds), format_count(crowding.most_at_once));
    finding.remedy = fmt::format("Check the peer, and give the call in {} a shorter timeout.", method_of(site));
    cite_event(finding, recording_, longest.time, *longest.stack, activity.application, "the longest");
    finding.blame(site);
  }
}

}  // namespace culprit
