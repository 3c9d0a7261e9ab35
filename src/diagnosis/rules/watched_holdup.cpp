#include "diagnosis/rules/watched_holdup.h"

#include <fmt/core.h>

#include "base/scan.h"
#include "base/wording.h"
#include "diagnosis/commands.h"
#include "diagnosis/phrases.h"

namespace culprit {
namespace {

bool is_placed(const WatchedDelay& delay) { return delay.basis >= LoopBasis::elimination; }

// The innermost frame that the user can change.
const QuotedFrame* late_site(const WatchedDelay& delay, const Facts& facts) {
  const auto site = std::ranges::find_if(delay.frames, [&](const QuotedFrame& one) {
    return !facts.activities().of(*one.frame).is_jdk() && !contains(one.frame->class_name(), "$$Lambda");
  });
  return delay.frames.empty() ? nullptr : site == delay.frames.end() ? &delay.frames.front() : &*site;
}

std::string label_of_late_frame(const Holdup& holdup) {
  const WatchedDelay& delay = *holdup.worst;
  if (holdup.is_in_kernel) return "it waits for the kernel here, or soon after";
  if (is_placed(delay)) return "the loop without a safepoint poll";
  if (delay.is_in_vm) return "the JVM works for this call, and does not poll";
  const std::string_view where = delay.frames.front().frame->line ? "at or after this line" : "in this method";
  if (delay.basis == LoopBasis::unplaced) return fmt::format("the loop is {}, or inlined there", where);
  return delay.stub.empty() ? fmt::format("it runs {}", where)
                            : fmt::format("{} is called {}", code(delay.stub.view()), where);
}

void cite_late_code(const Holdup& holdup, const QuotedFrame& site, Finding& finding) {
  const WatchedDelay& delay = *holdup.worst;
  finding.blame(site.frame);
  finding.cite(delay.frames.front().quote, label_of_late_frame(holdup));
  finding.cite(site.quote, "called from here");
  const auto caller = std::find_if(&site + 1, delay.frames.data() + delay.frames.size(), [](const QuotedFrame& one) {
    return !contains(one.frame->class_name(), "$$Lambda");
  });
  if (&site == &delay.frames.front() && caller != delay.frames.data() + delay.frames.size())
    finding.cite(caller->quote, site.is_inlined ? "inlined here" : "called from here");
  std::vector<std::string> candidates;
  for (const QuotedFrame& candidate : delay.candidates) candidates.push_back(code(candidate.frame->short_text()));
  if (!candidates.empty() && !holdup.is_in_kernel)
    finding.notes.push_back("compiled code does not record which loop it is; the candidates are " +
                            listed(candidates, 4));
}

void judge_holdup(const Holdup& holdup, Finding& finding) {
  const double longest = holdup.worst->times.seconds;
  const Severity severity = !holdup.is_alarming                             ? Severity::info
                            : holdup.stalled_share >= 0.25 || longest >= 10 ? Severity::critical
                                                                            : Severity::warning;
  finding.judgement = {std::max(finding.judgement.severity, severity),
                       holdup.is_alarming ? Confidence::high : finding.judgement.confidence};
}

}  // namespace

void describe_holdups(std::span<const Holdup> holdups, const Facts& facts, Finding& finding) {
  const Holdup& holdup = holdups.front();
  const WatchedDelay& worst = *holdup.worst;
  const QuotedFrame* site = late_site(worst, facts);
  const std::string who_is_late = code(worst.thread.view()) + (site != nullptr ? " in " + method_of(site->frame) : "");
  const std::string span =
      fmt::format("{} {}", worst.has_ended ? "up to" : "over", format_duration(worst.times.seconds));
  const bool has_stalled =
      std::ranges::any_of(holdup.delays, [](const WatchedDelay* one) { return is_own_safepoint(*one); });
  if (!finding.title.empty()) {
    finding.title += ", waiting for " + who_is_late;
  } else if (has_stalled) {
    finding.title =
        fmt::format("the process stands still for {} before a safepoint, waiting for {}", span, who_is_late);
  } else {
    finding.title = fmt::format("{} cannot stop for {}, so any safepoint stalls the whole process", who_is_late, span);
    finding.notes.emplace_back(
        "the requests to stop may all have come from the capture's own dumps and recording; a collection at such a "
        "moment would wait as long");
  }
  judge_holdup(holdup, finding);
  finding.subject = site != nullptr ? site->frame->function.str() : worst.thread.str();

  finding.cite({worst.heading.path, worst.heading.line, worst.heading.text, '"' + worst.thread.str() + '"'},
               fmt::format("late {} during the capture, by {}", counted(holdup.delays.size(), "time"), span));
  finding.blame(CulpritKind::thread, worst.thread.view());
  if (site != nullptr) cite_late_code(holdup, *site, finding);
  if (holdup.is_in_kernel) finding.cite(worst.spent, "most of the delay was spent in the kernel");
  constexpr size_t most_names = 4;
  for (const WatchedDelay* delay : holdup.delays) {
    if (finding.culprits.size() < most_names) finding.blame(CulpritKind::thread, delay->thread.view());
  }

  if (site == nullptr) {
    finding.gaps.push_back({worst.obstacle.empty()
                                ? "Which code is it in?"
                                : fmt::format("Which code is it in? Its stack was not read: {}.", worst.obstacle),
                            "sudo culprit --pid " + pid_of(facts)});
  }
  if (worst.times.queued_seconds > worst.times.seconds / 2)
    finding.notes.push_back(fmt::format("a lack of CPU made it worse: the thread waited {} for one",
                                        format_duration(worst.times.queued_seconds)));
  for (const Holdup& other : holdups.subspan(1, std::min<size_t>(2, holdups.size() - 1))) {
    const QuotedFrame* other_site = late_site(*other.worst, facts);
    finding.notes.push_back(fmt::format("{} was late too, by {}{}", code(other.worst->thread.view()),
                                        format_duration(other.worst->times.seconds),
                                        other_site != nullptr ? ", in " + code(other_site->frame->short_text()) : ""));
  }
}

bool advise_on_holdup(const Holdup& holdup, Finding& finding) {
  const WatchedDelay& delay = *holdup.worst;
  if (holdup.is_in_kernel) {
    finding.explanation += " This thread was in the kernel, as for a page fault, and cannot stop until it is back.";
    finding.remedy =
        "Make sure that the host does not swap. Read slow files with `read` and not through a mapping, and touch a "
        "growing heap in advance with `-XX:+AlwaysPreTouch`.";
    return true;
  }
  if (delay.basis != LoopBasis::none || (!delay.is_in_vm && delay.stub.empty())) return false;
  finding.explanation += fmt::format(" This thread was in one long call of {}, which has no safepoint poll.",
                                     delay.is_in_vm ? "the JVM's own code" : code(delay.stub.view()));
  finding.remedy = "Allocate, copy or fill large arrays and buffers in pieces of a few megabytes.";
  return true;
}

}  // namespace culprit
