#include "render/prometheus.h"

#include <fmt/core.h>

#include <map>

#include "diagnosis/rule.h"
#include "render/printable.h"

namespace culprit {
namespace {

using MetricValues = std::map<std::string, double>;  // by their labels

std::string metric_label(std::string_view name, std::string_view value) {
  std::string text = fmt::format("{}=\"", name);
  for (const char c : printable(value)) text += c == '\\' || c == '"' ? std::string{'\\', c} : std::string{c};
  return text + '"';
}

void write_metric(std::string_view name, std::string_view help, const MetricValues& values, std::string& text) {
  if (values.empty()) return;
  text += fmt::format("# HELP culprit_{0} {1}\n# TYPE culprit_{0} {2}\n", name, help,
                      name.ends_with("_total") ? "counter" : "gauge");
  for (const auto& [labels, value] : values)
    text += fmt::format("culprit_{}{} {}\n", name, labels.empty() ? "" : "{" + labels + "}", value);
}

void write_measures(const WatchSample& sample, std::string& text) {
  for (const MeasureInfo& info : all_measures()) {
    const auto value = sample.highest(info.measure);
    if (value && info.kind != MeasureKind::limit) {
      write_metric(fmt::format("{}{}", info.key, info.kind == MeasureKind::total ? "_total" : ""),
                   fmt::format("Of the watched process: {}.", info.title), {{"", *value}}, text);
    }
    if (const auto limit = sample.limit_on(info.measure)) {
      write_metric(fmt::format("{}_limit", info.key), fmt::format("The tightest limit on {}.", info.title),
                   {{metric_label("setting", info_of(limit->setting).title), limit->value}}, text);
    }
  }
}

void write_finding_metrics(const Findings& findings, std::string& text) {
  MetricValues severities;
  MetricValues forecasts;
  for (const Rule& rule : all_rules()) {
    if (rule.history.exists()) severities[metric_label("rule", rule.id)] = 0;
  }
  for (const Finding& finding : findings) {
    const std::string label = metric_label("rule", finding.rule);
    severities[label] = std::max(severities[label], static_cast<double>(finding.judgement.severity));
    if (!finding.is_alarm() || !finding.seconds_to_limit) continue;
    double& soonest = forecasts.try_emplace(label, INFINITY).first->second;
    soonest = std::min(soonest, std::round(*finding.seconds_to_limit));
  }
  write_metric("finding_severity", "0 for no alarm, 1 for a warning, 2 for a critical finding.", severities, text);
  write_metric("limit_forecast_seconds", "Until a leak hits its limit.", forecasts, text);
}

}  // namespace

void MetricsWriter::write_families(const WatchSample& sample, std::string& text) {
  constexpr size_t most_labels = 64;
  // Half of them are kept for families that are large enough to matter.
  constexpr uint32_t large_family = 20;
  MetricValues families;
  double others = sample.highest(Measure::threads).value_or(0);
  for (const FamilyCount& family : sample.families) {
    const std::string label = metric_label("family", family.name);
    if (family_labels_.size() < (family.high >= large_family ? most_labels : most_labels / 2))
      family_labels_.insert(label);
    if (!family_labels_.contains(label)) continue;
    families[label] += family.high;
    others -= family.high;
  }
  families[metric_label("family", "(other)")] += std::max(others, 0.0);
  write_metric("family_threads", "Threads by their native names, up to the first number.", families, text);
}

std::string MetricsWriter::render(const WatchStatus& status) {
  const WatchedRun& run = status.run;
  const WatchSample& sample = run.samples.back();
  std::string text;
  write_metric(
      "target_info", "The watched process.",
      {{fmt::format("{},{},{},{}", metric_label("pid", std::to_string(run.identity.pid)),
                    metric_label("program", run.program), metric_label("runtime", run.runtime.is_go ? "go" : "jvm"),
                    metric_label("version", run.runtime.version.view())),
        1}},
      text);
  write_metric("start_time_seconds", "When the watched process started.", {{"", std::round(run.start_time.seconds)}},
               text);
  write_metric("history_seconds", "How much of this run the history covers.", {{"", std::round(run.span_seconds())}},
               text);
  write_metric("history_written", "0 while the history cannot be written.", {{"", status.is_history_written ? 1 : 0}},
               text);
  write_metric("captures_total", "Captures that this watcher has made.",
               {{metric_label("outcome", "saved"), static_cast<double>(status.captures.saved)},
                {metric_label("outcome", "failed"), static_cast<double>(status.captures.failed)}},
               text);
  write_measures(sample, text);
  write_families(sample, text);
  write_finding_metrics(status.findings, text);
  return text;
}

}  // namespace culprit
