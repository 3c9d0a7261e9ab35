#include "formats/history/history.h"

#include <fmt/core.h>
#include <zlib.h>

#include "base/scan.h"
#include "base/wording.h"
#include "formats/java/java_version.h"

namespace culprit {
namespace {

constexpr std::string_view history_mark = "culprit-history ";
constexpr uint64_t history_version = 1;

std::string seal_of(std::string_view record) {
  return fmt::format(" #{:08x}", crc32_z(0, reinterpret_cast<const Bytef*>(record.data()), record.size()));
}

std::string sealed(const std::string& record) { return record + seal_of(record) + '\n'; }

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const bool is_plain = c > ' ' && c <= '~' && c != '%' && c != '=';
    encoded += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<uint8_t>(c));
  }
  return encoded;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded(take_field(text, '%'));
  while (!text.empty()) {
    const std::string_view part = take_field(text, '%');
    decoded += static_cast<char>(leading_integer<uint8_t>(part.substr(0, 2), 16).value_or('?'));
    decoded += part.substr(std::min<size_t>(2, part.size()));
  }
  return decoded;
}

// To the thousandth, and never with an exponent.
std::string figure_text(double value) {
  const double bounded = std::clamp(value, 0.0, 1e18);
  if (bounded == std::floor(bounded)) return std::to_string(static_cast<uint64_t>(bounded));
  std::string text = fmt::format("{:.3f}", bounded);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string extent_text(double low, double high) {
  return low == high ? figure_text(low) : figure_text(low) + ".." + figure_text(high);
}

// Empty for anything else than `5` or `5..7`.
Extent extent_in(std::string_view text) {
  const auto low = take_decimal(text);
  const auto high = take(text, "..") ? take_decimal(text) : low;
  return low && high && low <= high && text.empty() ? Extent{*low, *high} : Extent{};
}

// The value of a key among the words of a record.
std::string_view record_field(std::string_view words, std::string_view key) {
  while (!words.empty()) {
    if (std::string_view word = take_field(words, ' '); take(word, key) && take(word, "=")) return word;
  }
  return {};
}

std::optional<FamilyCount> family_in(std::string_view name, std::string_view figures) {
  const Extent threads = extent_in(take_field(figures, '/'));
  const auto pools = whole_integer<uint32_t>(take_field(figures, '/'));
  const auto ended = whole_integer<uint32_t>(take_field(figures, '/'));
  if (!threads || threads.high > UINT32_MAX || !pools || !ended) return std::nullopt;
  return FamilyCount{percent_decoded(name), static_cast<uint32_t>(threads.low), static_cast<uint32_t>(threads.high),
                     *pools, *ended};
}

class HistoryParser {
 public:
  HistoryParser(History& history, SymbolTable& symbols) : history_(history), symbols_(symbols) {}

  // False for a line that is damaged, or that belongs to a run whose own line was.
  bool add(const Line& line) {
    std::string_view words = line.text.substr(0, line.text.rfind(" #"));
    if (line.text.substr(words.size()) != seal_of(words)) return false;
    const std::string_view kind = take_field(words, ' ');
    if (kind == "run") return add_run(words);
    if (kind == "bundle") return add_bundle(words);
    if (kind != "sample" && kind != "end") return true;
    if (history_.runs.empty() || whole_integer<uint32_t>(record_field(words, "run")) != history_.runs.back().number)
      return false;
    if (kind == "end") history_.runs.back().has_ended = true;
    return kind == "end" || add_sample(words, line.number);
  }

 private:
  bool add_run(std::string_view words) {
    const auto number = whole_integer<uint32_t>(record_field(words, "run"));
    const auto pid = whole_integer<uint32_t>(record_field(words, "pid"));
    const auto ticks = whole_integer(record_field(words, "ticks"));
    const Extent start = extent_in(record_field(words, "start"));
    if (!number || !pid || !ticks || !start || start.low > most_seconds) return false;
    const std::string version = percent_decoded(record_field(words, "version"));
    history_.runs.push_back({.number = *number,
                             .identity = {percent_decoded(record_field(words, "boot")), *pid, *ticks},
                             .program = percent_decoded(record_field(words, "program")),
                             .runtime = record_field(words, "runtime") == "go"
                                            ? Runtime{.version = symbols_.intern(version), .is_go = true}
                                            : java_runtime(version, symbols_),
                             .start_time = {start.low, true}});
    return true;
  }

  bool add_bundle(std::string_view words) {
    const Extent time = extent_in(record_field(words, "time"));
    const auto bytes = whole_integer(record_field(words, "bytes"));
    if (!time || !bytes) return false;
    history_.bundles.push_back({percent_decoded(record_field(words, "name")), time.low, *bytes,
                                percent_decoded(record_field(words, "reason"))});
    return true;
  }

  bool add_sample(std::string_view words, uint32_t line) {
    std::vector<WatchSample>& samples = history_.runs.back().samples;
    WatchSample sample{.seconds = extent_in(record_field(words, "time")), .line = line};
    if (!sample.seconds || sample.seconds.high > most_seconds ||
        (!samples.empty() && sample.seconds.low < samples.back().seconds.high))
      return false;
    while (!words.empty()) {
      std::string_view value = take_field(words, ' ');
      std::string_view key = take_field(value, '=');
      if (take(key, "family:")) {
        if (auto family = family_in(key, value)) sample.families.push_back(std::move(*family));
      } else if (const MeasureInfo* info = find_measure(key)) {
        sample.measures.at(static_cast<size_t>(info->measure)) = extent_in(value);
      }
    }
    sample.keep_largest_families();
    samples.push_back(std::move(sample));
    return true;
  }

  static constexpr double most_seconds = 1e10;

  History& history_;
  SymbolTable& symbols_;
};

std::string run_record(const WatchedRun& run) {
  return sealed(fmt::format("run run={} pid={} boot={} ticks={} start={} runtime={} version={} program={}", run.number,
                            run.identity.pid, percent_encoded(run.identity.boot), run.identity.start_ticks,
                            figure_text(run.start_time.seconds), run.runtime.is_go ? "go" : "jvm",
                            percent_encoded(run.runtime.version.view()), percent_encoded(run.program)));
}

}  // namespace

bool is_history(std::string_view head) {
  return take(head, history_mark) && whole_integer(trim(before(head, "\n"))).has_value();
}

ParsedHistory parse_history(Source& source, SymbolTable& symbols) {
  constexpr size_t longest_heading = 64;
  if (!is_history(source.peek(longest_heading))) return {.problems = {"is not a history"}, .is_readable = false};
  LineReader lines(source);
  const uint64_t version = leading_integer(after(lines.next().value_or(Line{}).text, history_mark)).value_or(0);
  if (version > history_version) {
    return {.problems = {fmt::format("is a history of version {}, and this culprit reads up to version {}; use a newer "
                                     "release",
                                     version, history_version)},
            .is_readable = false};
  }
  ParsedHistory parsed;
  HistoryParser parser(parsed.history, symbols);
  size_t lost = 0;
  uint32_t first_lost = 0;
  while (const auto line = lines.next()) {
    if (parser.add(*line)) continue;
    if (!line->is_terminated) {
      parsed.problems.push_back(fmt::format("ends inside line {}, which is left out", line->number));
    } else if (lost++ == 0) {
      first_lost = line->number;
    }
  }
  if (lost > 0) {
    parsed.problems.push_back(fmt::format("is damaged at line {}; {} {} left out", first_lost, counted(lost, "line"),
                                          agree(lost, "is", "are")));
  }
  return parsed;
}

void read_history(Source& source, const ReadContext& context) {
  ParsedHistory parsed = parse_history(source, context.dictionary.symbols);
  for (std::string& problem : parsed.problems) context.add_problem(EvidenceKind::history, std::move(problem));
  context.file.looks_like = "a history with no sample in it";
  std::vector<WatchedRun>& runs = parsed.history.runs;
  std::erase_if(runs, [](const WatchedRun& run) { return run.samples.empty(); });
  for (size_t index = runs.size(); index-- > 1;)
    runs[index - 1].superseded_seconds = runs[index].superseded_seconds.value_or(0) + runs[index].span_seconds();
  for (WatchedRun& run : runs) {
    run.origin = context.origin;
    if (runs.size() > 1) run.origin.writer = context.intern(fmt::format("run {}", run.number));
    context.file.watched_runs.push_back(std::make_shared<WatchedRun>(std::move(run)));
  }
}

std::string sample_record(const WatchedRun& run, const WatchSample& sample) {
  std::string record =
      fmt::format("sample run={} time={}", run.number, extent_text(sample.seconds.low, sample.seconds.high));
  for (const MeasureInfo& info : all_measures()) {
    if (const Extent& extent = sample[info.measure])
      record += fmt::format(" {}={}", info.key, extent_text(extent.low, extent.high));
  }
  for (const FamilyCount& family : sample.families) {
    record += fmt::format(" family:{}={}/{}/{}", percent_encoded(family.name), extent_text(family.low, family.high),
                          family.pools, family.ended);
  }
  return sealed(record);
}

void write_history(const History& history, const std::function<void(std::string_view lines)>& write) {
  write(fmt::format("{}{}\n", history_mark, history_version));
  for (const KeptBundle& bundle : history.bundles) {
    write(sealed(fmt::format("bundle name={} time={} bytes={} reason={}", percent_encoded(bundle.name),
                             figure_text(bundle.time), bundle.bytes, percent_encoded(bundle.reason))));
  }
  for (const WatchedRun& run : history.runs) {
    write(run_record(run));
    for (const WatchSample& sample : run.samples) write(sample_record(run, sample));
    if (run.has_ended) write(sealed(fmt::format("end run={}", run.number)));
  }
}

}  // namespace culprit
