#include "diagnosis/rules/recorded_backlog.h"

#include <fmt/core.h>

#include "analysis/jfr/recorded_finalizers.h"
#include "base/wording.h"
#include "diagnosis/jfr_phrases.h"
#include "diagnosis/phrases.h"

namespace culprit {

std::optional<std::string_view> report_recorded_backlog(const Facts& facts, Findings& findings) {
  const RecordingFacts recording(facts.process());
  const RecordedFinalizers found = finalizers_in(recording, facts.activities());
  if (!is_backlog(found, facts.memory())) return std::nullopt;
  const Stack& stack = *found.stack;
  const Frame* action = stack.frames[found.action];
  const std::string_view class_name = found.latest != nullptr ? found.latest->class_name.view() : action->class_name();
  const auto site = site_in(stack, facts.activities());

  Finding& finding = findings.emplace_back();
  finding.judgement = {facts.memory().is_heap_full() ? Severity::critical : Severity::warning,
                       found.latest != nullptr ? Confidence::high : Confidence::medium};
  finding.title =
      fmt::format("{}{} objects wait for the one finalizer thread, which is {} in {}",
                  found.latest != nullptr ? fmt::format("up to {} ", format_count(found.latest->count)) : "",
                  code(simple_class_name(class_name)), describe(found.doing), method_of(frame_at(stack, site)));
  finding.explanation =
      fmt::format("It spent {} of the end of the recording in `finalize` methods.", format_share(found.busy_share));
  cite_event(finding, recording, found.time, stack, site, fmt::format("`Finalizer` is {}", describe(found.doing)));
  cite_event(finding, recording, found.time, stack, found.action, "the finalizer");
  finding.blame(CulpritKind::type, class_name);
  finding.blame(action);
  finding.blame(frame_at(stack, site));
  return class_name;
}

void add_recorded_objects(std::string_view class_name, const Facts& facts, Finding& finding) {
  const RecordingFacts recording(facts.process());
  const auto counts = recording.rows(&RecordingPart::finalizables, [&](const CountReading& reading) {
    return reading.class_name.view() == class_name;
  });
  if (!counts.empty()) {
    finding.cite(recording.quote(counts.back()->time, class_name, std::string(class_name)),
                 format_count(counts.back()->count) + " are yet to be finalized");
  }
  if (name_making_site(class_name, facts, finding) || !recording.is_off(EventKind::allocation)) return;
  finding.gaps.push_back(recording_gap(facts, "Which code makes these objects?", EventKind::allocation));
}

}  // namespace culprit
