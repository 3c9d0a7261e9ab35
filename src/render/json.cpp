#include <cmath>
#include <nlohmann/json.hpp>

#include "render/json_parts.h"
#include "render/render.h"
#include "render/sentences.h"

namespace culprit {
namespace {

// Without a zone where the evidence gives none.
Json time_json(std::optional<Timestamp> time) {
  if (!time) return nullptr;
  std::string text = format_timestamp({time->seconds});
  std::ranges::replace(text, ' ', 'T');
  return time->is_utc ? text + 'Z' : text;
}

Json ids_json(const std::vector<size_t>& processes, const Report& report) {
  Json ids = Json::array();
  for (const size_t process : processes) ids.push_back(report.processes[process].id);
  return ids;
}

}  // namespace

Json cell_json(const Cell& cell) {
  if (const auto* count = std::get_if<int64_t>(&cell)) return *count;
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  if (const auto* lines = std::get_if<std::vector<std::string>>(&cell)) return *lines;
  constexpr double precision = 1e6;
  const auto* figure = std::get_if<double>(&cell);
  return figure != nullptr ? Json(std::round(*figure * precision) / precision) : Json();
}

Json table_json(const Table& table) {
  Json json;
  Json& rows = json["rows"] = Json::array();
  for (const auto& row : table.rows) {
    Json& object = rows.emplace_back();
    for (size_t index = 0; index < row.size(); ++index)
      object[std::string(table.columns[index].key)] = cell_json(row[index]);
  }
  json["omitted_rows"] = table.omitted_rows;
  return json;
}

Json finding_json(const ReportedFinding& link, const Report& report) {
  const Finding& finding = link.finding;
  Json json;
  json["id"] = link.id;
  json["process"] = report.processes[link.process].id;
  json["rule"] = finding.rule;
  json["fingerprint"] = finding.fingerprint;
  json["severity"] = name_of(finding.judgement.severity);
  json["confidence"] = name_of(finding.judgement.confidence);
  json["since"] = time_json(finding.since);
  json["title"] = finding.title;
  std::string explanation = finding.explanation;
  for (const std::string& effect : finding.effects) explanation += " So " + effect + '.';
  for (const std::string& note : finding.notes) explanation += " Note: " + note + '.';
  json["explanation"] = explanation;
  json["culprits"] = Json::array();
  for (const Culprit& culprit : finding.culprits)
    json["culprits"].push_back({{"kind", name_of(culprit.kind)}, {"name", culprit.name}});
  json["caused_by"] = link.caused_by ? Json::array({*link.caused_by}) : Json::array();
  json["remedy"] = finding.remedy;
  json["citations"] = Json::array();
  for (const auto& [quote, label] : finding.citations) {
    json["citations"].push_back({{"path", quote.path.view()},
                                 {"line", quote.line > 0 ? Json(quote.line) : Json()},
                                 {"text", quote.text},
                                 {"label", label}});
  }
  return json;
}

namespace {

Json evidence_json(const EvidenceEntry& entry) {
  Json summary = Json::object();
  if (entry.kind == EvidenceKind::thread_dump) summary["dumps"] = Json::array();
  for (const DumpSummary& dump : entry.dumps)
    summary["dumps"].push_back({{"threads", dump.threads}, {"deadlocked", dump.deadlocked}});
  for (const auto& [key, figure] : entry.figures) summary[std::string(key)] = cell_json(figure);
  for (const Table& list : entry.lists) summary[std::string(list.key)] = table_json(list)["rows"];
  return {{"path", entry.path},
          {"kind", name_of(entry.kind)},
          {"status", name_of(entry.status)},
          {"problems", entry.problems},
          {"summary", summary}};
}

Json process_json(const ProcessReport& process) {
  Json json;
  json["id"] = process.id;
  json["label"] = process.label;
  json["path"] = process.path;
  json["pid"] = process.pid ? Json(*process.pid) : Json();
  json["runtime"] = process.runtime.empty() ? Json() : Json(process.runtime);
  for (const char* section : {"threads", "gc", "heap"}) json[section] = Json::object();
  for (const Table& table : process.tables)
    json[std::string(table.section)][std::string(table.key)] = table_json(table);
  return json;
}

Json fleet_json(const Fleet& fleet, const Report& report) {
  Json json{{"instances", report.processes.size()},
            {"sick", fleet.sick},
            {"causes", Json::array()},
            {"differences", Json::array()}};
  for (const Chain& chain : fleet.causes) {
    for (const ReportedFinding& link : chain) {
      json["causes"].push_back({{"finding", link.id},
                                {"caused_by", link.caused_by ? Json::array({*link.caused_by}) : Json::array()},
                                {"rule", link.finding.rule},
                                {"fingerprint", link.finding.fingerprint},
                                {"severity", name_of(link.finding.judgement.severity)},
                                {"since", time_json(link.finding.since)},
                                {"spread", spread_of(link, report)},
                                {"notes", link.finding.notes},
                                {"processes", ids_json(link.instances, report)}});
    }
  }
  for (const Difference& odd : fleet.differences) {
    json["differences"].push_back({{"processes", ids_json(odd.processes, report)},
                                   {"trait", odd.trait},
                                   {"value", cell_json(odd.value)},
                                   {"usual", cell_json(odd.usual)},
                                   {"peers", odd.peers},
                                   {"text", odd.text}});
  }
  return json;
}

}  // namespace

std::string render_json_rows(const Table& table) {
  return table_json(table)["rows"].dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

std::string render_json(const Report& report) {
  Json json;
  json["schema_version"] = 1;
  if (report.fleet) json["fleet"] = fleet_json(*report.fleet, report);
  for (const char* list : {"findings", "gaps", "evidence"}) json[list] = Json::array();
  json["sections"]["processes"] = Json::array();
  for (const Chain& chain : report.chains) {
    for (const ReportedFinding& link : chain) json["findings"].push_back(finding_json(link, report));
  }
  for (const auto& [process, gap] : report.gaps) {
    json["gaps"].push_back(
        {{"process", report.processes[process].id}, {"question", gap.question}, {"command", gap.command}});
  }
  for (const EvidenceEntry& entry : report.evidence) json["evidence"].push_back(evidence_json(entry));
  for (const ProcessReport& process : report.processes) json["sections"]["processes"].push_back(process_json(process));
  // All ASCII, so that no name can steer the terminal that shows it.
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace culprit
