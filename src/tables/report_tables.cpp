// What the verdict says, and of what.
#include "base/wording.h"
#include "tables/definition.h"

namespace culprit {
namespace {

bool process_rows(Scan& scan, std::vector<const ProcessSource*>& rows) {
  rows.push_back(&scan.source());
  return false;
}

template <auto List>
bool listed_rows(Scan& scan, std::remove_reference_t<decltype(scan.source().*List)>& rows) {
  rows = scan.source().*List;
  return false;
}

template <class Item>
struct FindingPart {
  const ReportedFinding* link;
  const Item* item;
};

template <class Item, std::vector<Item> Finding::*Items>
bool finding_part_rows(Scan& scan, std::vector<FindingPart<Item>>& rows) {
  for (const ReportedFinding* link : scan.source().findings) {
    for (const Item& item : link->finding.*Items) rows.push_back({link, &item});
  }
  return false;
}

Value lines_value(const std::vector<std::string>& lines) { return null_if_empty(joined(lines, "\n")); }

}  // namespace

void add_report_tables(Tables& tables) {
  using enum ColumnType;
  TableOf<const ProcessSource*>::add(
      tables, {"processes", "One run of one process.", 1}, process_rows,
      {{"pid", integer, "if the evidence names it", [](auto& row) -> Value { return row->report->pid; }},
       {"label", text, "its pid and where its evidence lies", [](auto& row) -> Value { return row->report->label; }},
       {"runtime", text, "`jvm` or `go`", [](auto& row) -> Value { return row->report->is_go ? "go" : "jvm"; }},
       {"version", text, "as the runtime printed it", [](auto& row) { return null_if_empty(row->report->runtime); }},
       {"start_time", timestamp, "when it started",
        [](auto& row) -> Value { return row->facts->process().start_time; }},
       {"synopsis", text, "its evidence in a line", [](auto& row) -> Value { return row->report->synopsis; }}});
  TableOf<const ReportedFinding*>::add(
      tables, {"findings", "What the rules found."}, listed_rows<&ProcessSource::findings>,
      {{"finding", text, "`f1`, as in the JSON report", [](auto& row) -> Value { return row->id; }},
       {"rank", integer, "from 1, over all processes",
        [](auto& row) -> Value { return std::stoul(row->id.substr(1)); }},
       {"rule", text, "see `culprit explain`", [](auto& row) -> Value { return row->finding.rule; }},
       {"fingerprint", text, "the same for this fault in other instances, runs and builds",
        [](auto& row) -> Value { return row->finding.fingerprint; }},
       {"since", timestamp, "the earliest moment that its citations show",
        [](auto& row) -> Value { return row->finding.since; }},
       {"severity", text, "`critical`, `warning` or `info`",
        [](auto& row) -> Value { return name_of(row->finding.judgement.severity); }},
       {"confidence", text, "`high`, `medium` or `low`",
        [](auto& row) -> Value { return name_of(row->finding.judgement.confidence); }},
       {"caused_by", text, "another finding; NULL for a root cause", [](auto& row) -> Value { return row->caused_by; }},
       {"title", text, "one sentence", [](auto& row) -> Value { return row->finding.title; }},
       {"explanation", text, "the reasoning", [](auto& row) { return null_if_empty(row->finding.explanation); }},
       {"effects", text, "what follows from it, one a line",
        [](auto& row) { return lines_value(row->finding.effects); }},
       {"notes", text, "context and doubts, one a line", [](auto& row) { return lines_value(row->finding.notes); }},
       {"remedy", text, "what to change", [](auto& row) { return null_if_empty(row->finding.remedy); }}});
  TableOf<FindingPart<Culprit>>::add(
      tables, {"culprits", "What a finding says to open or change."}, finding_part_rows<Culprit, &Finding::culprits>,
      {{"finding", text, "see `findings`", [](auto& row) -> Value { return row.link->id; }},
       {"kind", text, "`frame`, `thread`, `class`, `field`, `lock` or `flag`",
        [](auto& row) -> Value { return name_of(row.item->kind); }},
       {"name", text, "as in the source, or the dump", [](auto& row) -> Value { return row.item->name; }}});
  TableOf<FindingPart<Citation>>::add(
      tables, {"citations", "The evidence for a finding."}, finding_part_rows<Citation, &Finding::citations>,
      {{"finding", text, "see `findings`", [](auto& row) -> Value { return row.link->id; }},
       {"path", text, "the file", [](auto& row) -> Value { return row.item->quote.path; }},
       {"line", integer, "NULL in a binary file", [](auto& row) { return null_if_zero(row.item->quote.line); }},
       {"text", text, "what stands there", [](auto& row) -> Value { return row.item->quote.text; }},
       {"label", text, "what it shows", [](auto& row) { return null_if_empty(row.item->label); }}});
  TableOf<const Gap*>::add(
      tables, {"gaps", "What the evidence cannot show."}, listed_rows<&ProcessSource::gaps>,
      {{"question", text, "what is unknown", [](auto& row) -> Value { return row->question; }},
       {"command", text, "what would settle it", [](auto& row) -> Value { return row->command; }}});
  TableOf<const EvidenceEntry*>::add(
      tables,
      {.name = "evidence",
       .description = "One kind of evidence in one file. `process` is NULL if the file is of none, or of several.",
       .has_strays = true},
      listed_rows<&ProcessSource::evidence>,
      {{"path", text, "the file", [](auto& row) -> Value { return row->path; }},
       {"kind", text, "such as `thread-dump` or `gc-log`", [](auto& row) -> Value { return name_of(row->kind); }},
       {"status", text, "`complete`, `partial`, `unreadable` or `ignored`",
        [](auto& row) -> Value { return name_of(row->status); }},
       {"problems", text, "why it is not complete, one a line", [](auto& row) { return lines_value(row->problems); }}});
}

}  // namespace culprit
