#include "app/watch_triggers.h"

#include <fmt/core.h>

#include "base/failure.h"
#include "base/scan.h"
#include "base/wording.h"
#include "formats/gc/gc_text.h"

namespace culprit {

std::optional<double> Threshold::bound_in(const WatchSample& sample) const {
  if (!is_share_of_limit) return value;
  const auto limit = sample.limit_on(measure);
  return limit ? std::optional(value * limit->value) : std::nullopt;
}

Threshold parse_threshold(std::string_view text) {
  std::string_view figure = text;
  const MeasureInfo* info = find_measure(take_field(figure, '='));
  if (info == nullptr || info->kind != MeasureKind::level) {
    std::vector<std::string> keys;
    for (const MeasureInfo& level : all_measures()) {
      if (level.kind == MeasureKind::level) keys.emplace_back(level.key);
    }
    throw UsageError(fmt::format("--capture-above {}: the figures are {}", text, listed(keys, keys.size())));
  }
  const bool is_percent = drop_suffix(figure, "%");
  const auto value = contains(figure, ",")                          ? std::nullopt
                     : info->key.ends_with("_bytes") && !is_percent ? take_size(figure)
                                                                    : take_decimal(figure);
  if (!value || !figure.empty() || (is_percent && *value > 100))
    throw UsageError(fmt::format("--capture-above {}: give a number, a size such as 3G, or a share such as 80%", text));
  const bool is_share_of_limit = is_percent && info->measure != Measure::paused_share;
  if (is_share_of_limit && std::ranges::count(all_measures(), info->measure, &MeasureInfo::bounds) == 0)
    throw UsageError(fmt::format("--capture-above {}: {} has no limit to take a share of", text, info->key));
  return {info->measure, is_percent ? *value / 100 : *value, is_share_of_limit};
}

std::vector<Cause> causes_in(const Findings& findings, std::span<const Threshold> thresholds,
                             const WatchSample& sample) {
  std::vector<Cause> causes;
  for (const Finding& finding : findings) {
    const std::string key = fmt::format("{} {}", finding.rule, finding.subject);
    const Severity severity = finding.judgement.severity;
    const std::string text = fmt::format("{}[{}]: {}{}{}", name_of(severity), finding.rule, finding.title,
                                         finding.effects.empty() ? "" : "; ", joined(finding.effects, "; "));
    // What is critical is a warning too, so that to get better is no news.
    if (severity == Severity::critical) causes.push_back({key + " critical", std::string(finding.rule), text});
    if (finding.is_alarm()) causes.push_back({key, std::string(finding.rule), text});
  }
  for (const Threshold& threshold : thresholds) {
    const auto bound = threshold.bound_in(sample);
    const auto value = sample.highest(threshold.measure);
    if (!bound || value <= bound) continue;
    const MeasureInfo& info = info_of(threshold.measure);
    causes.push_back(
        {fmt::format("{} {}", info.key, threshold.value), std::string(info.key),
         fmt::format("threshold: {} is {}, above {}", info.key, format_measure(info.measure, value.value_or(0)),
                     format_measure(info.measure, *bound))});
  }
  return causes;
}

Triggers::Decision Triggers::decide(const std::vector<Cause>& causes, double now, bool can_capture) {
  Decision decision;
  // A clock that was set back must not hold captures up for longer.
  last_capture_ = last_capture_ > now ? now : last_capture_;
  const bool is_cool = can_capture && (!last_capture_ || now - *last_capture_ >= cool_down_seconds_);
  for (const Cause& cause : causes) {
    const auto [known, is_new] = known_.try_emplace(cause.key, Known{cause.reason});
    known->second.last_seen = now;
    if (is_new && std::ranges::count(decision.begun, cause.text, &Cause::text) == 0) decision.begun.push_back(cause);
    if (is_cool && !std::exchange(known->second.is_captured, true) && !decision.capture_reason)
      decision.capture_reason = cause.reason;
  }
  if (decision.capture_reason) last_capture_ = now;
  for (auto known = known_.begin(); known != known_.end();) {
    if (now - known->second.last_seen <= cool_down_seconds_) {
      ++known;
      continue;
    }
    const std::string reason = known->second.reason;
    known = known_.erase(known);
    if (std::ranges::none_of(known_, [&](const auto& other) { return other.second.reason == reason; }))
      decision.cleared.push_back(reason);
  }
  return decision;
}

}  // namespace culprit
