// One suite for each process or fleet, with one case for each rule, so that a CI server tracks each rule over time.
#include <fmt/core.h>

#include <pugixml.hpp>
#include <sstream>

#include "base/wording.h"
#include "render/printable.h"
#include "render/render.h"
#include "render/sentences.h"

namespace culprit {
namespace {

void set_attribute(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name) = printable(value).c_str();
}

std::string finding_details(const ReportedFinding& link, const Report& report) {
  const Finding& finding = link.finding;
  std::vector<std::string> lines{fmt::format("{}: {} ({})", role_of(link), finding.title, standing_of(link)),
                                 finding.explanation};
  if (report.fleet) lines.push_back(spread_of(link, report) + ": " + whereabouts_of(link, *report.fleet, SIZE_MAX));
  for (const auto& [quote, label] : finding.citations)
    lines.push_back(fmt::format("{}  {}  {}", location_of(quote, report), quote.text, label));
  for (const std::string& effect : finding.effects) lines.push_back("so: " + effect);
  for (const std::string& note : finding.notes) lines.push_back("note: " + note);
  lines.push_back("help: " + finding.remedy);
  std::ranges::transform(lines, lines.begin(), printable);
  return joined(lines, "\n") + '\n';
}

pugi::xml_node add_suite(pugi::xml_node suites, std::string_view name) {
  const pugi::xml_node suite = suites.append_child("testsuite");
  set_attribute(suite, "name", name);
  return suite;
}

pugi::xml_node add_case(pugi::xml_node suite, std::string_view name) {
  const pugi::xml_node test = suite.append_child("testcase");
  set_attribute(test, "classname", suite.attribute("name").value());
  set_attribute(test, "name", name);
  return test;
}

void add_totals(pugi::xml_node suite) {
  const auto cases_with = [&](const char* outcome) {
    return std::count_if(suite.begin(), suite.end(), [&](pugi::xml_node test) { return !test.child(outcome).empty(); });
  };
  suite.append_attribute("tests") = std::distance(suite.begin(), suite.end());
  suite.append_attribute("failures") = cases_with("failure");
  suite.append_attribute("errors") = 0;
  suite.append_attribute("skipped") = cases_with("skipped");
}

void add_rule_case(pugi::xml_node suite, std::string_view rule, const std::vector<const ReportedFinding*>& links,
                   const Report& report, Severity failing) {
  const ReportedFinding* first_failure = nullptr;
  std::string details;
  for (const ReportedFinding* link : links) {
    if (link->finding.rule != rule) continue;
    if (first_failure == nullptr && link->finding.judgement.severity >= failing) first_failure = link;
    details += finding_details(*link, report);
  }
  pugi::xml_node test = add_case(suite, rule);
  if (details.empty()) return;
  const pugi::xml_node outcome = test.append_child(first_failure != nullptr ? "failure" : "system-out");
  outcome.text() = details.c_str();
  if (first_failure == nullptr) return;
  set_attribute(outcome, "type", name_of(first_failure->finding.judgement.severity));
  set_attribute(outcome, "message",
                first_failure->finding.title + (report.fleet ? " (" + spread_of(*first_failure, report) + ')' : ""));
}

void add_differences(pugi::xml_node suite, const Fleet& fleet) {
  std::string details;
  for (const Difference& odd : fleet.differences)
    details += printable(instances_named(odd.processes, fleet, SIZE_MAX) + ": " + odd.text) + '\n';
  pugi::xml_node test = add_case(suite, "peers");
  if (!details.empty()) test.append_child("system-out").text() = details.c_str();
}

void add_damaged_files(pugi::xml_node suites, const Report& report) {
  pugi::xml_node suite;
  for (const EvidenceEntry& entry : report.evidence) {
    if (!entry.is_damaged()) continue;
    if (suite.empty()) suite = add_suite(suites, "evidence");
    set_attribute(add_case(suite, report.short_path(entry.path)).append_child("skipped"), "message",
                  fmt::format("{}: {}", name_of(entry.status), joined(entry.problems, "; ")));
  }
}

}  // namespace

std::string render_junit(const Report& report, const RenderOptions& options) {
  std::vector<std::vector<const ReportedFinding*>> by_suite(report.fleet ? 1 : report.processes.size());
  for (const Chain& chain : report.verdict()) {
    for (const ReportedFinding& link : chain) by_suite[report.fleet ? 0 : link.process].push_back(&link);
  }
  pugi::xml_document document;
  const pugi::xml_node suites = document.append_child("testsuites");
  set_attribute(suites, "name", "culprit");
  for (size_t index = 0; index < by_suite.size(); ++index) {
    const pugi::xml_node suite = add_suite(suites, report.fleet ? "fleet" : report.processes[index].label);
    for (const std::string_view rule : report.rules)
      add_rule_case(suite, rule, by_suite[index], report, options.failing_severity);
    if (report.fleet) add_differences(suite, *report.fleet);
  }
  add_damaged_files(suites, report);
  std::ranges::for_each(suites.children(), add_totals);
  std::ostringstream text;
  document.save(text, "  ");
  return std::move(text).str();
}

}  // namespace culprit
