#include "formats/task_table/task_table.h"

#include <algorithm>

#include "base/scan.h"
#include "base/timestamp.h"
#include "formats/task_table/task_times.h"

namespace culprit {
namespace {

enum class TaskColumn : uint8_t { other, pid, task, state, cpu_percent, cpu_time, start, age, command };

TaskColumn column_titled(std::string_view title, bool is_top) {
  if (title == "PID") return is_top ? TaskColumn::task : TaskColumn::pid;
  if (is_one_of(title, {"LWP", "SPID", "TID"})) return TaskColumn::task;
  if (is_one_of(title, {"S", "STAT"})) return TaskColumn::state;
  // `ps` averages %CPU over the thread's life, and counts TIME in whole seconds.
  if (title == "%CPU" && is_top) return TaskColumn::cpu_percent;
  if (title == "TIME+" || title == "TIME") return TaskColumn::cpu_time;
  if (title == "STIME") return TaskColumn::start;
  if (title == "ELAPSED") return TaskColumn::age;
  return is_one_of(title, {"COMMAND", "CMD"}) ? TaskColumn::command : TaskColumn::other;
}

// The figure before a label in top's summary: `88.0 us, 12.0 sy` or `88.0%us`.
std::optional<double> share_before(std::string_view text, std::string_view label) {
  std::string_view head = before(text, label);
  if (head.size() == text.size() || head.empty()) return std::nullopt;
  head.remove_suffix(1);
  const size_t start = head.find_last_not_of("0123456789.,") + 1;
  head.remove_prefix(start);
  take(head, ",");
  const auto percent = leading_decimal(head);
  return percent ? std::optional(*percent / 100) : std::nullopt;
}

class TaskTableReader : public LineFormat {
 public:
  explicit TaskTableReader(const ReadContext& context) : context_(context) {}

  bool claim(const Line& line) override {
    if (!columns_.empty() && claim_row(line)) return true;
    return claim_summary(line) || claim_titles(line.text);
  }

  void finish() override {
    for (auto& [pid, process] : std::exchange(processes_, {})) {
      // `ps -e` lists the whole host. A process of a few threads is no JVM.
      constexpr size_t fewest_tasks = 5;
      if (process.sample.kind == EvidenceKind::ps && process.sample.tasks.size() < fewest_tasks) continue;
      process.starts.apply(process.sample.tasks);
      context_.file.os_samples.push_back(std::move(process.sample));
    }
    columns_.clear();
  }

 private:
  struct ListedProcess {
    OsSample sample;
    StartColumn starts;
  };

  // `top` does not say which process a thread belongs to.
  static constexpr uint32_t any_process = 0;

  ListedProcess& process(uint32_t pid) {
    ListedProcess& listed = processes_[pid];
    listed.sample.origin = context_.origin;
    listed.sample.kind = pid == any_process ? EvidenceKind::top : EvidenceKind::ps;
    if (pid != any_process) listed.sample.pid = pid;
    return listed;
  }

  void add_gauge(GaugeKind kind, std::optional<double> value, const Line& line) {
    if (value) process(any_process).sample.gauges.push_back({kind, *value, context_.quote(line.number, line.text)});
  }

  bool claim_summary(const Line& line) {
    std::string_view text = line.text;
    if (take(text, "top - ") && contains(text, "load average:")) {
      finish();
      process(any_process).sample.time_of_day_seconds = take_time_of_day(text);
      add_gauge(GaugeKind::load_average, leading_decimal(after(text, "load average:")), line);
    } else if (text.starts_with("%Cpu(s):") || text.starts_with("Cpu(s):")) {
      add_gauge(GaugeKind::host_idle_share, share_before(text, "id,"), line);
      add_gauge(GaugeKind::host_steal_share, share_before(text, "st"), line);
    } else {
      return false;
    }
    return true;
  }

  bool claim_titles(std::string_view text) {
    if (text.empty() || !is_upper(text.back() == '+' ? 'T' : text.back()) || !contains(text, "ID")) return false;
    const auto titles = split_words(text);
    const auto has = [&](std::string_view title) { return std::ranges::find(titles, title) != titles.end(); };
    const bool is_ps = has("LWP") || has("SPID") || has("TID");
    const bool is_top = !is_ps && has("PID") && has("TIME+");
    if (!is_top && !(is_ps && std::ranges::none_of(text, is_lower))) return false;
    if (!columns_.empty() || is_ps) finish();
    for (const std::string_view title : titles) {
      // A column whose values hold spaces hides where the later ones start.
      if (title == "STARTED" || (!columns_.empty() && columns_.back() == TaskColumn::command)) break;
      columns_.push_back(column_titled(title, is_top));
    }
    is_top_ = is_top;
    return true;
  }

  bool claim_row(const Line& line) {
    std::string_view text = line.text;
    Task task{.line = line.number};
    std::optional<uint32_t> pid = is_top_ ? any_process : unknown_process;
    std::string_view start;
    for (const TaskColumn column : columns_) {
      const std::string_view cell = column == TaskColumn::command ? trim(text) : take_word(text);
      if (cell.empty()) return false;
      if (column == TaskColumn::pid) pid = whole_integer<uint32_t>(cell);
      if (column == TaskColumn::start) start = cell;
      read_cell(column, cell, task);
    }
    if (!pid || task.id == 0 || (is_top_ && !task.cpu_share && !task.cpu_seconds)) return false;
    ListedProcess& listed = process(*pid);
    if (pid == unknown_process) listed.sample.pid.reset();
    listed.starts.add(listed.sample.tasks.size(), start);
    listed.sample.tasks.push_back(task);
    return true;
  }

  void read_cell(TaskColumn column, std::string_view cell, Task& task) const {
    if (column == TaskColumn::task) task.id = whole_integer<uint32_t>(cell).value_or(0);
    if (column == TaskColumn::state) task.is_runnable = cell.starts_with('R');
    if (column == TaskColumn::cpu_time) task.cpu_seconds = parse_time_span(cell);
    if (const auto percent = column == TaskColumn::cpu_percent ? leading_decimal(cell) : std::nullopt)
      task.cpu_share = *percent / 100;
    if (const auto age = column == TaskColumn::age ? parse_time_span(cell) : std::nullopt) task.start_seconds = -*age;
    if (column != TaskColumn::command) return;
    constexpr size_t longest_task_name = 15;
    const bool is_command_line = cell.size() > longest_task_name || contains(cell, " -");
    task.name =
        context_.intern((is_command_line ? after_last(before(cell, " "), '/') : cell).substr(0, longest_task_name));
  }

  // `ps -o tid,...` without a PID column.
  static constexpr uint32_t unknown_process = UINT32_MAX;

  const ReadContext& context_;
  std::vector<TaskColumn> columns_;
  bool is_top_ = false;
  Groups<uint32_t, ListedProcess> processes_;
};

}  // namespace

std::unique_ptr<LineFormat> make_task_table_reader(const ReadContext& context) {
  return std::make_unique<TaskTableReader>(context);
}

}  // namespace culprit
