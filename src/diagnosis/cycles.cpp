#include "diagnosis/cycles.h"

#include <fmt/core.h>

#include <map>

#include "base/wording.h"
#include "diagnosis/commands.h"
#include "diagnosis/phrases.h"

namespace culprit {
namespace {

std::string sites_of(const WaitCycle& cycle) {
  std::vector<std::string> sites;
  for (const Sighting* thread : cycle.threads) {
    sites.push_back(thread->site() != nullptr ? thread->site()->text() : std::string(thread->name()));
  }
  std::ranges::sort(sites);
  sites.erase(std::unique(sites.begin(), sites.end()), sites.end());
  return joined(sites, " ");
}

}  // namespace

std::vector<CycleGroup> group_cycles(const Snapshot& snapshot, bool with_class_init) {
  Groups<std::string, CycleGroup> groups;
  for (const WaitCycle& cycle : snapshot.waits.cycles()) {
    if (cycle.has_class_init != with_class_init) continue;
    CycleGroup& group = groups[sites_of(cycle)];
    if (group.cycle == nullptr || cycle.behind.size() > group.cycle->behind.size()) group.cycle = &cycle;
    ++group.repeats;
    group.members.insert(group.members.end(), cycle.threads.begin(), cycle.threads.end());
    group.behind.insert(group.behind.end(), cycle.behind.begin(), cycle.behind.end());
  }
  std::vector<CycleGroup> result;
  for (auto& [subject, group] : groups) {
    group.subject = subject;
    result.push_back(std::move(group));
  }
  return result;
}

std::optional<Judgement> judge_cycle(const WaitCycle& cycle, const Moment& moment) {
  const bool has_lasted = common_stall(cycle.threads).lasts(1);
  const bool can_time_out = std::ranges::any_of(cycle.threads, &Sighting::has_timeout);
  if (can_time_out) return Judgement{has_lasted ? Severity::warning : Severity::info, Confidence::medium};
  if (cycle.is_certain) {
    const bool is_sure = has_lasted || moment.series.traits().is_atomic;
    return Judgement{Severity::critical, is_sure ? Confidence::high : Confidence::medium};
  }
  if (has_lasted) return Judgement{Severity::critical, Confidence::medium};
  // A lock that is just changing hands has no owner either, so such a guess needs a second dump.
  const bool guesses_owner = std::ranges::any_of(cycle.threads, [&](const Sighting* thread) {
    return moment.now.waits.edge_of(*thread).because == Because::is_in_section;
  });
  if (!moment.series.is_primary && guesses_owner) return std::nullopt;
  return Judgement{guesses_owner ? Severity::info : Severity::warning, Confidence::low};
}

Finding start_cycle_finding(const CycleGroup& group, Judgement judgement, const Moment& moment) {
  Finding finding{.judgement = judgement, .subject = group.subject};
  finding.account_for(group.members);
  finding.account_for(group.behind);
  if (!group.behind.empty()) {
    finding.effects.push_back(
        fmt::format("{} {} queued behind them", census(group.behind), agree(group.behind.size(), "is", "are")));
  }
  if (group.repeats > 1)
    finding.effects.push_back(fmt::format("the same code has formed {} such cycles", group.repeats));
  if (const Stall stall = common_stall(group.cycle->threads); stall.dumps > 1 || stall.seconds) {
    finding.explanation = fmt::format("Nothing on the cycle has moved {}. ", for_how_long(stall));
  } else if (judgement.confidence != Confidence::high) {
    finding.gaps.push_back({"Does this cycle of waits last?", dump_series_command(moment.facts)});
  }
  return finding;
}

}  // namespace culprit
