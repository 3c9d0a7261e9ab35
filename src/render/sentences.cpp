#include "render/sentences.h"

#include <fmt/core.h>

#include "base/wording.h"

namespace culprit {

std::string_view role_of(const ReportedFinding& link) {
  if (!link.finding.is_alarm()) return "info";
  return link.caused_by ? "effect" : "cause";
}

std::string standing_of(const ReportedFinding& link) {
  return fmt::format("{}, {} confidence", name_of(link.finding.judgement.severity),
                     name_of(link.finding.judgement.confidence));
}

std::string location_of(const Quote& quote, const Report& report) {
  const std::string path(report.short_path(quote.path.view()));
  return quote.line > 0 ? fmt::format("{}:{}", path, quote.line) : path;
}

std::string which_process(size_t process, const Report& report) {
  if (report.processes.size() < 2) return {};
  return fmt::format("{} ({})", report.processes[process].id, report.processes[process].label);
}

std::string all_clear(const Report& report) {
  const auto is_unproven = [](const Chain& chain) { return chain.front().finding.judgement == Judgement{}; };
  if (std::ranges::any_of(report.chains, is_unproven)) return "no fault is proven, but the evidence leaves a doubt";
  std::vector<std::string> checked;
  const auto any_has_stacks = [&](bool is_go) {
    return std::ranges::any_of(
        report.processes, [&](const ProcessReport& process) { return process.has_stacks && process.is_go == is_go; });
  };
  if (any_has_stacks(false))
    checked.emplace_back("no deadlock, thread leak, starved pool, lock convoy, stuck I/O, hot loop or pinning");
  if (any_has_stacks(true))
    checked.emplace_back("no goroutine leak, growth of OS threads, deadlock, lock convoy, empty pool or stuck I/O");
  if (std::ranges::any_of(report.processes, &ProcessReport::has_gc_log))
    checked.emplace_back("no memory leak or costly collections");
  if (std::ranges::any_of(report.processes, &ProcessReport::is_watched))
    checked.emplace_back("no steady growth of threads, open files or memory");
  if (checked.empty() && std::ranges::any_of(report.processes, &ProcessReport::has_heap_dump))
    return "nothing alarming, but a heap dump alone cannot show growth";
  if (checked.empty()) return "nothing alarming, but there is neither a thread dump nor a GC log to check";
  const auto is_damaged = [](const EvidenceEntry& entry) {
    return entry.status == EvidenceStatus::partial || entry.status == EvidenceStatus::unreadable;
  };
  return joined(checked, ", and ") +
         (std::ranges::any_of(report.evidence, is_damaged) ? " in what could be read" : " to act on");
}

std::string evidence_tally(const Report& report) {
  HashSet<std::string> read;
  std::vector<std::string> ignored;
  for (const EvidenceEntry& entry : report.evidence) {
    if (entry.was_read()) read.insert(entry.path);
    if (entry.status == EvidenceStatus::ignored) ignored.push_back(code(report.short_path(entry.path)));
  }
  constexpr size_t most_named = 4;
  return fmt::format("read {}{}", counted(read.size(), "file"),
                     ignored.empty() ? "" : "; ignored " + listed(ignored, most_named));
}

std::string cell_text(const Cell& cell, const Column& column, const Report& report) {
  const std::string text = format_cell(cell, column.unit);
  return column.key == "path" ? std::string(report.short_path(text)) : text;
}

}  // namespace culprit
