#include <fmt/core.h>

#include "analysis/jfr/recording_facts.h"
#include "diagnosis/gc_phrases.h"
#include "view/page/page_clock.h"
#include "view/page/page_parts.h"

namespace culprit {
namespace {

constexpr size_t most_excerpt_frames = 150;

bool quotes_frame(const Quote& quote, const ThreadDump& dump, const Thread& thread, size_t depth) {
  const ListedFrame& listed = thread.listing->frames[depth];
  return quote.line == (thread.line + listed.line_offset) && quote.text == listed.text.view() &&
         dump.origin.path == quote.path;
}

// Where a dump has no lines, or one for all, the first thread with the quoted frame stands for the others.
const Sighting* thread_quoted_in(const Snapshot& snapshot, const Quote& quote) {
  const ThreadDump& dump = *snapshot.dump;
  if (dump.origin.path != quote.path) return nullptr;
  const auto after = std::ranges::upper_bound(dump.threads, quote.line, {}, &Thread::line);
  if (after == dump.threads.begin()) return nullptr;
  const auto first = std::ranges::lower_bound(dump.threads, std::prev(after)->line, {}, &Thread::line);
  const Listing* tried = nullptr;
  for (const Thread& thread : std::span(first, std::max(first, after))) {
    const Sighting& sighting = snapshot.sightings[dump.index_of(thread)];
    if (dump.quote(thread) == quote ||
        (sighting.goroutine != nullptr && quote.line != 0 && sighting.goroutine->created_line == quote.line))
      return &sighting;
    if (std::exchange(tried, thread.listing) == thread.listing) continue;
    for (size_t depth = 0; depth < thread.frames().size(); ++depth) {
      if (quotes_frame(quote, dump, thread, depth)) return &sighting;
    }
  }
  return nullptr;
}

void restate_thread(const Sighting& sighting, Excerpt& excerpt) {
  const Thread& thread = *sighting.thread;
  const ThreadDump& dump = *sighting.snapshot->dump;
  const Goroutine* goroutine = sighting.goroutine;
  excerpt.cited = 0;
  excerpt.lines.emplace_back(
      thread.line,
      goroutine != nullptr
          ? fmt::format("{} [{}{}{}]", dump.quote(thread).text, name_of(goroutine->wait),
                        goroutine->waited_minutes > 0 ? fmt::format(", {} minutes", goroutine->waited_minutes) : "",
                        goroutine->is_locked_to_thread ? ", locked to thread" : "")
          : fmt::format("\"{}\" {}", thread.name.view(), name_of(thread.state)));

  for (size_t depth = 0; depth < thread.frames().size(); ++depth) {
    const bool is_cited = excerpt.cited == 0U && quotes_frame(excerpt.quote, dump, thread, depth);
    if (depth >= most_excerpt_frames && !is_cited) continue;
    if (is_cited) excerpt.cited = excerpt.lines.size();
    excerpt.lines.emplace_back(dump.quote(thread, depth).line, "    at " + thread.frames()[depth]->text());
    if (depth == 0 && thread.wait && !thread.wait->class_name.empty())
      excerpt.lines.emplace_back(0, "    - waits for " + thread.wait->class_name.str());
    for (const HeldLock& held : thread.held) {
      if (held.depth == depth) excerpt.lines.emplace_back(0, "    - locked " + held.class_name.str());
    }
  }
  if (goroutine == nullptr || goroutine->created_by == nullptr) return;
  if (goroutine->created_line == excerpt.quote.line) excerpt.cited = excerpt.lines.size();
  excerpt.lines.emplace_back(goroutine->created_line, "    created by " + goroutine->created_by->text());
}

// The cited entry of a log, with a few before and after it.
template <class Entry, class QuoteOf>
bool restate_entries(const std::vector<Logged<Entry>>& entries, QuoteOf quote_of_entry, const PageClock& clock,
                     Excerpt& excerpt) {
  const auto is_cited = [&](const Logged<Entry>& entry) {
    return entry.log->origin.path == excerpt.quote.path && entry->line == excerpt.quote.line &&
           quote_of_entry(entry) == excerpt.quote;
  };
  const auto cited = static_cast<size_t>(std::ranges::find_if(entries, is_cited) - entries.begin());
  if (cited == entries.size()) return false;
  constexpr size_t around = 5;
  for (size_t index = cited - std::min(cited, around); index < std::min(entries.size(), cited + around + 1); ++index) {
    if (entries[index].log->origin.path != excerpt.quote.path) continue;
    if (index == cited) excerpt.cited = excerpt.lines.size();
    const std::string uptime =
        entries[index].log->clock == LogClock::uptime ? fmt::format("{:.3f} s  ", entries[index]->start_seconds) : "";
    excerpt.lines.emplace_back(entries[index]->line, uptime + quote_of_entry(entries[index]).text);
  }
  excerpt.x = clock.of_logged(entries[cited]->start_seconds, cited);
  return true;
}

// The stack of the recorded event whose frame is quoted.
template <class Row>
bool restate_event(const RecordingFacts& recording, std::vector<Row> RecordingPart::*member, double time,
                   Excerpt& excerpt) {
  for (const Row* event : recording.rows(member, [&](const Row& row) { return std::abs(row.time - time) < 1; })) {
    const auto& frames = event->stack->frames;
    const auto is_cited = [&](const Frame* frame) { return recording.quote(event->time, *frame) == excerpt.quote; };
    if (!excerpt.quote.text.starts_with(format_instant(event->time))) continue;
    const auto cited = std::ranges::find_if(frames, is_cited);
    if (cited == frames.end()) continue;
    excerpt.lines.emplace_back(0, format_instant(event->time));
    excerpt.cited = cited - frames.begin() + 1;
    for (const Frame* frame :
         std::span(frames).first(std::min(frames.size(), std::max(most_excerpt_frames, *excerpt.cited))))
      excerpt.lines.emplace_back(0, "    at " + frame->text());
    return true;
  }
  return false;
}

void restate_recorded(const RecordingFacts& recording, double time, Excerpt& excerpt) {
  if (restate_event(recording, &RecordingPart::waits, time, excerpt) ||
      restate_event(recording, &RecordingPart::thread_starts, time, excerpt) ||
      restate_event(recording, &RecordingPart::samples, time, excerpt))
    return;
  restate_event(recording, &RecordingPart::old_objects, time, excerpt);
}

Excerpt excerpt_of(const Quote& quote, const Facts& facts, const PageClock& clock) {
  Excerpt excerpt{quote};
  for (const Series& series : facts.series()) {
    for (const Snapshot& snapshot : series.snapshots) {
      const Sighting* thread = thread_quoted_in(snapshot, quote);
      if (thread == nullptr) continue;
      restate_thread(*thread, excerpt);
      excerpt.x = series.is_primary || !clock.is_ordinal ? clock.of(snapshot) : std::nullopt;
      return excerpt;
    }
  }
  const GcTimeline& log = facts.memory().timeline;
  const auto is_of_log = [&](const GcLog* file) { return file->origin.path == quote.path; };
  const bool is_logged =
      std::ranges::any_of(facts.process().gc_logs, is_of_log) &&
      (restate_entries(
           log.events, [](const LoggedEvent& event) { return quote_of(event); }, clock, excerpt) ||
       restate_entries(
           log.safepoints, [&](const LoggedSafepoint& safepoint) { return quote_of(safepoint, log); }, clock, excerpt));
  // The quote of a recorded event starts with its time.
  if (const auto time = is_logged ? std::nullopt : leading_timestamp(quote.text)) {
    excerpt.x = clock.of_wall_time(time->seconds);
    restate_recorded(RecordingFacts(facts.process()), time->seconds, excerpt);
  }
  return excerpt;
}

}  // namespace

std::vector<Excerpt> excerpts_of(const Facts& facts, const Findings& findings) {
  constexpr size_t most_excerpts = 200;
  const PageClock clock(facts);
  std::vector<Excerpt> excerpts;
  for (const Finding& finding : findings) {
    for (const Citation& citation : finding.citations) {
      if (excerpts.size() < most_excerpts && std::ranges::count(excerpts, citation.quote, &Excerpt::quote) == 0)
        excerpts.push_back(excerpt_of(citation.quote, facts, clock));
    }
  }
  return excerpts;
}

}  // namespace culprit
