#include "mcp/tools.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "app/explain.h"
#include "base/failure.h"
#include "base/scan.h"
#include "base/wording.h"
#include "mcp/answer_page.h"
#include "render/sentences.h"
#include "tables/schema.h"

namespace culprit {
namespace {

constexpr size_t most_beside_findings = 10;

Exploration& evidence_of(const ToolCall& call) { return call.shelf.open(call.arguments.texts("paths"), call.progress); }

// The one that was named, or else the sickest of those that have what the tool needs.
size_t chosen_process(const ToolCall& call, const Report& report, bool ProcessReport::*has_it, std::string_view what) {
  const std::string id = call.arguments.text("process");
  std::vector<size_t> candidates;
  for (const Chain& chain : report.chains) candidates.push_back(chain.front().process);
  for (size_t process = 0; process < report.processes.size(); ++process) candidates.push_back(process);
  for (const size_t process : candidates) {
    if (report.processes[process].*has_it && (id.empty() || report.processes[process].id == id)) return process;
  }
  throw UsageError(id.empty() ? fmt::format("the evidence holds no {}", what)
                              : fmt::format("there is no process {} with a {}", code(id), what));
}

// The table holds the rows of the page, those before it, and one more if there is one.
Json page_of_table(const Table& table, const AnswerPage& page, const ProcessReport& process) {
  const Json rows = table_json(table)["rows"];
  Json answer;
  answer["process"] = process.id;
  page.fill(answer, "rows", rows.size(), [&](size_t index) { return rows[index]; });
  return answer;
}

Json answer_list_files(const ToolCall& call) {
  const Confinement& confinement = call.shelf.confinement();
  const std::vector<std::string> paths = call.arguments.texts("paths");
  const std::vector<InputFile> files = confinement.list(paths.empty() ? confinement.folders() : paths);
  Json answer;
  answer["total"] = files.size();
  AnswerPage(call.arguments).fill(answer, "files", files.size(), [&](size_t index) {
    Json file;
    file["path"] = files[index].path;
    std::error_code error;
    if (!files[index].skip_reason.empty()) {
      file["skipped"] = files[index].skip_reason;
    } else if (const auto bytes = std::filesystem::file_size(files[index].path, error); !error) {
      file["bytes"] = bytes;
    }
    return file;
  });
  return answer;
}

void add_remark(Json& answer, const std::string& key, std::string text) {
  if (Json& list = answer[key]; list.size() < most_beside_findings) return list.push_back(std::move(text));
  answer["more_" + key] = answer.value("more_" + key, 0) + 1;
}

Json overview_of(const Report& report) {
  Json answer;
  answer["summary"] = fmt::format("{}{}{}", report.reaches(Severity::warning) ? "" : "ok: " + all_clear(report) + "; ",
                                  report.fleet ? fleet_tally(*report.fleet) + "; " : "", evidence_tally(report));
  for (const ProcessReport& process : report.processes)
    add_remark(answer, "processes", fmt::format("{} ({}): {}", process.id, process.label, process.synopsis));
  for (const Difference& odd : report.differences())
    add_remark(answer, "differences", fmt::format("{}: {}", which_process(odd.processes.front(), report), odd.text));
  for (const auto& [process, gap] : report.open_questions())
    add_remark(answer, "gaps", fmt::format("{}: {} $ {}", report.processes[process].id, gap.question, gap.command));
  for (const EvidenceEntry& entry : report.evidence) {
    if (entry.is_damaged())
      add_remark(answer, "damaged_files", fmt::format("{}: {}", entry.path, listed(entry.problems)));
  }
  return answer;
}

Json answer_diagnose(const ToolCall& call) {
  const Report& report = evidence_of(call).report();
  std::vector<const ReportedFinding*> findings;
  for (const Chain& chain : report.verdict()) {
    for (const ReportedFinding& link : chain) findings.push_back(&link);
  }
  const AnswerPage page(call.arguments);
  Json answer = page.offset == 0 ? overview_of(report) : Json::object();
  page.fill(answer, "findings", findings.size(), [&](size_t index) {
    Json finding = finding_json(*findings[index], report);
    if (!report.fleet) return finding;
    finding["spread"] = spread_of(*findings[index], report);
    finding["where"] = whereabouts_of(*findings[index], *report.fleet, most_beside_findings);
    return finding;
  });
  return answer;
}

Json answer_stack_groups(const ToolCall& call) {
  const Arguments& arguments = call.arguments;
  const Exploration& evidence = evidence_of(call);
  const size_t process = chosen_process(call, evidence.report(), &ProcessReport::has_stacks, "thread dump");
  const Facts& facts = evidence.facts(process);
  const size_t dump = arguments.count("dump");
  if (dump > facts.process().dumps.size())
    throw UsageError(fmt::format("there is no dump {}: the process has {}", dump, facts.process().dumps.size()));
  const AnswerPage page(arguments);
  const ThreadQuery query{arguments.text("name"),
                          arguments.text("frame"),
                          arguments.texts("states"),
                          arguments.flag("busy"),
                          dump > 0 ? std::optional(dump) : std::nullopt,
                          {{"groups"}, page.offset + page.limit + 1},
                          arguments.flag("full_stacks")};
  return page_of_table(thread_tables(facts, query).at(0), page, evidence.report().processes[process]);
}

// Any value can be part of a secret: a `char[]` shows its text one element at a time.
void withhold_contents(Table& table) {
  for (size_t column = 0; column < table.columns.size(); ++column) {
    if (!is_one_of(table.columns[column].key, {"key", "value"})) continue;
    for (std::vector<Cell>& row : table.rows) {
      if (row[column] != Cell() && row[column] != Cell("null")) row[column] = "(withheld)";
    }
  }
}

Json answer_heap(const ToolCall& call) {
  Exploration& evidence = evidence_of(call);
  const size_t process = chosen_process(call, evidence.report(), &ProcessReport::has_heap_dump, "heap dump");
  const AnswerPage page(call.arguments);
  const std::string key = call.arguments.text("table");
  const HeapQuery query{.object = call.arguments.text("object"),
                        .class_pattern = call.arguments.text("class"),
                        .follows_weak = call.arguments.flag("weak"),
                        .choice = {{key}, page.offset + page.limit + 1}};
  check_query(HeapQuery{.class_pattern = query.class_pattern});
  std::vector<Table> tables = heap_tables(evidence.facts(process), query);
  if (tables.empty())
    throw UsageError(fmt::format("the table `{}` {} `object`", key,
                                 query.object.empty() ? "needs an" : "is of the whole heap, and takes no"));
  if (!call.shows_secrets) withhold_contents(tables.front());
  return page_of_table(tables.front(), page, evidence.report().processes[process]);
}

Json answer_query(const ToolCall& call) {
  constexpr double most_seconds = 50;  // clients give up after a minute
  const AnswerPage page(call.arguments);
  const QueryResult result = evidence_of(call).database().page(
      {call.arguments.text("sql"), call.shows_secrets ? Contents::shown : Contents::withheld, most_seconds},
      {.offset = page.offset, .most_rows = page.limit, .longest_text = longest_answer_text}, call.progress);
  Json answer;
  answer["columns"] = result.columns;
  page.fill(answer, "rows", page.offset + result.rows.size(), [&](size_t index) {
    Json row = Json::array();
    for (const Cell& cell : result.rows[index - page.offset]) {
      const double* unrounded = std::get_if<double>(&cell);
      row.push_back(unrounded != nullptr ? Json(*unrounded) : cell_json(cell));
    }
    return row;
  });
  if (result.has_more && !answer.contains("next_offset")) answer["next_offset"] = page.offset + result.rows.size();
  return answer;
}

Json answer_schema(const ToolCall& call) { return schema_text(call.arguments.text("table")); }

Json answer_explain(const ToolCall& call) {
  const std::string rule = call.arguments.text("rule");
  return rule.empty() ? list_rules() : explain_rule(rule);
}

std::vector<Tool> make_tools() {
  using enum ParameterType;
  const Parameter paths{"paths", texts,
                        "Files, folders or archives of evidence: absolute, or relative to a folder of this server.",
                        true};
  const Parameter process{"process", text, "An id from `diagnose`, such as p2. By default the sickest."};
  const Parameter offset{"offset", count, "The `next_offset` of the page before."};
  const Parameter limit{"limit", count, "Items on this page: 20 by default, 200 at most."};
  return {
      {"list_files",
       "List files",
       "Lists the files that this server may read, with their sizes.",
       {{"paths", texts, "Only under these folders."}, offset, limit},
       answer_list_files},
      {"diagnose",
       "Diagnose",
       "Start here. Names the root cause of a sick JVM or Go process from its thread dumps, GC logs, heap dumps, "
       "flight "
       "recordings and profiles. Findings are ranked, each cause before its effects, and cite their evidence. Equal "
       "causes in many instances are merged. Give all the evidence of an incident together.",
       {paths, offset, limit},
       answer_diagnose},
      {"stack_groups",
       "List stack groups",
       "Groups the threads or goroutines of a dump by identical stack, largest group first, with what they are doing "
       "and for how long they have not moved.",
       {paths,
        process,
        {"name", text, "Only threads whose name matches this RE2 pattern."},
        {"frame", text, "Only threads with a frame that matches this RE2 pattern."},
        {"states", texts, "Only threads in these states, such as blocked."},
        {"busy", flag, "Leave out threads that are waiting for work."},
        {"dump", count, "Counted from 1. By default the latest."},
        {"full_stacks", flag, "Do not fold the frames of the runtime and of libraries."},
        offset,
        limit},
       answer_stack_groups},
      {"heap",
       "Walk the heap",
       "Shows one table about a JVM's heap dump. Start with `holders` or `dominators`. Then give an address as "
       "`object` "
       "and walk down the dominator tree with `retained`, along references with `fields` and `elements`, or up with "
       "`referrers` and `path`. The values of strings, arrays and numbers are withheld unless the user has started the "
       "server with --secrets.",
       {paths,
        process,
        {"table", text, "The first nine are of the whole heap; the others need `object`.", true, heap_table_keys()},
        {"object", text, "An address such as 0x7f001230, or a static field such as Baskets.OPEN."},
        {"class", text, "In `histogram`, only classes that match this RE2 pattern."},
        {"weak", flag, "Let `path` lead through soft, weak and final references."},
        offset,
        limit},
       answer_heap},
      {"query",
       "Query with SQL",
       "Runs one read-only SQLite statement over the findings, threads, frames, GC events, heap objects and recorded "
       "events of the evidence. `schema` describes the tables. The values in objects need --secrets too.",
       {paths, {"sql", text, "The statement. Give it an ORDER BY to page through it.", true}, offset, limit},
       answer_query},
      {"schema",
       "Describe the SQL tables",
       "Describes the tables, columns and functions that `query` can use.",
       {{"table", text, "Only this table."}},
       answer_schema},
      {"explain",
       "Explain a rule",
       "Gives the page of a finding's rule: the mechanism, how it is recognised, look-alikes, and remedies by runtime "
       "version.",
       {{"rule", text, "Such as thread-leak. Without it, the rules are listed."}},
       answer_explain},
  };
}

}  // namespace

const std::vector<Tool>& all_tools() {
  static const std::vector<Tool> tools = make_tools();
  return tools;
}

}  // namespace culprit
