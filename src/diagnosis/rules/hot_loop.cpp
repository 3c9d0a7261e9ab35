#include <fmt/core.h>

#include "analysis/finalizers.h"
#include "base/wording.h"
#include "diagnosis/commands.h"
#include "diagnosis/phrases.h"
#include "diagnosis/rules/rules.h"

namespace culprit {
namespace {

constexpr double busy_share = 0.5;
constexpr double whole_core = 0.9;

// A thread that has been running in one method, called from one place.
struct Spin {
  const Sighting* thread = nullptr;
  std::optional<Depth> loop;  // the innermost frame that never returned
  size_t dumps = 1;
  std::optional<double> seconds;
  double cpu_share = 0;
  size_t varying_frames = 0;  // on top of the stack
};

// The number of outer frames that two stacks share. The innermost of them may be at another line.
size_t shared_outer_frames(const Sighting& one, const Sighting& other) {
  const auto& ours = one.thread->frames();
  const auto& theirs = other.thread->frames();
  const auto [our_end, their_end] = std::mismatch(ours.rbegin(), ours.rend(), theirs.rbegin(), theirs.rend());
  const bool is_same_method =
      our_end != ours.rend() && their_end != theirs.rend() && (*our_end)->function == (*their_end)->function;
  return static_cast<size_t>(our_end - ours.rbegin()) + (is_same_method ? 1 : 0);
}

// With one dump and no `top`, a thread's whole life is the only interval there is.
double share_of_core(const Sighting& thread) {
  const Thread& counters = *thread.thread;
  const bool has_lived = counters.cpu_seconds && counters.age_seconds >= 2 * stall_seconds &&
                         counters.frames().front()->kind == FrameKind::managed;
  return thread.cpu_share().value_or(has_lived ? std::min(1.0, *counters.cpu_seconds / *counters.age_seconds) : 0);
}

// On an overloaded host a spinning thread gets only its turn, but it is ready to run whenever anyone looks.
bool is_busy(const Sighting& thread, const Facts& facts) {
  const double share = share_of_core(thread);
  if (share >= busy_share) return true;
  const Gauge* load = facts.os().latest(GaugeKind::load_average);
  const TaskFacts* task = thread.task;
  const bool is_always_runnable = task != nullptr && task->samples >= 3 && task->runnable_samples == task->samples;
  constexpr double clearly_busy_share = 0.25;
  return (task == nullptr || is_always_runnable) &&
         (share >= clearly_busy_share || (is_always_runnable && load != nullptr && share * load->value >= busy_share));
}

Spin follow_spin(const Sighting& thread, const Facts& facts) {
  Spin spin{&thread, thread.activity->site(), 1, std::nullopt, share_of_core(thread)};
  const size_t frames = thread.thread->frames().size();
  size_t shared = frames;
  constexpr size_t most_dumps = 10;
  for (const Sighting* later = &thread; later->previous != nullptr && spin.dumps < most_dumps;
       later = later->previous) {
    const Sighting& earlier = *later->previous;
    shared = std::min(shared, shared_outer_frames(thread, earlier));
    if (earlier.doing() != Doing::running || !is_busy(*later, facts) ||
        later->thread->times_waited != earlier.thread->times_waited)
      break;
    // When the application's frames differ, the thread is working its way through different things.
    if (shared == 0 || frames - shared > thread.activity->site() ||
        earlier.function(earlier.activity->site()) != thread.function(thread.activity->site()))
      break;
    ++spin.dumps;
    spin.varying_frames = frames - shared;
    if (thread.snapshot->seconds && earlier.snapshot->seconds)
      spin.seconds = *thread.snapshot->seconds - *earlier.snapshot->seconds;
  }
  return spin;
}

Judgement judge_spin(const Spin& spin, const Sightings& spinners, const Moment& moment) {
  const Sighting& thread = *spin.thread;
  const bool is_prone = thread.has(Mark::spin_prone);
  if (spin.dumps == 1)
    return {is_prone && moment.now.position == 0 && spin.cpu_share >= whole_core ? Severity::warning : Severity::info,
            Confidence::low};
  if (spin.seconds < stall_seconds && spin.seconds) return {};
  if (is_prone) return {Severity::warning, Confidence::high};
  // A pool whose workers are all in one method is more likely computing than broken, and so is a thread that other
  // dumps show elsewhere.
  const bool is_whole_pool =
      spinners.size() > 1 && spinners.size() >= moment.now.pool_of(thread).size() && !thread.has(Mark::request);
  // So is one that roams through a library and rests now and then.
  const bool is_roaming = spin.varying_frames > 3 && spin.cpu_share < whole_core;
  // A periodic task that leaves some of its core unused may run in step with the dumps.
  const bool is_in_step = thread.has(Mark::periodic) && spin.cpu_share < whole_core;
  if (is_whole_pool || is_roaming || is_in_step || thread.has(Mark::computes) ||
      (spin.dumps < 3 && moment.now.position >= 2))
    return {};
  return {Severity::warning, spin.dumps >= 3 ? Confidence::medium : Confidence::low};
}

std::string spin_remedy(const Sighting& thread) {
  const auto is_regex = [](const Frame* frame) { return frame->class_name().starts_with("java.util.regex."); };
  if (thread.has(Mark::spin_prone) && std::ranges::any_of(thread.thread->frames(), is_regex)) {
    return fmt::format(
        "A regular expression used{} is probably backtracking. Remove its nested or overlapping quantifiers, or make "
        "them "
        "possessive, and limit the input's length.",
        in_site(thread));
  }
  if (thread.has(Mark::spin_prone)) {
    return fmt::format(
        "The map used{} was probably changed by two threads at once, and now holds a cycle. Use a "
        "`ConcurrentHashMap`, and restart to recover.",
        in_site(thread));
  }
  return fmt::format("Check what ends the loop{}; if it waits for something, block instead of spinning.",
                     in_site(thread));
}

void report_spin(const Spin& spin, const Sightings& spinners, const Moment& moment, Findings& findings) {
  const Sighting& thread = *spin.thread;
  Finding& finding = findings.emplace_back();
  finding.judgement = judge_spin(spin, spinners, moment);
  finding.subject = thread.function(spin.loop).str();
  finding.title = fmt::format("{} {} {} of a core{}", census(spinners), agree(spinners.size(), "burns", "each burn"),
                              format_share(spin.cpu_share), in_site(thread));
  if (spin.dumps > 1) {
    const std::string span = for_how_long({spin.dumps, spin.seconds});
    finding.title += ", and is there in every dump " + span;
    finding.explanation = fmt::format("It is running in that method, called from the same place, in {} in a row.",
                                      counted(spin.dumps, "dump"));
    if (!thread.has(Mark::spin_prone))
      finding.notes.emplace_back("a long computation, or the same one over and over, would look alike");
  } else {
    finding.explanation = "One sighting cannot show whether it gets anywhere.";
    finding.gaps.push_back({"Does the busy thread stay in that method?", dump_series_command(moment.facts)});
  }
  finding.remedy = spin_remedy(thread);
  cite_call_and_site(finding, thread, "running here", "called from here");
  if (const Sighting* earlier = spin.dumps > 1 ? thread.previous : nullptr)
    finding.cite(*earlier, earlier->activity->site(), "and was here in the dump before");
  finding.blame(thread.site());
  finding.blame(CulpritKind::thread, name_pattern(spinners));
  finding.account_for(spinners);
  if (finding.is_alarm() && has_flight_recorder(moment.facts)) {
    finding.gaps.push_back(
        {"Which lines does the busy thread go round?", recording_command(moment.facts, "jdk.ExecutionSample", 0, 3) +
                                                           " | grep line: | sort | uniq -c | sort -rn | head"});
  }
}

}  // namespace

void check_hot_loop(const Moment& moment, Findings& findings) {
  Sightings busy = those(moment.now.threads, [&](const Sighting& thread) {
    return thread.doing() == Doing::running && !thread.has(Mark::spins_by_design | Mark::carrier) &&
           is_busy(thread, moment.facts);
  });
  // A finalizer that cannot keep up is busy with ever new objects.
  const auto backlog = busy.empty() ? std::nullopt : finalizer_backlog_of(moment.facts);
  std::erase_if(busy, [&](const Sighting* thread) {
    return backlog && backlog->worker != nullptr && backlog->worker->key == thread->key &&
           !thread->has(Mark::spin_prone);
  });
  if (busy.empty() || was_held_up(*moment.now.dump, moment.facts.memory().timeline)) return;
  for (const Sightings& group :
       group_by(busy, [](const Sighting& thread) { return thread.function(thread.activity->site()); })) {
    std::vector<Spin> spins;
    for (const Sighting* thread : group) spins.push_back(follow_spin(*thread, moment.facts));
    const Spin& longest = *std::ranges::max_element(spins, {}, &Spin::dumps);
    Sightings spinners;
    for (const Spin& spin : spins) {
      if (spin.dumps == longest.dumps) spinners.push_back(spin.thread);
    }
    // A busy thread that earlier dumps show elsewhere is getting on with its work.
    if (longest.dumps > 1 || moment.now.position == 0) report_spin(longest, spinners, moment, findings);
  }
}

}  // namespace culprit
