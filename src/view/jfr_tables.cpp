#include "view/jfr_tables.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>

#include "base/failure.h"
#include "base/wording.h"
#include "view/jfr_input.h"

namespace culprit {
namespace {

EventFilter::NameTest name_test_for(const std::string& pattern) {
  if (pattern.empty()) return {};
  const auto compiled = std::make_shared<RE2>(pattern, RE2::Quiet);
  if (!compiled->ok())
    throw UsageError(fmt::format("`{}` is not a regular expression: {}", pattern, compiled->error()));
  return [compiled](std::string_view name) { return RE2::PartialMatch({name.data(), name.size()}, *compiled); };
}

constexpr auto jfr_table_kinds = std::to_array<TableKind<JfrInput>>({
    {"summary", "Recording", fill_jfr_summary},
    {"methods", "Hot methods", fill_hot_methods},
    {"code", "Samples by the application's nearest frame",
     [](Table& table, const JfrInput& input) { fill_sampled_sites(table, input, EventKind::sample); }},
    {"idle", "Samples in native code or asleep",
     [](Table& table, const JfrInput& input) { fill_sampled_sites(table, input, EventKind::idle_sample); }},
    {"threads", "Threads", fill_recorded_threads},
    {"allocations", "Allocation sites, estimated from samples", fill_allocation_sites},
    {"contention", "Contention sites", fill_contention_sites},
    {"io", "I/O sites", fill_io_sites},
    {"exceptions", "Exception sites", fill_exception_sites},
    {"pinning", "Pinning sites", fill_pinning_sites},
    {"starts", "Where threads are started", fill_start_sites},
    {"survivors", "Sampled objects that are still alive", fill_survivor_sites},
    {"types", "Events by type", fill_event_types},
});

}  // namespace

Cell JfrInput::stack_cell(const Stack* stack) const {
  if (!query.has_stacks || stack == nullptr) return {};
  std::vector<std::string> lines;
  size_t hidden = 0;
  const auto end_fold = [&] {
    if (hidden > 0) lines.push_back("... " + counted(std::exchange(hidden, 0), "frame"));
  };
  const auto is_own = [&](Depth depth) {
    return depth < stack->frames.size() && facts.activities().of(*stack->frames[depth]).library == nullptr;
  };
  constexpr Depth always_shown = 3;
  for (Depth depth = 0; depth < stack->frames.size(); ++depth) {
    if (depth >= always_shown && !is_own(depth) && !is_own(depth + 1)) {
      ++hidden;
      continue;
    }
    end_fold();
    lines.push_back(stack->frames[depth]->text());
  }
  end_fold();
  return lines;
}

std::vector<std::string> jfr_table_keys() { return keys_of(jfr_table_kinds); }

void check_query(const JfrQuery& query) {
  check_query(query.period);
  name_test_for(query.thread_pattern);
  name_test_for(query.event_pattern);
}

std::vector<Table> jfr_tables(const Facts& facts, const JfrQuery& query,
                              const std::function<void(const RecordingFacts&)>& visit) {
  const RecordingFacts whole(facts.process());
  if (whole.empty()) return {};
  if (!query.has_tallies) {
    return make_tables("jfr", jfr_table_kinds, JfrInput{facts, whole, query, {whole.from, whole.to}},
                       {.keys = {"summary", "pinning", "starts", "survivors", "types"}});
  }
  const TimeRange range = range_of(query.period, {whole.from, whole.to});
  if (range.from > range.to || range.from > whole.to || range.to < whole.from) {
    throw UsageError(fmt::format("that time is not in the recording, which runs from {} to {}",
                                 format_instant(whole.from), format_instant(whole.to)));
  }
  const RecordingFacts selected(facts.process(),
                                {range.from, range.to, name_test_for(query.thread_pattern), query.event_pattern.empty(),
                                 name_test_for(query.event_pattern), query.choice.most_rows, query.shows_secrets, query.accepts_estimates ? most_tallied_for_page : 0});
  if (visit) visit(selected);
  const JfrInput input{facts, selected, query, {std::max(range.from, whole.from), std::min(range.to, whole.to)}};
  if (!query.event_pattern.empty()) return listed_event_tables(input);
  std::vector<Table> tables = make_tables("jfr", jfr_table_kinds, input, query.choice);
  if (selected.has_estimates() && tables.front().key == "summary") {
    tables.front().columns.push_back({"estimated", "the other tables"});
    tables.front().rows.front().emplace_back("are estimated from a sample; the explorer counts every event");
  }
  return tables;
}

}  // namespace culprit
