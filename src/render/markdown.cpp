#include <fmt/core.h>

#include "base/scan.h"
#include "base/wording.h"
#include "render/chart.h"
#include "render/printable.h"
#include "render/render.h"
#include "render/sentences.h"

namespace culprit {
namespace {

// A ticket has no room for a thousand names. JSON has them all.
constexpr size_t most_instances_in_ticket = 50;

// Text from evidence only ever appears in a code span, where Markdown and HTML mean nothing.
std::string code_span(std::string_view text) {
  std::string safe = printable(text);
  std::ranges::replace(safe, '`', '\'');
  return safe.empty() ? "" : '`' + safe + '`';
}

// Our own sentences, in which names are already marked by backticks.
std::string prose(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    for (const char c : printable(take_field(text, '`'))) {
      if (contains("\\*_[]<>&#~!", {&c, 1})) result += '\\';
      result += c;
    }
    result += code_span(take_field(text, '`'));
  }
  return result;
}

std::string table_row(const std::vector<std::string>& cells) {
  std::string row = "|";
  for (const std::string& cell : cells) {
    row += ' ';
    // A backslash before the bar would undo its escape in some renderers.
    for (const char c : cell) row += c != '|' ? std::string(1, c) : row.ends_with('\\') ? " \\|" : "\\|";
    row += " |";
  }
  return row + '\n';
}

std::string table_head(const std::vector<std::string>& titles) {
  return table_row(titles) + table_row(std::vector<std::string>(titles.size(), "---"));
}

std::string process_suffix(size_t process, const Report& report) {
  const std::string which = which_process(process, report);
  return which.empty() ? "" : " Process " + code_span(which) + '.';
}

std::string finding_section(const ReportedFinding& link, const Report& report) {
  const Finding& finding = link.finding;
  std::string text = fmt::format("{} {}: {}\n\n", link.caused_by ? "###" : "##", role_of(link), prose(finding.title));
  text += fmt::format("`{}`, {}.{}\n\n{}\n\n", finding.rule, standing_of(link), process_suffix(link.process, report),
                      prose(finding.explanation));
  if (report.fleet)
    text += fmt::format("**{}:** {}.\n\n", spread_of(link, report),
                        prose(whereabouts_of(link, *report.fleet, most_instances_in_ticket)));
  text += table_head({"where", "evidence", "what it shows"});
  for (const Citation& citation : finding.citations) {
    text += table_row(
        {code_span(location_of(citation.quote, report)), code_span(citation.quote.text), prose(citation.label)});
  }
  text += '\n';
  for (const std::string& effect : finding.effects) text += fmt::format("- **So:** {}\n", prose(effect));
  for (const std::string& note : finding.notes) text += fmt::format("- **Note:** {}\n", prose(note));
  return text + fmt::format("- **Help:** {}\n\n", prose(finding.remedy));
}

std::string differences_section(const Fleet& fleet) {
  std::string text = fleet.differences.empty() ? "" : "## Unlike their peers\n\n";
  for (const Difference& odd : fleet.differences)
    text += fmt::format("- {}: {}\n", prose(instances_named(odd.processes, fleet, most_instances_in_ticket)),
                        prose(odd.text));
  return text.empty() ? text : text + '\n';
}

std::string verdict_sections(const Report& report) {
  std::string text = report.fleet ? fmt::format("**Fleet:** {}.\n\n", fleet_tally(*report.fleet)) : "";
  if (!report.reaches(Severity::warning)) text += fmt::format("**OK:** {}.\n\n", all_clear(report));
  for (const Chain& chain : report.verdict()) {
    for (const ReportedFinding& link : chain) text += finding_section(link, report);
  }
  if (report.fleet) text += differences_section(*report.fleet);
  if (!report.gaps.empty()) text += "## Unknown\n\n";
  for (const auto& [process, gap] : report.open_questions()) {
    text +=
        fmt::format("{}{}\n\n```sh\n{}\n```\n\n", prose(gap.question), process_suffix(process, report), gap.command);
  }
  return text;
}

std::string record_section(const Table& table) {
  std::string text =
      fmt::format("### {}\n\n{}", table.title, table_head(std::vector<std::string>(table.rows.size() + 1)));
  for (size_t index = 0; index < table.columns.size(); ++index) {
    std::vector<std::string> cells{std::string(table.columns[index].title)};
    for (size_t row = 0; row < table.rows.size(); ++row)
      cells.push_back(
          (table.columns[index].unit == Unit::name ? code_span : prose)(format_record_cell(table, row, index)));
    if (!is_blank(table, index)) text += table_row(cells);
  }
  return text + '\n';
}

std::string chart_sections(const Table& table) {
  constexpr size_t width = 100;
  std::string text;
  for (size_t column = 1; column < table.columns.size(); ++column) {
    const std::vector<std::string> lines = draw_chart(table, column, width);
    if (!lines.empty())
      text += fmt::format("### {}\n\n```text\n{}\n```\n\n", table.columns[column].title, joined(lines, "\n"));
  }
  return text;
}

std::string table_section(const Table& table, const Report& report) {
  if (table.rows.empty()) return {};
  if (table.layout != Layout::rows)
    return table.layout == Layout::record ? record_section(table) : chart_sections(table);
  std::vector<std::string> titles;
  for (const Column& column : table.columns) titles.push_back(prose(column.title));
  std::string text = fmt::format("### {}\n\n{}", table.title, table_head(titles));
  for (const auto& row : table.rows) {
    std::vector<std::string> cells;
    for (size_t index = 0; index < row.size(); ++index) {
      const Column& column = table.columns[index];
      if (const auto* lines = std::get_if<std::vector<std::string>>(&row[index])) {
        std::vector<std::string> spans;
        std::ranges::transform(*lines, std::back_inserter(spans), code_span);
        cells.push_back(joined(spans, "<br>"));
      } else {
        const bool is_name = column.unit == Unit::name && !std::holds_alternative<std::monostate>(row[index]);
        cells.push_back((is_name ? code_span : prose)(cell_text(row[index], column, report)));
      }
    }
    text += table_row(cells);
  }
  return text + (table.omitted_rows > 0 ? fmt::format("\nAnd {} more.\n\n", format_count(table.omitted_rows)) : "\n");
}

std::string evidence_section(const Report& report) {
  std::string text = "## Evidence\n\n";
  const bool is_brief = report.processes.size() > most_instances_in_ticket;
  if (is_brief) text += fmt::format("Only damaged files are listed; {}.\n", prose(evidence_tally(report)));
  for (const ProcessReport& process : is_brief ? std::span<const ProcessReport>() : std::span(report.processes))
    text += fmt::format("- {} ({}): {}\n", process.id, code_span(process.label), prose(process.synopsis));
  text += '\n' + table_head({"file", "kind", "status", "problems"});
  for (const EvidenceEntry& entry : report.evidence) {
    if (is_brief && !entry.is_damaged()) continue;
    text += table_row({code_span(report.short_path(entry.path)), std::string(name_of(entry.kind)),
                       std::string(name_of(entry.status)), prose(joined(entry.problems, "; "))});
  }
  return text;
}

}  // namespace

std::string render_markdown(const Report& report, const RenderOptions& options) {
  if (options.focus != Focus::tables) return "# Diagnosis\n\n" + verdict_sections(report) + evidence_section(report);
  std::string text = "# Details\n\n";
  for (const ProcessReport& process : report.processes) {
    text += fmt::format("## {}\n\n", code_span(process.label));
    for (const Table& table : process.tables) text += table_section(table, report);
  }
  return text + evidence_section(report);
}

}  // namespace culprit
