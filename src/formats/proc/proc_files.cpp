#include "formats/proc/proc_files.h"

#include <algorithm>
#include <array>

#include "base/scan.h"

namespace culprit {
namespace {

// USER_HZ is 100 on every architecture that runs a JVM.
constexpr double ticks_per_second = 100;

struct LabelledGauge {
  std::string_view label;
  GaugeKind kind;
};

constexpr auto labelled_gauges = std::to_array<LabelledGauge>({
    {"Max processes ", GaugeKind::thread_limit},
    {"max user processes ", GaugeKind::thread_limit},
    {"TasksMax=", GaugeKind::thread_limit},
    {"pids.max:", GaugeKind::thread_limit},
    {"threads-max:", GaugeKind::thread_limit},
    {"pid_max:", GaugeKind::thread_limit},
    {"kernel.threads-max =", GaugeKind::thread_limit},
    {"kernel.pid_max =", GaugeKind::thread_limit},
    {"Threads:", GaugeKind::thread_count},
    {"nr_periods ", GaugeKind::quota_periods},
    {"nr_throttled ", GaugeKind::throttled_periods},
});

// `0-3,8`
double count_cpu_list(std::string_view list) {
  double count = 0;
  while (const auto first = take_integer<uint32_t>(list)) {
    const uint32_t last = take(list, "-") ? take_integer<uint32_t>(list).value_or(*first) : *first;
    count += std::max(last, *first) - *first + 1.0;
    take(list, ",");
  }
  return count;
}

class ProcReader : public LineFormat {
 public:
  explicit ProcReader(const ReadContext& context) : context_(context) {}

  bool claim(const Line& line) override {
    constexpr size_t longest_line = 1200;
    std::string_view text = line.text;
    if (text.empty() || text.size() > longest_line) return false;
    std::string_view path;
    if (text.starts_with('/') || text.starts_with("./")) {
      path = before(text, ":");
      // A file of one number is known by the name in front of it.
      const std::string_view named = text.substr(path.rfind('/') + 1);
      if (claim_labelled(named, line)) return true;
      text = after(text, ":");
    }
    if (path.ends_with("/schedstat")) return claim_schedstat(path, text, line.number);
    if (!text.empty() && is_digit(text.front())) return claim_stat(text, line.number) || claim_figures(text, line);
    return claim_labelled(text, line) || claim_status(text, line);
  }

  void finish() override {
    if (!sample_.tasks.empty() || !sample_.gauges.empty()) {
      sample_.origin = context_.origin;
      context_.file.os_samples.push_back(std::move(sample_));
    }
    sample_ = {};
    positions_.clear();
  }

 private:
  // A task that comes again with the same figure opens the next sample.
  template <class Figure>
  Task& task_for(uint32_t id, uint32_t line, std::optional<Figure> Task::*figure) {
    if (const size_t* known = find_in(positions_, id); known != nullptr && sample_.tasks[*known].*figure) finish();
    const auto [position, is_new] = positions_.emplace(id, sample_.tasks.size());
    if (is_new) sample_.tasks.push_back({.id = id, .line = line});
    return sample_.tasks[position->second];
  }

  bool claim_stat(std::string_view text, uint32_t line) {
    const auto id = take_integer<uint32_t>(text);
    if (!id || !take(text, " (")) return false;
    // The name may hold brackets and spaces. Counted from the state, proc(5)'s field N is at N - 3.
    const auto fields = split_words(after_last(text, ')'));
    constexpr size_t user_time = 11;
    constexpr size_t system_time = 12;
    constexpr size_t start_time = 19;
    if (fields.size() <= start_time + 1 || fields[0].size() != 1) return false;
    const auto seconds = [&](size_t field) { return leading_decimal(fields[field]).value_or(0) / ticks_per_second; };
    Task& task = task_for(*id, line, &Task::start_seconds);
    task.name = context_.intern(before_last(text, ')'));
    task.is_runnable = fields[0] == "R";
    task.cpu_seconds = seconds(user_time) + seconds(system_time);
    task.start_seconds = seconds(start_time);
    sample_.starts_count_from_boot = true;
    return true;
  }

  bool claim_schedstat(std::string_view path, std::string_view text, uint32_t line) {
    const auto id = whole_integer<uint32_t>(after_last(before_last(path, '/'), '/'));
    const auto running = whole_integer(take_word(text));
    const auto queued = whole_integer(take_word(text));
    if (!id || !running || !queued) return false;
    Task& task = task_for(*id, line, &Task::run_queue_seconds);
    task.cpu_seconds = static_cast<double>(*running) / 1e9;
    task.run_queue_seconds = static_cast<double>(*queued) / 1e9;
    return true;
  }

  // /proc/uptime and /proc/loadavg have no labels, only a shape.
  bool claim_figures(std::string_view text, const Line& line) {
    constexpr size_t longest_figures = 60;
    if (text.size() > longest_figures) return false;
    const auto words = split_words(text);
    const auto is_figure = [](std::string_view word) {
      return !take_while(word, is_digit).empty() && word.size() == 3 && starts_with_shape(word, ".99");
    };
    if (words.size() < 2 || !is_figure(words[0]) || !is_figure(words[1])) return false;
    if (words.size() == 5 && contains(words[3], "/"))
      return add_gauge(GaugeKind::load_average, leading_decimal(text), line);
    const bool is_in_place = line.number == 1 || !sample_.tasks.empty() || !sample_.gauges.empty();
    return words.size() == 2 && is_in_place && add_gauge(GaugeKind::host_uptime_seconds, leading_decimal(text), line);
  }

  bool claim_labelled(std::string_view text, const Line& line) {
    for (const auto& [label, kind] : labelled_gauges) {
      if (text.empty() || text.front() != label.front() || !take(text, label)) continue;
      std::string_view value = take_word(text);
      if (value == "(-u)") value = take_word(text);
      if (kind == GaugeKind::thread_count && !text.empty()) return false;
      return whole_integer(value) && add_gauge(kind, leading_decimal(value), line);
    }
    return false;
  }

  bool claim_status(std::string_view text, const Line& line) {
    if (take(text, "Tgid:") || take(text, "NStgid:")) {
      // The last id is the one that the process itself sees, and prints in its dumps.
      const auto ids = split_words(text);
      if (!ids.empty()) sample_.pid = whole_integer<uint32_t>(ids.back());
      return true;
    }
    if (take(text, "Cpus_allowed_list:")) return add_gauge(GaugeKind::cpu_count, count_cpu_list(trim(text)), line);
    // systemctl status: `Tasks: 412 (limit: 4915)`
    return text.starts_with("Tasks:") &&
           add_gauge(GaugeKind::thread_limit, leading_decimal(after(text, "(limit:")), line);
  }

  bool add_gauge(GaugeKind kind, std::optional<double> value, const Line& line) {
    if (value) sample_.gauges.push_back({kind, *value, context_.quote(line.number, line.text)});
    return value.has_value();
  }

  const ReadContext& context_;
  OsSample sample_;
  HashMap<uint32_t, size_t> positions_;
};

}  // namespace

std::unique_ptr<LineFormat> make_proc_reader(const ReadContext& context) {
  return std::make_unique<ProcReader>(context);
}

}  // namespace culprit
