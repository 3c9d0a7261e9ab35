#include <fmt/core.h>

#include "base/scan.h"
#include "base/wording.h"
#include "render/printable.h"
#include "render/render.h"
#include "render/sentences.h"
#include "render/text_table.h"

namespace culprit {
namespace {

// What keeps the verdict on one screen. The other formats have no such limits.
constexpr size_t most_full_chains = 3;
constexpr size_t most_list_lines = 6;
constexpr size_t most_named_instances = 4;

Style style_of(Severity severity) {
  if (severity == Severity::info) return Style::label;
  return severity == Severity::critical ? Style::critical : Style::warning;
}

// The first line is never wrapped, so that it can be searched for and pasted whole.
void write_headline(const ReportedFinding& link, const Report& report, Terminal& out) {
  const Finding& finding = link.finding;
  out.write(fmt::format("{}[{}]", role_of(link), finding.rule), style_of(finding.judgement.severity));
  if (report.processes.size() > 1) out.write(" " + report.processes[link.process].id, Style::faint);
  out.write(": " + finding.title, finding.is_alarm() ? Style::strong : Style::plain);
  if (report.fleet) out.write(" (" + spread_of(link, report) + ')', style_of(finding.judgement.severity));
  out.end_line();
}

void write_remark(std::string_view label, std::string_view text, Terminal& out) {
  out.write("  ").write(label, Style::label).write(" ").wrap(text);
}

void write_citations(const std::vector<Citation>& citations, const Report& report, Terminal& out) {
  constexpr size_t longest_quote = 90;
  const auto quoted = [](const Citation& citation) {
    const auto words = split_words(citation.quote.brief.empty() ? citation.quote.text : citation.quote.brief);
    return shortened(joined({words.begin(), words.end()}, " "), longest_quote);
  };
  size_t quote_column = 0;
  for (const Citation& citation : citations)
    quote_column = std::max(quote_column, display_width(printable(location_of(citation.quote, report))) + 4);
  // Labels line up after the quotes where they fit, and go below where they do not.
  size_t label_column = 0;
  for (const Citation& citation : citations) {
    const size_t end = quote_column + display_width(printable(quoted(citation))) + 2;
    if (end + display_width(printable(citation.label)) <= out.width()) label_column = std::max(label_column, end);
  }
  for (const Citation& citation : citations) {
    out.write("  ")
        .write(location_of(citation.quote, report), Style::faint)
        .pad_to(quote_column)
        .write(quoted(citation));
    const size_t room = out.width() - std::min(out.width(), display_width(printable(citation.label)));
    if (std::max(label_column, out.column() + 2) <= room) {
      out.pad_to(std::max(label_column, out.column() + 2)).write(citation.label, Style::faint).end_line();
    } else {
      out.end_line().pad_to(quote_column).write("^ ", Style::faint).wrap(citation.label, Style::faint);
    }
  }
}

// The citations that no cause above has shown.
std::vector<Citation> fresh_citations(const ReportedFinding& link, const Chain& chain) {
  std::vector<Citation> citations = link.finding.citations;
  for (const ReportedFinding& above : std::span(chain.data(), &link)) {
    std::erase_if(citations, [&](const Citation& citation) {
      return std::ranges::count(above.finding.citations, citation.quote, &Citation::quote) > 0;
    });
  }
  return citations;
}

void write_finding(const ReportedFinding& link, const Chain& chain, const Report& report, Terminal& out) {
  const Finding& finding = link.finding;
  write_headline(link, report, out);
  out.write("  ").wrap(fmt::format("({}) {}", standing_of(link), finding.explanation));
  if (report.fleet) write_remark("where:", whereabouts_of(link, *report.fleet, most_named_instances), out);
  write_citations(fresh_citations(link, chain), report, out);
  for (const std::string& effect : finding.effects) write_remark("so:", effect, out);
  for (const std::string& note : finding.notes) write_remark("note:", note, out);
  write_remark("help:", finding.remedy, out);
}

void write_rest(size_t total, std::string_view noun, Terminal& out) {
  if (total <= most_list_lines) return;
  out.write(fmt::format("... and {}; --format markdown shows all",
                        counted(total - most_list_lines, fmt::format("more {}", noun))),
            Style::faint)
      .end_line();
}

void write_findings(const Report& report, Terminal& out) {
  if (!report.reaches(Severity::warning)) out.write("ok", Style::good).write(": ").wrap(all_clear(report));
  std::vector<const ReportedFinding*> brief;
  size_t full_chains = 0;
  for (const Chain& chain : report.verdict()) {
    const bool is_full = is_alarm(chain) && full_chains++ < most_full_chains;
    for (const ReportedFinding& link : chain)
      is_full ? write_finding(link, chain, report, out) : brief.push_back(&link);
    if (is_full) out.separate();
  }
  for (const ReportedFinding* link : std::span(brief).first(std::min(brief.size(), most_list_lines)))
    write_headline(*link, report, out);
  write_rest(brief.size(), "finding", out);
  out.separate();
}

void write_differences(const Fleet& fleet, Terminal& out) {
  for (const Difference& odd : std::span(fleet.differences).first(std::min(fleet.differences.size(), most_list_lines)))
    out.write("differs", Style::label)
        .write(": ")
        .wrap(instances_named(odd.processes, fleet, most_named_instances) + ": " + odd.text);
  write_rest(fleet.differences.size(), "difference", out);
  out.separate();
}

void write_gaps(const Report& report, Terminal& out) {
  // With many processes, the questions about the sickest come first.
  std::vector<ReportedGap> gaps = report.open_questions();
  const size_t sickest = report.chains.empty() ? 0 : report.chains.front().front().process;
  std::stable_partition(gaps.begin(), gaps.end(), [&](const ReportedGap& gap) { return gap.process == sickest; });
  HashSet<std::string> asked;
  std::erase_if(gaps, [&](const ReportedGap& gap) { return !asked.insert(gap.gap.question).second; });
  for (const auto& [process, gap] : std::span(gaps).first(std::min(gaps.size(), most_list_lines))) {
    out.write("unknown", Style::label)
        .write(report.processes.size() > 1 ? " " + report.processes[process].id : "", Style::faint);
    out.write(": ").wrap(gap.question).write("  $ ", Style::faint).write(gap.command).end_line();
  }
  write_rest(gaps.size(), "question", out);
  out.separate();
}

void write_problems(const Report& report, Terminal& out) {
  size_t count = 0;
  for (const EvidenceEntry& entry : report.evidence) {
    if (entry.status == EvidenceStatus::ignored || entry.problems.empty() || ++count > most_list_lines) continue;
    out.write(name_of(entry.status), Style::warning)
        .write(": ")
        .wrap(fmt::format("{}: {}", report.short_path(entry.path),
                          entry.problems.size() > 2 ? listed(entry.problems, 1) : joined(entry.problems, "; ")));
  }
  write_rest(count, "damaged file", out);
}

void write_sources(const Report& report, Terminal& out) {
  write_problems(report, out);
  if (report.processes.size() == 1) {
    out.wrap(fmt::format("{}; {}", report.processes.front().synopsis, evidence_tally(report)), Style::faint);
    return;
  }
  // Those that a finding speaks of come first.
  Groups<size_t, bool> order;
  for (const Chain& chain : report.verdict()) order[chain.front().process] = true;
  for (const ReportedGap& gap : report.fleet ? std::span(report.fleet->gaps) : std::span<const ReportedGap>())
    order[gap.process] = true;
  for (size_t process = 0; process < report.processes.size() && report.processes.size() <= most_list_lines; ++process)
    order[process] = true;
  for (const auto& entry : std::span(order.begin(), std::min(order.size(), most_list_lines))) {
    out.write(fmt::format("{}: {}", which_process(entry.first, report), report.processes[entry.first].synopsis),
              Style::faint)
        .end_line();
  }
  out.wrap(fmt::format("{}; {}",
                       report.fleet ? fleet_tally(*report.fleet) : format_count(report.processes.size()) + " processes",
                       evidence_tally(report)),
           Style::faint);
}

void write_tables(const Report& report, Terminal& out) {
  for (size_t process = 0; process < report.processes.size(); ++process) {
    const std::string which = which_process(process, report);
    const std::vector<Table>& tables = report.processes[process].tables;
    out.write((which.empty() ? "" : which + ": ") + report.processes[process].synopsis, Style::strong)
        .end_line()
        .separate();
    for (const Table& table : tables) write_table(table, report, out);
    const auto has_rows = [](const Table& table) { return !table.rows.empty(); };
    if (std::ranges::none_of(tables, has_rows)) out.write("nothing to show", Style::faint).end_line().separate();
  }
  write_problems(report, out);
}

}  // namespace

std::string render_text(const Report& report, const RenderOptions& options) {
  Terminal out(options.has_color, options.width);
  if (options.focus == Focus::tables) {
    write_tables(report, out);
  } else if (options.focus == Focus::headlines) {
    for (const Chain& chain : report.verdict()) {
      for (const ReportedFinding& link : is_alarm(chain) ? std::span(chain) : std::span<const ReportedFinding>())
        write_headline(link, report, out);
    }
  } else {
    write_findings(report, out);
    if (report.fleet) write_differences(*report.fleet, out);
    write_gaps(report, out);
    write_sources(report, out);
  }
  return std::move(out).take();
}

std::string render_table(const Table& table, const RenderOptions& options) {
  if (options.format == OutputFormat::json) return render_json_rows(table);
  Terminal out(options.has_color, options.width);
  write_table(table, {}, out);
  return std::move(out).take();
}

std::string render_refusal(const Report& report) {
  Terminal out(false, SIZE_MAX);
  out.write("culprit: none of the input is evidence that can be read").end_line();
  constexpr size_t most_files = 40;
  for (const EvidenceEntry& entry : std::span(report.evidence).first(std::min(report.evidence.size(), most_files))) {
    out.write(fmt::format("  {}: {}", entry.path, joined(entry.problems, "; "))).end_line();
  }
  if (report.evidence.size() > most_files)
    out.write(fmt::format("  ... and {} more", format_count(report.evidence.size() - most_files))).end_line();
  out.write("help: give it thread dumps, a GC log, a heap dump or a flight recording, or a live process with `--pid`")
      .end_line();
  return std::move(out).take();
}

}  // namespace culprit
