#include "capture/jvm/gc_log_files.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/scan.h"
#include "capture/jvm/harmless_flags.h"
#include "formats/read_evidence.h"
#include "input/limits.h"

namespace culprit {
namespace {

// From the start of a line.
std::string tail_of(const RandomFile& file, uint64_t most_bytes) {
  std::string text(std::min(file.size(), most_bytes), '\0');
  file.read(file.size() - text.size(), text);
  text.erase(text.rfind('\n') + 1);
  return text.size() < file.size() && file.size() > most_bytes ? text.erase(0, text.find('\n') + 1) : text;
}

struct LogContents {
  bool is_log = false;
  bool has_collections = false;
};

LogContents contents_of(std::string_view text) {
  Dictionary dictionary;
  Source source = memory_source(text);
  const std::vector<GcLog> logs = std::move(read_evidence("", source, dictionary, {.jobs = 1}).front().gc_logs);
  return {!logs.empty(), std::ranges::any_of(logs, [](const GcLog& log) { return !log.events.empty(); })};
}

// Unified logging rotates `gc.log` to `gc.log.N`. JDK 8 writes `gc.log.N.current`, and drops the last part.
std::vector<std::shared_ptr<RandomFile>> rotated_from(const Target& target, const std::string& path) {
  std::string_view stem = after_last(path, '/');
  if (drop_suffix(stem, ".current")) stem = before_last(stem, '.');
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  std::vector<std::shared_ptr<RandomFile>> files;
  for (const std::string& name : names_in(target.open_in_root(folder, O_PATH | O_DIRECTORY))) {
    constexpr size_t most_files = 100;
    std::string_view rest = name;
    if (!take(rest, stem) || !take(rest, ".") || !whole_integer(rest) || files.size() == most_files) continue;
    if (Descriptor file = target.open_regular(folder + name))
      files.push_back(std::make_shared<RandomFile>(file.release()));
  }
  std::ranges::sort(files, std::greater(), &RandomFile::changed_nanoseconds);
  return files;
}

}  // namespace

std::string gc_lines_of(std::string_view text, bool is_shared) {
  // Without tags, a line of the unified format is known by its first words.
  static const RE2 of_collector(
      R"(^(\[[^\]]*\])*(\[(gc|safepoint)[a-z, ]*\] | ?(GC\(\d+\) |Safepoint "|Total time for which )))");
  static const RE2 unified(R"((?m)^((\[[^\]\n]*\])* ?(GC\(\d+\) |Using [GSPTC])))");
  // The older format has lines of too many shapes, and so is taken only from a file of its own.
  const bool is_old_format = !is_shared && !contains(text, "<hotspot_log") && !contains(text, "jvm_args") &&
                             !RE2::PartialMatch({text.data(), text.size()}, unified);
  std::string kept;
  while (!text.empty()) {
    std::string_view line = take_field(text, '\n');
    if (take(line, "CommandLine flags: ")) {
      kept += "CommandLine flags: " + harmless_flags(line) + "\n";
    } else if (is_old_format || RE2::PartialMatch({line.data(), line.size()}, of_collector)) {
      kept.append(line).push_back('\n');
    }
  }
  return kept;
}

bool save_gc_logs(Capture& capture) {
  const Target& target = capture.target;
  constexpr uint64_t probe_bytes = 64 << 10U;
  uint64_t room = 32 * mebibyte;
  size_t saved = 0;
  bool has_collections = false;
  const auto save = [&](const RandomFile& file, bool is_shared) {
    if (room < probe_bytes || !contents_of(gc_lines_of(tail_of(file, probe_bytes), is_shared)).is_log) return false;
    const std::string text = gc_lines_of(tail_of(file, room), is_shared);
    if (text.empty()) return false;
    room -= std::min(room, file.size());
    has_collections = has_collections || contents_of(text).has_collections;
    capture.bundle.add(saved++ == 0 ? "gc.log" : fmt::format("gc-{}.log", saved), text);
    return true;
  };
  // The JVM opens its logs before the application runs.
  constexpr int early_descriptors = 64;
  for (int number = early_descriptors; number >= STDOUT_FILENO; --number) {
    const std::string name = fmt::format("fd/{}", number);
    const uint64_t flags =
        leading_integer(status_field(target.read(fmt::format("fdinfo/{}", number)).value_or(""), "flags"), 8)
            .value_or(0);
    if ((flags & O_ACCMODE) == O_RDONLY || (number <= STDERR_FILENO && saved > 0)) continue;
    Descriptor file = reopen_regular(target.open(name, O_PATH));
    const bool is_shared = number <= STDERR_FILENO || target.link(name) == target.link("fd/1");
    if (!file || !save(RandomFile(file.release()), is_shared) || is_shared) continue;
    for (const auto& earlier : rotated_from(target, target.link(name))) {
      if (static_cast<double>(earlier->changed_nanoseconds()) / 1e9 > target.start_time()) save(*earlier, false);
    }
  }
  return has_collections;
}

}  // namespace culprit
