#include "diagnosis/jfr_phrases.h"

#include <fmt/core.h>

#include "analysis/jfr/allocation_sites.h"
#include "analysis/thread_names.h"
#include "base/wording.h"
#include "diagnosis/commands.h"
#include "diagnosis/phrases.h"

namespace culprit {

Gap recording_gap(const Facts& facts, std::string question, EventKind needed, double seconds) {
  const RecordingFacts recording(facts.process());
  if (const EventSetting* setting = recording.setting(needed); setting != nullptr && !setting->is_on) {
    question += fmt::format(" The recording has {} events switched off.", name_of(needed));
  } else if (setting != nullptr && !setting->has_stacks &&
             (needed == EventKind::old_object || needed == EventKind::thread_start)) {
    question += fmt::format(" The recording has no stacks for {} events.", name_of(needed));
  }
  // The JDK's `profile` settings have every event that a rule asks for, and need no file on the host.
  const auto duration = static_cast<uint64_t>(std::ceil(std::clamp(seconds, seconds_per_minute, seconds_per_day)));
  constexpr uint64_t longest_capture = 3600;
  const auto capture = capture_command(facts, fmt::format("--record --duration {}", duration));
  if (capture && needed != EventKind::old_object && duration <= longest_capture) return {std::move(question), *capture};
  return {std::move(question),
          fmt::format("jcmd {} JFR.start settings=profile duration={}s{} filename=/tmp/culprit.jfr", pid_of(facts),
                      duration, needed == EventKind::old_object ? " path-to-gc-roots=true" : "")};
}

void cite_event(Finding& finding, const RecordingFacts& recording, double time, const Stack& stack,
                std::optional<Depth> depth, std::string label) {
  if (depth && *depth < stack.frames.size())
    finding.cite(recording.quote(time, *stack.frames[*depth]), std::move(label));
}

std::string name_of(const RecordedThread& thread) {
  return code(thread.name.empty() ? fmt::format("#{}", thread.id) : thread.name.str());
}

std::string pattern_of(std::span<const RecordedThread> threads) {
  std::vector<std::string_view> names;
  for (const RecordedThread& thread : threads) names.push_back(thread.name.view());
  return common_pattern(names);
}

void extend_title(Finding& finding, const std::string& clause) {
  constexpr size_t room = 200;
  if (finding.title.size() + clause.size() <= room) finding.title += clause;
}

bool name_making_site(std::string_view class_name, const Facts& facts, Finding& finding) {
  const auto site = making_site_of(class_name, facts.process(), facts.activities());
  if (!site) return false;
  const RecordingFacts recording(facts.process());
  extend_title(finding, "; they are made in " + method_of(site->frame));
  finding.cite(
      recording.quote(recording.to, *site->frame),
      fmt::format("allocated here in {} of {}", format_count(site->samples), counted(site->of_samples, "sample")));
  finding.blame(site->frame);
  return true;
}

}  // namespace culprit
