#include <fmt/core.h>

#include "analysis/jfr/recording_facts.h"
#include "base/wording.h"
#include "diagnosis/commands.h"
#include "diagnosis/gc_phrases.h"
#include "diagnosis/phrases.h"
#include "diagnosis/rules/rules.h"

namespace culprit {
namespace {

// The growth between the first and last readings of a counter, or its value if there is one.
double counter_growth(const std::vector<const Gauge*>& readings) {
  const double growth = std::abs(readings.back()->value - readings.front()->value);
  return growth > 0 ? growth : readings.back()->value;
}

void check_throttling(const Facts& facts, Findings& findings) {
  const auto periods = facts.os().readings(GaugeKind::quota_periods);
  const auto throttled = facts.os().readings(GaugeKind::throttled_periods);
  if (periods.empty() || periods.size() != throttled.size()) return;
  const bool is_interval = periods.back()->value != periods.front()->value;
  const double all = counter_growth(periods);
  const double lost =
      is_interval ? std::abs(throttled.back()->value - throttled.front()->value) : throttled.back()->value;
  // Every JVM is throttled while it starts, so a share means little until a few minutes have passed.
  const double fewest_periods = is_interval ? 20 : 2000;
  if (all < fewest_periods) return;
  Finding* finding =
      report_throttling(facts, lost / all, is_interval ? Confidence::high : Confidence::medium, findings);
  if (finding == nullptr) return;
  finding->cite(throttled.back()->quote, "periods in which it was stopped");
  finding->cite(periods.back()->quote, "periods in all");
}

// Ready to run whenever it was seen, yet getting little of a core.
bool is_denied_cpu(const Sighting& thread) {
  const TaskFacts* task = thread.task;
  if (task == nullptr || thread.doing() != Doing::running) return false;
  constexpr double small_share = 0.35;
  const bool is_always_runnable = task->samples >= 2 && task->runnable_samples == task->samples;
  return is_always_runnable &&
         (task->queued_share ? *task->queued_share > 1 - small_share : thread.cpu_share().value_or(1) < small_share);
}

void check_competition(const Facts& facts, Findings& findings) {
  if (facts.primary() == nullptr) return;
  const Sightings& threads = facts.primary()->last().threads;
  const Sightings denied = those(threads, is_denied_cpu);
  double cores_used = 0;
  for (const Sighting* thread : threads) cores_used += thread->cpu_share().value_or(0);
  const Gauge* cpus = facts.os().lowest(GaugeKind::cpu_count);
  // Threads that only crowd each other out have all the CPU there is.
  if (denied.empty() || cores_used >= (cpus != nullptr ? cpus->value : 1) / 2) return;
  const Sighting& thread = typical(denied);
  const Gauge* steal = facts.os().latest(GaugeKind::host_steal_share);
  constexpr double harmful_steal_share = 0.2;
  const bool is_stolen = steal != nullptr && steal->value >= harmful_steal_share;
  Finding& finding = findings.emplace_back();
  finding.judgement = {Severity::warning, thread.task->queued_share ? Confidence::high : Confidence::medium};
  finding.subject = "competition";
  finding.title = fmt::format("{} {} always ready to run, but the whole process gets {} of one core", who(denied),
                              agree(denied.size(), "is", "are"), format_share(cores_used));
  finding.explanation = is_stolen ? fmt::format("The hypervisor gives {} of this machine's CPU time to other guests.",
                                                format_share(steal->value))
                                  : "Other processes, or a CPU limit, take the time that it needs.";
  finding.remedy = is_stolen
                       ? "Move the machine to a less crowded host, or to an instance type without CPU credits."
                       : "Find what else runs on these cores, and move or limit it; or give this process more CPU.";
  finding.cite({thread.task->latest_path, thread.task->latest->line, std::to_string(thread.task->latest->id)},
               fmt::format("its native id; runnable in all {}", counted(thread.task->samples, "sample")));
  finding.cite(thread, thread.activity->site(), "the work that is kept waiting");
  if (const Gauge* host = is_stolen ? steal : facts.os().latest(GaugeKind::load_average))
    finding.cite(host->quote, "the host");
  finding.gaps.push_back(
      {"What takes the CPU instead?", "top -b -n 1 -o %CPU | head -20; cat /sys/fs/cgroup/cpu.stat"});
}

// A recording shows that the machine is full, but not whether this process wanted more of it.
void check_machine_load(const Facts& facts, Findings& findings) {
  const RecordingFacts recording(facts.process());
  const auto loads = recording.rows(&RecordingPart::machine_loads);
  const auto is_crowded = [](const MachineLoad* load) {
    return load->total_share >= 0.95 && load->process_share <= load->total_share / 2;
  };
  const auto crowded = static_cast<size_t>(std::ranges::count_if(loads, is_crowded));
  constexpr size_t fewest_readings = 20;
  if (!findings.empty() || crowded < fewest_readings || 4 * crowded < 3 * loads.size()) return;
  const MachineLoad& last = **std::find_if(loads.rbegin(), loads.rend(), is_crowded);
  Finding& finding = findings.emplace_back();
  finding.judgement = {Severity::info, Confidence::medium};
  finding.subject = "machine";
  finding.title = fmt::format("the machine's CPUs were full, mostly with other processes, in {} of {}",
                              format_count(crowded), counted(loads.size(), "reading"));
  finding.explanation = "Whenever this process has work, it waits for a turn.";
  finding.remedy = "Find what else runs on this machine, and move or limit it.";
  finding.cite(recording.quote(last.time, fmt::format("machine {}, process {}", format_share(last.total_share),
                                                      format_share(last.process_share))),
               "the last such reading");
}

void check_gc_times(const Facts& facts, Findings& findings) {
  const Toll toll = toll_of(facts.memory().timeline, lacks_cpu);
  const auto judgement = judge_toll(toll);
  if (!judgement) return;
  Finding& finding = findings.emplace_back();
  finding.judgement = *judgement;
  finding.subject = "collector";
  finding.title = fmt::format("in {} the collector was kept off the CPU for most of the time",
                              counted(toll.events.size(), "pause"));
  finding.explanation = "Their real time is over twice the user and system time together. " + describe_toll(toll);
  finding.remedy = "Look for a CPU limit, other load on the host, swapping, or a slow disk under the GC log.";
  finding.cite(quote_of(toll.longest),
               fmt::format("with {} of CPU time",
                           format_duration(*toll.longest->user_seconds + toll.longest->system_seconds.value_or(0))));
  finding.gaps.push_back(
      {"Is the host short of CPU, swapping or waiting for its disk?", "vmstat 1 10; cat /sys/fs/cgroup/cpu.stat"});
}

}  // namespace

Finding* report_throttling(const Facts& facts, double share, Confidence confidence, Findings& findings) {
  constexpr double noted_share = 0.05;
  constexpr double harmful_share = 0.25;
  if (share < noted_share) return nullptr;
  Finding& finding = findings.emplace_back();
  finding.judgement = {share >= harmful_share ? Severity::warning : Severity::info, confidence};
  finding.subject = "quota";
  finding.title = fmt::format("the container's CPU limit stopped the process in {} of its scheduling periods",
                              format_share(std::min(1.0, share)));
  finding.explanation =
      "Once the quota of a period is used up, every thread waits for the next one, the collector's too.";
  finding.remedy = "Raise or remove the CPU limit, or run fewer busy threads at once.";
  if (facts.process().runtime.is_go)
    finding.remedy += " Set `GOMAXPROCS` to the limit; Go 1.25 and later do that by themselves.";
  else if (facts.process().runtime.java_release.value_or(8) >= 8)
    finding.remedy += " `-XX:ActiveProcessorCount` (8u191 and later) sizes the JVM's own pools to the limit.";
  finding.blame(CulpritKind::flag, "cpu.max");
  return &finding;
}

void check_cpu_starvation(const Facts& facts, Findings& findings) {
  for (const auto check : {check_throttling, check_competition, check_gc_times, check_machine_load}) {
    if (findings.empty() || !findings.back().is_alarm()) check(facts, findings);
  }
  for (Finding& finding : findings) finding.is_background = true;
}

}  // namespace culprit
