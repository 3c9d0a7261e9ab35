#include "diagnosis/rules/thread_origins.h"

#include <fmt/core.h>

#include "analysis/growth.h"
#include "analysis/thread_names.h"
#include "base/scan.h"
#include "base/wording.h"
#include "diagnosis/commands.h"
#include "diagnosis/jfr_phrases.h"
#include "diagnosis/phrases.h"

namespace culprit {
namespace {

constexpr size_t fewest_survivors = 8;

// The site's survivors as a dump shows them.
Sightings survivors_in(const Snapshot& snapshot, const StartSite& site) {
  HashSet<uint64_t> ids;
  for (const ThreadEvent* start : site.survivors) ids.insert(start->thread.id);
  return those(snapshot.threads, [&](const Sighting& thread) { return ids.contains(thread.thread->id.value_or(0)); });
}

bool has_started(const StartSite& site, const Sightings& leaked, const HashSet<ThreadKey>& keys) {
  const Snapshot& snapshot = *leaked.front()->snapshot;
  const Sightings seen = survivors_in(snapshot, site);
  const auto is_leaked = [&](const Sighting* thread) { return keys.contains(thread->key); };
  if (!seen.empty()) return 2 * std::ranges::count_if(seen, is_leaked) > std::ssize(seen);
  // A recording that was made after the dumps shows other threads, so only their names tie them to these. Those that
  // were started all at once are a pool.
  return site.survivors.size() >= 3 && site.survivors.front()->thread.id > snapshot.newest_id &&
         site.survivors.back()->time - site.survivors.front()->time >= 1 &&
         site.elders_ended < site.survivors.size() / 2 &&
         shape_of(site.survivors.back()->thread.name.view()).family == leaked.front()->family.view();
}

enum class Ownership : uint8_t { in_use, unknown, separate };

// Whether each thread belongs to an object of its own, as leaked ones do, and not to one pool or to a connection.
Ownership ownership_of(const StartSite& site, const Facts& facts) {
  const Series* series = facts.primary();
  const Sightings seen =
      series != nullptr && series->traits().has_stacks ? survivors_in(series->last(), site) : Sightings();
  if (seen.size() >= fewest_survivors) {
    const Doing doing = typical(seen).doing();
    const bool is_working = doing == Doing::running || doing == Doing::unknown || typical(seen).activity->is_io() ||
                            typical(seen).has(Mark::request);
    return is_working || owners_of(seen).size() < fewest_survivors ? Ownership::in_use : Ownership::separate;
  }
  HashSet<std::string> pools;
  for (const ThreadEvent* start : site.survivors) pools.insert(shape_of(start->thread.name.view()).pool);
  const auto above = std::span(site.stack->frames).first(site.depth + 1);
  const auto is_constructor = [](const Frame* frame) { return frame->method() == "<init>"; };
  const auto adds_worker = [](const Frame* frame) {
    return has_word(frame->method(), "worker") || contains(frame->class_name(), "Pool");
  };
  const bool is_pooled = std::ranges::any_of(above, adds_worker);
  if ((is_pooled && pools.size() >= fewest_survivors) || std::ranges::any_of(above, is_constructor))
    return Ownership::separate;
  return is_pooled || facts.activities().of(*site.frame()).library != nullptr ? Ownership::in_use : Ownership::unknown;
}

// Started in many steps, over a good part of the recording and up to its end.
std::optional<Births> steady_births_of(const StartSite& site, const RecordingFacts& recording) {
  std::vector<double> times;
  for (const ThreadEvent* start : site.survivors) times.push_back(start->time);
  const auto births = births_of(std::move(times));
  constexpr double shortest_span_seconds = 20;
  if (!births || births->waves < fewest_survivors || births->span_seconds() < shortest_span_seconds)
    return std::nullopt;
  const double span = recording.to - births->first_seconds;
  const double middle = (births->median_seconds - births->first_seconds) / span;
  const bool is_steady = births->longest_gap_seconds <= span / 3 && recording.to - births->last_seconds <= span / 3 &&
                         middle >= 0.25 && middle <= 0.75;
  return is_steady && span >= (recording.to - recording.unbroken_since) / 4 ? births : std::nullopt;
}

}  // namespace

ThreadOrigins::ThreadOrigins(const Facts& facts)
    : facts_(facts), recording_(facts.process()), sites_(start_sites_of(recording_, facts.activities())) {}

void ThreadOrigins::describe(const StartSite& site, bool leads, Finding& finding) {
  named_.insert(&site);
  const Frame* fork = frame_at(*site.stack, site.fork);
  const Frame* last_fork = frame_at(*site.stack, site.last_fork);
  if (leads) extend_title(finding, "; started in " + method_of(site.frame()));
  if (leads && fork != nullptr) extend_title(finding, " from " + method_of(fork));
  std::map<Depth, std::string> labels;
  constexpr int most_callers = 2;
  std::optional<Depth> depth = site.depth;
  for (int count = 0; count < most_callers; ++count) {
    depth = site_in(*site.stack, facts_.activities(), depth.value_or(0) + 1);
    if (!depth || facts_.activities().of(*site.stack->frames[*depth]).is_jdk()) break;
    labels[*depth] = "called from here";
  }
  labels[site.depth] = fmt::format("{} started, {} ended, {} alive", format_count(site.started),
                                   format_count(site.ended), format_count(site.alive()));
  if (site.fork) labels[*site.fork] = "most that end come another way";
  if (site.last_fork) labels[*site.last_fork] = "those that end all come another way";
  for (const auto& [cited, label] : labels)
    cite_event(finding, recording_, site.latest->time, *site.stack, cited, label);
  finding.blame(fork);
  finding.blame(last_fork);
  finding.blame(site.frame());
  if (leads && last_fork != nullptr)
    finding.remedy = fmt::format("What {} makes is never closed. {}", code(last_fork->short_text()), finding.remedy);
}

bool ThreadOrigins::trace(const Sightings& leaked, Finding& finding) {
  HashSet<ThreadKey> keys;
  for (const Sighting* thread : leaked) keys.insert(thread->key);
  // A site that has a few stragglers among many threads that end is not where these come from.
  constexpr size_t most_cited = 4;
  size_t found = 0;
  size_t most_survivors = 0;
  std::vector<std::string> others;
  for (const StartSite& site : sites_) {
    const bool is_straggling = 10 * site.survivors.size() < std::min(site.ended, most_survivors);
    if (site.survivors.empty() || is_straggling || !has_started(site, leaked, keys)) continue;
    most_survivors = std::max(most_survivors, site.survivors.size());
    if (found++ < most_cited) {
      describe(site, found == 1, finding);
    } else {
      named_.insert(&site);
      others.push_back(code(site.frame()->short_text()));
    }
  }
  if (!others.empty()) finding.notes.push_back("more are started in " + listed(others, others.size()));
  return found > 0;
}

void ThreadOrigins::report_rest(Findings& findings) {
  for (const StartSite& site : sites_) {
    const size_t count = site.survivors.size();
    if (named_.contains(&site) || count < fewest_survivors || 2 * site.elders_ended > count) continue;
    const auto births = steady_births_of(site, recording_);
    const Ownership ownership = births ? ownership_of(site, facts_) : Ownership::in_use;
    if (!births || ownership == Ownership::in_use) continue;
    std::vector<RecordedThread> threads;
    for (const ThreadEvent* start : site.survivors) threads.push_back(start->thread);
    const std::string pattern = pattern_of(threads);

    Finding& finding = findings.emplace_back();
    const bool is_enough = count >= (births->is_regular ? 10 : 20);
    if (ownership == Ownership::separate && is_enough) finding.judgement = {Severity::warning, Confidence::medium};
    finding.is_gradual = true;
    finding.brings = Condition::threads_piling_up;
    finding.subject = site.frame()->text() + (site.last_fork ? frame_at(*site.stack, site.last_fork)->text() : "");
    finding.title =
        fmt::format("{} {}threads are leaking, at {}", format_count(count), pattern == "*" ? "" : code(pattern) + " ",
                    format_rate(births->per_second().value_or(0)));
    finding.explanation = fmt::format("They were started over the last {} of the recording, and have not ended.",
                                      format_duration(recording_.to - births->first_seconds));
    finding.remedy = "Close or shut down what owns each thread when it is done with, or share one.";
    describe(site, true, finding);
    if (pattern != "*") finding.blame(CulpritKind::thread, pattern);
    if (ownership == Ownership::unknown)
      finding.notes.emplace_back("threads that each serve a connection would look alike");
    if (facts_.process().dumps.empty())
      finding.gaps.push_back({"What do these threads wait for?", dump_series_command(facts_)});
  }
  if (sites_.empty() && findings.empty()) report_count(findings);
}

void ThreadOrigins::report_count(Findings& findings) const {
  const auto counts = recording_.rows(&RecordingPart::thread_counts);
  constexpr size_t steps = 4;
  constexpr uint64_t notable_step = 10;
  if (counts.size() <= steps) return;
  const auto count_at = [&](size_t step) { return counts[(counts.size() - 1) * step / steps]->count; };
  for (size_t step = 0; step < steps; ++step) {
    if (count_at(step + 1) < count_at(step) + notable_step) return;
  }
  Finding& finding = findings.emplace_back();
  finding.is_gradual = true;
  finding.title =
      fmt::format("the number of threads has grown steadily from {} to {} in {}", format_count(counts.front()->count),
                  format_count(counts.back()->count), format_duration(counts.back()->time - counts.front()->time));
  finding.explanation = "A pool that is filling would look alike.";
  finding.remedy = "Find the code that starts these threads, and stop each one when its work is done.";
  finding.cite(recording_.quote(counts.back()->time, counted(counts.back()->count, "thread")), "the last reading");
  finding.gaps.push_back(recording_gap(facts_, "Which code starts these threads?", EventKind::thread_start));
}

}  // namespace culprit
