#include "diagnosis/diagnose.h"

#include <fmt/core.h>

#include "base/wording.h"
#include "diagnosis/blind_spots.h"
#include "diagnosis/chains.h"
#include "diagnosis/fingerprint.h"
#include "diagnosis/history_phrases.h"
#include "diagnosis/onset.h"
#include "diagnosis/rule.h"

namespace culprit {
namespace {

constexpr std::string_view cleared_prefix = "since cleared: ";

// A fault that later dumps no longer show is history. It stays an alarm only if it was grave and had lasted.
void mark_as_cleared(Finding& finding, const Snapshot& seen_in) {
  const bool had_lasted = finding.judgement.severity == Severity::critical && seen_in.position >= 2;
  finding.judgement.severity = had_lasted ? Severity::warning : Severity::info;
  finding.title.insert(0, cleared_prefix);
  finding.notes.push_back(fmt::format("this is from dump {}; the later ones do not show it", seen_in.position + 1));
  finding.gaps.clear();
  finding.depends_on.clear();
  finding.explains.clear();
}

void check_series(const Check& check, const Facts& facts, const Series& series, Findings& findings) {
  for (auto snapshot = series.snapshots.rbegin(); snapshot != series.snapshots.rend(); ++snapshot) {
    Findings found;
    check.of_moment({facts, series, *snapshot}, found);
    for (Finding& finding : found) {
      if (&*snapshot != &series.last()) {
        if (!finding.is_alarm()) continue;
        mark_as_cleared(finding, *snapshot);
      }
      findings.push_back(std::move(finding));
    }
  }
}

// Keeps the first finding about each subject, which is from the latest dump of the best series, unless that is a mere
// remark and another is an alarm.
Findings run_rule(const Rule& rule, const Facts& facts) {
  Findings all;
  const WatchedRun* watched = facts.process().watched;
  const Check& check = rule.check_for(facts.process().runtime.is_go, watched != nullptr);
  if (check.of_process != nullptr) check.of_process(facts, all);
  for (const Series& series : facts.series()) {
    if (check.of_moment != nullptr && series.traits() != lone_goroutine_traits) check_series(check, facts, series, all);
  }
  Groups<std::string, Finding> by_subject;
  for (Finding& finding : all) {
    Finding& kept = by_subject[finding.subject];
    if (!kept.rule.empty() && (kept.is_alarm() || !finding.is_alarm())) continue;
    kept = std::move(finding);
    kept.rule = rule.id;
    if (watched != nullptr) mind_end_of_run(*watched, kept);
  }
  Findings findings;
  for (auto& entry : by_subject) findings.push_back(std::move(entry.second));
  return findings;
}

// A title is read by itself, so it carries its own doubt.
void finish_title(Finding& finding) {
  if (finding.judgement == Judgement{} && !finding.title.starts_with(cleared_prefix))
    finding.title.insert(0, "unproven: ");
  constexpr size_t longest_title = 200;
  finding.title = shortened_sentence(finding.title, longest_title);
}

}  // namespace

Diagnosis diagnose(const Facts& facts) {
  Diagnosis diagnosis;
  for (const Rule& rule : all_rules()) std::ranges::move(run_rule(rule, facts), std::back_inserter(diagnosis.findings));
  link_and_rank(diagnosis.findings);
  for (Finding& finding : diagnosis.findings) {
    finish_title(finding);
    finding.fingerprint = fingerprint_of(finding);
    finding.since = onset_of(finding, facts);
  }
  // One command can settle several questions. The first of them is the most pressing.
  HashSet<std::string> commands;
  const auto add_gaps = [&](const std::vector<Gap>& gaps) {
    for (const Gap& gap : gaps) {
      if (commands.insert(gap.command).second) diagnosis.gaps.push_back(gap);
    }
  };
  for (const Finding& finding : diagnosis.findings) {
    if (finding.is_alarm() || finding.judgement.confidence == Confidence::low) add_gaps(finding.gaps);
  }
  add_gaps(blind_spots_of(facts, diagnosis.findings));
  if (const auto& pid = facts.process().captured_pid;
      pid && diagnosis.gaps.empty() && std::ranges::none_of(diagnosis.findings, &Finding::is_alarm))
    add_gaps({{"Does anything leak slowly? A capture sees only seconds.", "culprit watch " + std::to_string(*pid)}});
  return diagnosis;
}

}  // namespace culprit
