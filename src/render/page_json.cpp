#include "render/page_json.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/scan.h"
#include "base/wording.h"
#include "diagnosis/rule.h"
#include "render/printable.h"
#include "render/query_text.h"
#include "render/sentences.h"

namespace culprit {
namespace {

using PageJson = nlohmann::json;

std::string as_script_data(const PageJson& json) {
  const std::string text = json.dump(-1, ' ', false, PageJson::error_handler_t::replace);
  std::string escaped;
  escaped.reserve(text.size() + text.size() / 64);
  for (std::string_view rest = text; !rest.empty();)
    escaped.append(take_field(rest, '<')).append(rest.empty() ? "" : "\\u003c");
  return escaped;
}

template <class Items, class Convert>
PageJson array_of(const Items& items, Convert convert) {
  PageJson array = PageJson::array();
  array.get_ref<PageJson::array_t&>().reserve(std::size(items));
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

PageJson texts_json(const std::vector<std::string>& texts) { return array_of(texts, printable); }

// Whole numbers are quicker to write, and nothing is drawn finer than a microsecond.
PageJson figure_json(double figure) {
  constexpr double finest = 1e6;
  constexpr double largest = 1e18;
  if (!(std::abs(figure) < largest)) return 0;
  return figure == std::trunc(figure) ? PageJson(static_cast<int64_t>(figure))
                                      : PageJson(std::round(figure * finest) / finest);
}

std::string size_text(uint64_t bytes) { return format_bytes(static_cast<double>(bytes)); }

std::string_view unit_name(Unit unit) {
  constexpr auto names =
      std::to_array<std::string_view>({"words", "name", "count", "number", "change", "seconds", "uptime", "share",
                                       "per_second", "bytes", "bytes_per_second", "lines"});
  static_assert(names.size() == static_cast<size_t>(Unit::lines) + 1);
  return names.at(static_cast<size_t>(unit));
}

PageJson page_cell(const Cell& cell, const Column& column, const Report& report) {
  if (std::holds_alternative<std::monostate>(cell)) return nullptr;
  if (const auto* lines = std::get_if<std::vector<std::string>>(&cell)) {
    std::string text;
    for (const std::string& line : *lines) text.append(text.empty() ? "" : "\n").append(printable(line));
    return text.empty() ? PageJson() : PageJson::array({text});
  }
  PageJson json = PageJson::array({printable(cell_text(cell, column, report))});
  if (const auto* count = std::get_if<int64_t>(&cell)) json.push_back(*count);
  if (const auto* figure = std::get_if<double>(&cell)) json.push_back(figure_json(*figure));
  return json;
}

// Tables without rows, and columns without values, are left out.
PageJson page_tables(const std::vector<Table>& tables, const Report& report) {
  PageJson all = PageJson::array();
  for (const Table& table : tables) {
    std::vector<size_t> shown;
    for (size_t column = 0; column < table.columns.size(); ++column) {
      if (!is_blank(table, column)) shown.push_back(column);
    }
    if (shown.empty()) continue;
    const auto column_json = [&](size_t index) -> PageJson {
      const Column& column = table.columns[index];
      return {{"key", printable(column.key)}, {"title", printable(column.title)}, {"unit", unit_name(column.unit)}};
    };
    PageJson& json = all.emplace_back(PageJson{{"key", printable(table.key)},
                                               {"title", printable(table.title)},
                                               {"layout", table.layout == Layout::record ? "record" : "rows"},
                                               {"omitted_rows", table.omitted_rows}});
    json["columns"] = array_of(shown, column_json);
    json["rows"] = array_of(table.rows, [&](const std::vector<Cell>& row) {
      return array_of(shown, [&](size_t index) { return page_cell(row[index], table.columns[index], report); });
    });
  }
  return all;
}

const Excerpt* excerpt_for(const Quote& quote, const ProcessReport& process) {
  if (process.page == nullptr) return nullptr;
  const auto found = std::ranges::find(process.page->excerpts, quote, &Excerpt::quote);
  return found == process.page->excerpts.end() ? nullptr : &*found;
}

// In a fleet, another instance's finding may stand for this one.
const std::string& shown_id(const ReportedFinding& link, const Report& report) {
  for (const Chain& chain : report.verdict()) {
    for (const ReportedFinding& shown : chain) {
      if (shown.finding.fingerprint == link.finding.fingerprint &&
          std::ranges::binary_search(shown.instances, link.process))
        return shown.id;
    }
  }
  return link.id;
}

// A finding stands at the earliest moment that it cites.
void add_finding_markers(size_t process, const Report& report, PageJson& markers) {
  for (const Chain& chain : report.chains) {
    for (const ReportedFinding& link : chain) {
      std::optional<double> earliest;
      for (const Citation& citation : link.process == process && link.finding.is_alarm()
                                          ? std::span(link.finding.citations)
                                          : std::span<const Citation>()) {
        const Excerpt* excerpt = excerpt_for(citation.quote, report.processes[process]);
        if (excerpt != nullptr && excerpt->x) earliest = std::min(earliest.value_or(INFINITY), *excerpt->x);
      }
      if (earliest)
        markers.push_back(
            {{"x", figure_json(*earliest)}, {"label", link.finding.rule}, {"finding", shown_id(link, report)}});
    }
  }
}

PageJson page_timeline(const Timeline& timeline, size_t process, const Report& report) {
  PageJson json{{"axis", timeline.is_ordinal ? "ordinal" : "seconds"},
                {"epoch", timeline.epoch ? PageJson(*timeline.epoch) : PageJson()},
                {"from", figure_json(timeline.from)},
                {"to", figure_json(timeline.to)}};
  json["lanes"] = array_of(timeline.lanes, [](const Lane& lane) {
    PageJson made{{"key", lane.key}, {"title", lane.title}, {"unit", unit_name(lane.unit)}};
    made["series"] = array_of(lane.traces, [](const Trace& trace) {
      PageJson series{{"name", printable(trace.name)}, {"style", trace.is_spikes ? "spikes" : "line"}};
      series["x"] = array_of(trace.x, figure_json);
      series["y"] = array_of(trace.y, figure_json);
      return series;
    });
    return made;
  });
  json["markers"] = array_of(timeline.dumps, [](const auto& dump) {
    return PageJson{{"x", figure_json(dump.first)}, {"label", dump.second}, {"finding", nullptr}};
  });
  add_finding_markers(process, report, json["markers"]);
  return json;
}

PageJson page_frames(const FrameList& frames) {
  PageJson json;
  json["texts"] = texts_json(frames.texts);
  json["is_own"] = frames.is_own;
  return json;
}

PageJson page_flame(const Flame& flame) {
  PageJson json{
      {"key", flame.key}, {"title", flame.title}, {"unit", unit_name(flame.unit)}, {"total", figure_json(flame.total)}};
  json["frames"] = page_frames(flame.frames);
  json["depths"] = flame.depths;
  json["frame_indexes"] = flame.frame_indexes;
  json["values"] = array_of(flame.values, figure_json);
  return json;
}

PageJson page_waits(const WaitPicture& waits) {
  PageJson json{{"omitted_nodes", waits.omitted_nodes}};
  json["nodes"] = array_of(waits.nodes, [](const WaitPicture::Node& node) {
    return PageJson{{"label", printable(node.label)},
                    {"detail", printable(node.detail)},
                    {"tone", node.tone},
                    {"count", node.count}};
  });
  json["edges"] = array_of(waits.edges, [](const WaitPicture::Edge& edge) {
    return PageJson{{"from", edge.from},
                    {"to", edge.to},
                    {"label", printable(edge.label)},
                    {"is_inferred", edge.is_inferred},
                    {"is_on_cycle", edge.is_on_cycle}};
  });
  return json;
}

PageJson page_threads(const ThreadsPage& threads, const Report& report) {
  PageJson json{{"noun", threads.noun}, {"omitted_threads", threads.omitted_threads}};
  json["dumps"] = array_of(threads.dumps, [&](const auto& dump) {
    return PageJson{{"label", dump.first}, {"path", printable(report.short_path(dump.second.view()))}};
  });
  json["activities"] = array_of(threads.activities, [](const auto& activity) {
    return PageJson{{"text", activity.first}, {"tone", activity.second}};
  });
  json["frames"] = page_frames(threads.frames);
  json["stacks"] = threads.stacks;
  json["groups"] = array_of(threads.groups, [](const ThreadsPage::Group& group) {
    PageJson made{{"count", group.count},
                  {"pattern", printable(group.pattern)},
                  {"stack", group.stack},
                  {"history", group.history}};
    made["names"] = texts_json(group.names);
    return made;
  });
  json["flame"] = page_flame(threads.flame);
  json["waits"] = page_waits(threads.waits);
  json["tables"] = page_tables(threads.tables, report);
  return json;
}

PageJson page_collections(const CollectionsPage& collections, const Report& report) {
  PageJson json;
  json["distribution"] = array_of(collections.distribution, [](const CollectionsPage::Bucket& bucket) {
    return PageJson{{"label", bucket.label}, {"count", bucket.count}, {"total", format_duration(bucket.seconds)}};
  });
  json["tables"] = page_tables(collections.tables, report);
  return json;
}

PageJson page_tile(const HeapNode& node) {
  PageJson json{{"name", printable(node.name)},
                {"detail", printable(node.detail)},
                {"address", node.address.empty() ? PageJson() : PageJson(node.address)},
                {"bytes", node.bytes},
                {"size", size_text(node.bytes)}};
  json["children"] = array_of(node.children, page_tile);
  return json;
}

PageJson page_heap(const HeapPage& heap, const Report& report) {
  PageJson json;
  json["treemap"] = page_tile(heap.treemap);
  json["suspects"] = array_of(heap.suspects, [](const HeapPage::Suspect& suspect) {
    PageJson made{
        {"title", printable(suspect.title)}, {"size", size_text(suspect.bytes)}, {"share", figure_json(suspect.share)}};
    made["steps"] = array_of(suspect.steps, [](const HeapNode& step) {
      return PageJson{{"link", printable(step.detail)},
                      {"object", printable(step.name)},
                      {"address", step.address},
                      {"size", size_text(step.bytes)}};
    });
    return made;
  });
  json["tables"] = page_tables(heap.tables, report);
  return json;
}

PageJson page_recording(const RecordingPage& recording, const Report& report) {
  PageJson json;
  json["flames"] = array_of(recording.flames, page_flame);
  json["tables"] = page_tables(recording.tables, report);
  return json;
}

PageJson page_process(size_t index, const Report& report) {
  const ProcessReport& process = report.processes[index];
  const ProcessPage nothing;
  const ProcessPage& page = process.page != nullptr ? *process.page : nothing;
  PageJson json{{"id", process.id}, {"label", printable(process.label)}, {"synopsis", printable(process.synopsis)}};
  json["name"] = printable(report.fleet ? report.fleet->names[index] : process.label);
  json["has_details"] = process.page != nullptr;
  json["timeline"] =
      page.timeline && !page.timeline->lanes.empty() ? page_timeline(*page.timeline, index, report) : nullptr;
  json["threads"] = page.threads ? page_threads(*page.threads, report) : nullptr;
  json["gc"] = page.collections ? page_collections(*page.collections, report) : nullptr;
  json["heap"] = page.heap ? page_heap(*page.heap, report) : nullptr;
  json["recording"] = page.recording ? page_recording(*page.recording, report) : nullptr;
  return json;
}

PageJson page_citation(const Citation& citation, const ProcessReport& process, const Report& report) {
  const Quote& quote = citation.quote;
  PageJson json{{"location", printable(location_of(quote, report))},
                {"text", printable(quote.brief.empty() ? quote.text : quote.brief)},
                {"label", printable(citation.label)}};
  PageJson& lines = json["excerpt"] = PageJson::array();
  const Excerpt* excerpt = excerpt_for(quote, process);
  const auto add_line = [&](uint32_t line, const std::string& text, bool is_cited) {
    lines.push_back(
        {{"line", line > 0 ? PageJson(line) : PageJson()}, {"text", printable(text)}, {"is_cited", is_cited}});
  };
  for (size_t index = 0; excerpt != nullptr && index < excerpt->lines.size(); ++index)
    add_line(excerpt->lines[index].first, excerpt->lines[index].second, excerpt->cited == index);
  if (lines.empty() && !quote.brief.empty()) add_line(quote.line, quote.text, true);
  return json;
}

PageJson page_finding(const ReportedFinding& link, const Report& report) {
  const Finding& finding = link.finding;
  PageJson json{{"id", link.id},
                {"caused_by", link.caused_by ? PageJson(*link.caused_by) : PageJson()},
                {"process", link.process},
                {"rule", finding.rule},
                {"severity", name_of(finding.judgement.severity)},
                {"confidence", name_of(finding.judgement.confidence)},
                {"title", printable(finding.title)},
                {"explanation", printable(finding.explanation)},
                {"remedy", printable(finding.remedy)}};
  json["spread"] = spread_of(link, report);
  json["instances"] = link.instances;
  json["effects"] = texts_json(finding.effects);
  json["notes"] = texts_json(finding.notes);
  json["culprits"] = array_of(finding.culprits, [](const Culprit& culprit) {
    return PageJson{{"kind", name_of(culprit.kind)}, {"name", printable(culprit.name)}};
  });
  json["citations"] = array_of(finding.citations, [&](const Citation& citation) {
    return page_citation(citation, report.processes[link.process], report);
  });
  return json;
}

std::string summary_text(const EvidenceEntry& entry) {
  std::vector<std::string> parts;
  if (!entry.dumps.empty())
    parts.push_back(fmt::format("{}{} listed",
                                entry.dumps.size() > 1 ? counted(entry.dumps.size(), "dump") + ", the last with " : "",
                                format_count(entry.dumps.back().threads)));
  for (const auto& [key, figure] : entry.figures) {
    if (figure == Cell() || figure == Cell(int64_t{0})) continue;
    std::string name(before(key, "_ms"));
    std::ranges::replace(name, '_', ' ');
    if (const auto* milliseconds = std::get_if<double>(&figure)) {
      parts.push_back(name + " " + format_duration(*milliseconds / 1000));
    } else if (std::holds_alternative<int64_t>(figure) && name.ends_with('s')) {
      if (figure == Cell(int64_t{1}))
        name.resize(name.size() - (name.ends_with("sses") || name.ends_with("shes") ? 2 : 1));
      parts.push_back(format_cell(figure, Unit::count) + " " + name);
    } else {
      parts.push_back(name + " " + format_cell(figure, Unit::count));
    }
  }
  return joined(parts, ", ");
}

std::string subject_of(const Report& report) {
  const bool is_one_file = !report.evidence.empty() && report.evidence.front().path == report.evidence.back().path;
  std::string_view path = is_one_file ? report.evidence.front().path : report.common_folder;
  drop_suffix(path, "/");
  drop_suffix(path, "!");
  return printable(after_last(path, '/'));
}

}  // namespace

std::string page_json(const Report& report, bool is_explorer) {
  PageJson json{{"version", CULPRIT_VERSION},
                {"subject", subject_of(report)},
                {"is_explorer", is_explorer},
                {"all_clear", report.reaches(Severity::warning) ? PageJson() : PageJson(all_clear(report))}};
  json["checked"] = array_of(report.rules, [](std::string_view rule) {
    return PageJson{{"rule", rule}, {"summary", rule_summary(rule)}};
  });
  json["chains"] = array_of(report.verdict(), [&](const Chain& chain) {
    return array_of(chain, [&](const ReportedFinding& link) { return page_finding(link, report); });
  });
  json["fleet"] = report.fleet ? PageJson(fleet_tally(*report.fleet)) : PageJson();
  json["differences"] = array_of(report.differences(), [](const Difference& odd) {
    return PageJson{{"instances", odd.processes}, {"text", printable(odd.text)}};
  });
  json["gaps"] = array_of(report.open_questions(), [](const ReportedGap& entry) {
    return PageJson{{"process", entry.process},
                    {"question", printable(entry.gap.question)},
                    {"command", printable(entry.gap.command)}};
  });
  json["evidence"] = array_of(report.evidence, [&](const EvidenceEntry& entry) {
    return PageJson{{"path", printable(report.short_path(entry.path))},
                    {"kind", name_of(entry.kind)},
                    {"status", name_of(entry.status)},
                    {"problems", texts_json(entry.problems)},
                    {"summary", printable(summary_text(entry))}};
  });
  PageJson& processes = json["processes"] = PageJson::array();
  for (size_t index = 0; index < report.processes.size(); ++index) processes.push_back(page_process(index, report));
  return as_script_data(json);
}

std::string timeline_json(const std::optional<Timeline>& timeline, size_t process, const Report& report) {
  return as_script_data(page_timeline(timeline.value_or(Timeline{}), process, report));
}

std::string tables_json(const std::vector<Table>& tables, const Report& report) {
  return as_script_data({{"tables", page_tables(tables, report)}});
}

std::string query_json(const QueryResult& result) {
  const auto answer_cell = [](const Cell& cell) {
    if (cell == Cell()) return PageJson();
    std::vector<std::string> lines;
    const std::string text = query_cell_text(cell);
    for (std::string_view rest = text; !rest.empty();) lines.push_back(printable(take_field(rest, '\n')));
    return PageJson{{"text", joined(lines, "\n")}, {"is_figure", !std::holds_alternative<std::string>(cell)}};
  };
  return as_script_data(
      {{"columns", texts_json(result.columns)},
       {"rows", array_of(result.rows, [&](const std::vector<Cell>& row) { return array_of(row, answer_cell); })},
       {"has_more", result.has_more}});
}

std::string children_json(const std::vector<HeapNode>& nodes, size_t total) {
  const auto node_json = [](const HeapNode& node) {
    return PageJson{{"name", printable(node.name)},     {"detail", printable(node.detail)},
                    {"address", node.address},          {"size", size_text(node.bytes)},
                    {"share", figure_json(node.share)}, {"has_children", node.has_children}};
  };
  return as_script_data({{"nodes", array_of(nodes, node_json)}, {"total", total}});
}

std::string recording_json(const RecordingPage& recording, const Report& report) {
  return as_script_data(page_recording(recording, report));
}

std::string pending_json(std::string_view doing, std::optional<double> share) {
  return as_script_data({{"doing", doing}, {"share", share ? figure_json(*share) : PageJson()}});
}

std::string error_json(std::string_view message) { return as_script_data({{"error", printable(message)}}); }

}  // namespace culprit
