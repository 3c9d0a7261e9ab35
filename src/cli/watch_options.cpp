#include "cli/watch_options.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "base/failure.h"
#include "base/wording.h"
#include "view/time_query.h"

namespace culprit {
namespace {

template <class Seconds>
CLI::Option* add_span_option(CLI::App& app, const std::string& flag, Seconds& seconds, double least, double most,
                             const std::string& help) {
  const auto parse = [&seconds, flag, least, most](const std::string& text) {
    const auto span = parse_span(text);
    if (!span || *span < least || *span > most) {
      throw UsageError(fmt::format("{} {}: give a time such as 30s, 10m or 2h, from {} to {}", flag, text,
                                   format_duration(least), format_duration(most)));
    }
    seconds = *span;
  };
  return app.add_option_function<std::string>(flag, parse, help)->type_name("SPAN");
}

}  // namespace

void add_watch_options(CLI::App& app, WatchOptions& options) {
  constexpr double longest = 3650 * seconds_per_day;
  WatchSettings& settings = options.settings;
  app.add_option("-o,--history", settings.history_path, "Keep the history in this file; culprit-PID.history by default")
      ->check([](const std::string& path) {
        return path == "-" ? "a history is written again and again, and needs a file" : "";
      })
      ->type_name("FILE");
  add_span_option(app, "--interval", options.interval_seconds, 0.05, seconds_per_hour,
                  "Between samples; 10s by default");
  add_span_option(app, "--duration", options.duration_seconds, 0, longest,
                  "Stop after this long; by default when the process ends");
  const auto listen = [&](const std::string& text) {
    options.listen = parse_listen_address(text);
    if (!options.listen)
      throw UsageError(fmt::format("--listen {}: give a port, or an address in numbers such as 0.0.0.0:9464", text));
  };
  app.add_option_function<std::string>("--listen", listen,
                                       "Serve Prometheus metrics; on 127.0.0.1 unless a host is given")
      ->type_name("[HOST:]PORT");
  const auto set_thresholds = [&](const std::vector<std::string>& texts) {
    std::ranges::transform(texts, std::back_inserter(settings.thresholds), parse_threshold);
  };
  for (CLI::Option* option :
       {app.add_option_function<std::vector<std::string>>(
               "--capture-above", set_thresholds, "Capture also above this, such as threads=2000 or open_files=80%")
            ->allow_extra_args(false)
            ->type_name("FIGURE=VALUE"),
        app.add_option("--bundles", settings.bundle_folder, "Save bundles here; HISTORY.bundles by default")
            ->type_name("DIR"),
        add_span_option(app, "--cool-down", settings.cool_down_seconds, 0, longest,
                        "The least time between captures; 1h by default"),
        app.add_option("--disk-budget", settings.disk_budget_bytes,
                       "Past this, delete the oldest of its own bundles; 256M by default")
            ->transform(CLI::AsSizeValue(false).description(""))
            ->type_name("SIZE"),
        add_span_option(app, "--capture-duration", settings.capture_seconds, 0, seconds_per_hour,
                        "Of each capture; 9s by default"),
        app.add_flag_callback(
            "--no-capture", [&] { settings.captures = false; }, "Only tell; never disturb the process")})
    option->group("When a rule fires");
}

}  // namespace culprit
