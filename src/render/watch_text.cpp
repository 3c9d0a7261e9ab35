#include "render/watch_text.h"

#include <fmt/core.h>

#include "base/scan.h"
#include "base/wording.h"
#include "render/printable.h"
#include "render/terminal.h"

namespace culprit {
namespace {

constexpr size_t now_column = 31;
constexpr size_t peak_column = 41;
constexpr size_t limit_column = 51;
constexpr size_t course_column = 53;

void write_ending_at(size_t column, std::string_view text, Style style, Terminal& out) {
  out.pad_to(column - std::min(column, text.size())).write(text, style);
}

// From zero, so that a wobble does not look like a climb.
std::string sparkline(const std::vector<std::optional<double>>& peaks, double top) {
  constexpr auto bars = std::to_array<std::string_view>({"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"});
  std::string line;
  for (const std::optional<double>& peak : peaks)
    line += peak ? bars.at(static_cast<size_t>(std::round(std::min(1.0, *peak / top) * (bars.size() - 1)))) : " ";
  return line;
}

void write_watch_row(const WatchRow& row, const WatchedRun& run, Terminal& out) {
  const auto text_of = [&](std::optional<double> value) { return format_cell(row.cell(value), row.unit); };
  const bool is_family = row.key.empty();
  const bool is_near_limit = row.limit && row.now >= 0.8 * row.limit->value;
  out.pad_to(is_family ? 2 : 0)
      .write(shortened(printable(row.title), is_family ? 20 : 22), is_family ? Style::faint : Style::plain);
  write_ending_at(now_column, text_of(row.now), is_near_limit ? Style::warning : Style::strong, out);
  write_ending_at(peak_column, text_of(row.extent.high), Style::plain, out);
  if (row.limit) write_ending_at(limit_column, text_of(row.limit->value), Style::plain, out);
  const double top = row.unit == Unit::share ? std::max(row.extent.high, 0.1) : std::max(1.15 * row.extent.high, 1.0);
  out.pad_to(course_column)
      .write(sparkline(row.peaks(run, out.width() - std::min(out.width(), course_column)), top), Style::label)
      .end_line();
}

void write_watch_figures(const WatchedRun& run, size_t most_families, Terminal& out) {
  for (const auto& [column, title] :
       {std::pair(now_column, "now"), std::pair(peak_column, "peak"), std::pair(limit_column, "limit")})
    write_ending_at(column, title, Style::faint, out);
  out.pad_to(course_column).write(format_duration(run.span_seconds()), Style::faint).end_line();
  for (const WatchRow& row : figure_rows(run)) {
    write_watch_row(row, run, out);
    if (row.key != info_of(Measure::threads).key || run.runtime.is_go) continue;
    for (const WatchRow& family : family_rows(run, most_families)) write_watch_row(family, run, out);
  }
}

void write_watch_findings(const WatchStatus& status, Terminal& out) {
  if (status.findings.empty())
    out.write("ok", Style::good).write(": nothing grows steadily or holds it up so far").end_line();
  for (const Finding& finding : status.findings) {
    const Severity severity = finding.judgement.severity;
    out.write(fmt::format("{}[{}]", name_of(severity), finding.rule), severity == Severity::critical ? Style::critical
                                                                      : finding.is_alarm()           ? Style::warning
                                                                                                     : Style::label);
    out.write(": ").wrap(finding.title, finding.is_alarm() ? Style::strong : Style::plain);
    for (const std::string& effect : finding.effects) out.write("  so: ", Style::label).wrap(effect);
  }
}

std::string_view first_lines(std::string_view text, size_t count) {
  std::string_view rest = text;
  for (; count > 0; --count) take_field(rest, '\n');
  return text.substr(0, text.size() - rest.size());
}

}  // namespace

std::string render_watch_screen(const WatchStatus& status, std::span<const WatchEvent> events,
                                const RenderOptions& options, size_t height) {
  const WatchedRun& run = status.run;
  Terminal out(options.has_color, options.width);
  out.write(fmt::format("{} {}", run.program, run.identity.pid), Style::strong)
      .write("  " + history_synopsis(run), Style::faint);
  out.end_line();
  write_watch_findings(status, out);
  out.separate();
  constexpr size_t other_lines = 20;
  write_watch_figures(run, std::clamp<size_t>((height - std::min(height, other_lines)) / 2, 3, 8), out);
  std::string screen = std::move(out).take() + '\n';
  // The latest events get what room is left.
  std::string log;
  for (auto event = events.rbegin(); event != events.rend(); ++event) {
    Terminal line(options.has_color, options.width);
    constexpr size_t date_size = 11;
    line.write(format_timestamp(event->time).substr(date_size) + " ", Style::faint)
        .wrap(event->text, event->is_alarm ? Style::strong : Style::plain);
    const std::string longer = std::move(line).take() + log;
    if (static_cast<size_t>(std::ranges::count(screen + longer, '\n')) > height) break;
    log = longer;
  }
  return std::string(first_lines(screen + log, height));
}

std::string render_watch_event(const WatchEvent& event, const RenderOptions& options) {
  Terminal out(options.has_color, SIZE_MAX);
  out.write(format_timestamp(event.time) + " ")
      .write(event.text, event.is_alarm ? Style::strong : Style::plain)
      .end_line();
  return std::move(out).take();
}

std::string render_watch_line(const WatchStatus& status) {
  std::vector<std::string> figures;
  for (const WatchRow& row : figure_rows(status.run)) {
    if (row.now) figures.push_back(fmt::format("{} {}", row.title, format_cell(row.cell(row.now), row.unit)));
  }
  return render_watch_event({status.run.start_time.plus(status.run.samples.back().seconds.high), joined(figures, "; ")},
                            {});
}

}  // namespace culprit
