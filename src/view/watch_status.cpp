#include "view/watch_status.h"

#include <fmt/core.h>

#include "analysis/history/readings.h"
#include "base/wording.h"

namespace culprit {
namespace {

template <class ExtentOf>
WatchRow follow_figure(const WatchedRun& run, WatchRow row, ExtentOf extent_of) {
  for (const WatchSample& sample : run.samples) {
    const Extent extent = extent_of(sample);
    row.now = extent ? std::optional(extent.high) : std::nullopt;
    row.extent.widen(extent);
    if (extent) row.course.emplace_back(sample.seconds, extent);
  }
  return row;
}

WatchRow level_row(const WatchedRun& run, Measure measure) {
  const MeasureInfo& info = info_of(measure);
  const Unit unit = info.key.ends_with("_bytes")   ? Unit::bytes
                    : info.key.ends_with("_share") ? Unit::share
                                                   : Unit::count;
  return follow_figure(
      run, {.key = info.key, .title = info.title, .unit = unit, .limit = run.samples.back().limit_on(measure)},
      [&](const WatchSample& sample) { return sample[measure]; });
}

// How fast a total grows: by the second, or against another total.
WatchRow rate_row(const WatchedRun& run, std::string_view key, std::string_view title, Measure total,
                  std::optional<Measure> whole = std::nullopt) {
  return follow_figure(run, {key, title, Unit::share}, [&](const WatchSample& sample) {
    if (&sample == run.samples.data() || !sample[total]) return Extent{};
    const SampleStretch stretch{&sample - 1, &sample};
    const double base = whole ? stretch.growth(*whole) : stretch.seconds();
    const double share = base > 0 ? stretch.growth(total) / base : 0;
    return Extent{share, share};
  });
}

}  // namespace

Cell WatchRow::cell(std::optional<double> value) const {
  return value && unit != Unit::share ? Cell(static_cast<int64_t>(std::min(*value, 1e18))) : optional_cell(value);
}

std::vector<std::optional<double>> WatchRow::peaks(const WatchedRun& run, size_t parts) const {
  std::vector<std::optional<double>> peaks(std::min(parts, run.samples.size()));
  const double scale = static_cast<double>(peaks.size()) / std::max(run.span_seconds(), 1e-3);
  const auto part_at = [&](double seconds) {
    return std::min(peaks.size() - 1, static_cast<size_t>((seconds - run.samples.front().seconds.low) * scale));
  };
  for (const auto& [seconds, value] : peaks.empty() ? std::span(course).first(0) : course) {
    for (size_t part = part_at(seconds.low); part <= part_at(seconds.high); ++part)
      peaks[part] = std::max(peaks[part].value_or(0), value.high);
  }
  return peaks;
}

std::vector<WatchRow> figure_rows(const WatchedRun& run) {
  std::vector<WatchRow> rows;
  for (const Measure measure :
       {Measure::threads, Measure::open_files, Measure::resident_bytes, Measure::heap_old_bytes,
        Measure::heap_live_bytes, Measure::metaspace_bytes, Measure::classes, Measure::paused_share})
    rows.push_back(level_row(run, measure));
  rows.push_back(rate_row(run, "cpu_share", "CPU, of one core", Measure::cpu_seconds));
  rows.push_back(
      rate_row(run, "throttled_share", "throttled periods", Measure::throttled_periods, Measure::quota_periods));
  std::erase_if(rows, [](const WatchRow& row) { return !row.extent; });
  return rows;
}

std::vector<WatchRow> family_rows(const WatchedRun& run, size_t most) {
  std::vector<FamilyCount> families = run.samples.back().families;
  std::ranges::stable_sort(families, std::greater(), [&](const FamilyCount& family) {
    const FamilyCount* first = run.samples.front().family(family.name);
    return int64_t{family.high} - (first != nullptr ? first->high : 0);
  });
  std::vector<WatchRow> rows;
  for (const FamilyCount& family : std::span(families).first(std::min(families.size(), most))) {
    rows.push_back(
        follow_figure(run, {.title = run.samples.back().family(family.name)->name}, [&](const WatchSample& sample) {
          const FamilyCount* count = sample.family(family.name);
          return count != nullptr ? Extent{static_cast<double>(count->low), static_cast<double>(count->high)}
                                  : Extent{0, 0};
        }));
  }
  return rows;
}

std::string history_synopsis(const WatchedRun& run) {
  const std::string runtime = run.runtime.is_go          ? "Go"
                              : run.runtime.java_release ? fmt::format("JDK {}", *run.runtime.java_release)
                                                         : "JVM";
  return fmt::format("{}, {} of history, {} threads{}", runtime, format_duration(run.span_seconds()),
                     format_measure(Measure::threads, run.samples.back().highest(Measure::threads).value_or(0)),
                     run.has_ended ? " when it ended" : "");
}

std::vector<Table> history_tables(const WatchedRun& run) {
  Table figures{.section = "history",
                .key = "figures",
                .title = "History",
                .columns = {{"reading", "", Unit::words, true}},
                .rows = {{"last"}, {"least"}, {"most"}, {"limit"}},
                .layout = Layout::record};
  for (const WatchRow& row : figure_rows(run)) {
    figures.columns.push_back({row.key, row.title, row.unit});
    const std::array<std::optional<double>, 4> values{row.now, row.extent.low, row.extent.high,
                                                      row.limit ? std::optional(row.limit->value) : std::nullopt};
    for (size_t index = 0; index < values.size(); ++index) figures.rows[index].push_back(row.cell(values.at(index)));
  }
  Table families{.section = "history",
                 .key = "families",
                 .title = "Thread families",
                 .columns = {{"family", "family", Unit::name, true},
                             {"threads", "last", Unit::count},
                             {"least", "least", Unit::count},
                             {"most", "most", Unit::count}}};
  for (const WatchRow& row : family_rows(run, SIZE_MAX))
    families.rows.push_back(
        {std::string(row.title), row.cell(row.now), row.cell(row.extent.low), row.cell(row.extent.high)});
  return {std::move(figures), std::move(families)};
}

}  // namespace culprit
