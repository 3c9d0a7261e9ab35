#include "formats/read_evidence.h"

#include <algorithm>

#include "base/scan.h"
#include "formats/hprof/hprof.h"
#include "formats/jfr/jfr.h"
#include "formats/line_router.h"
#include "formats/other_files.h"
#include "formats/perf_data/perf_data.h"
#include "formats/thread_json/thread_json.h"
#include "input/encoding.h"
#include "input/limits.h"
#include "input/unpack.h"

namespace culprit {
namespace {

// A log that was rotated by truncation while the JVM held it open starts with a hole of zeros.
bool skip_leading_zeros(Source& source) {
  constexpr uint64_t largest_hole_bytes = uint64_t{1024} * mebibyte;
  uint64_t skipped = 0;
  while (skipped < largest_hole_bytes && source.peek(1).starts_with('\0')) {
    const size_t zeros = std::min(source.window().find_first_not_of('\0'), source.window().size());
    source.consume(zeros);
    skipped += zeros;
  }
  return skipped > 0;
}

void read_contents(Source& source, const ReadContext& context, const ReadSettings& settings) {
  const bool had_zeros = skip_leading_zeros(source);
  constexpr size_t head_bytes = size_t{32} << 10U;
  const std::string_view head = source.peek(head_bytes);
  const OtherFile other = had_zeros && head.empty() ? OtherFile{"nothing but zeros"} : describe_other_file(head);
  context.file.looks_like = other.description;
  if (is_perf_data(head)) {
    read_perf_data(source, context);
  } else if (is_hprof(head)) {
    read_hprof(source, context, settings);
  } else if (is_jfr(head)) {
    read_jfr(source, context, settings);
  } else if (other.is_text) {
    is_thread_json(head) ? read_thread_json(source, context) : route_lines(source, context);
  }
  if (!source.error().empty()) context.file.problems.push_back({std::nullopt, source.error()});
}

FileEvidence read_plain_file(const std::string& path, Source& source, Dictionary& dictionary,
                             const ReadSettings& settings) {
  FileEvidence file{.path = path};
  const std::string_view folder = contains(path, "/") ? before_last(path, '/') : "";
  const ReadContext context{dictionary, file, {dictionary.symbols.intern(path), dictionary.symbols.intern(folder)}};
  std::optional<Source> decoded = decode_by_mark(source);
  read_contents(decoded ? *decoded : source, context, settings);
  std::ranges::stable_sort(file.dumps, {}, &ThreadDump::line);
  std::ranges::stable_sort(file.gc_logs, {}, &GcLog::line);
  std::ranges::stable_sort(file.vm_reports, {}, &VmReport::line);
  // A GC log prints the heap's summary at every turn, and says the same better.
  if (!file.gc_logs.empty())
    std::erase_if(file.vm_reports, [](const VmReport& report) { return report.kind == EvidenceKind::heap_info; });
  if (file.has_evidence()) file.looks_like.clear();
  return file;
}

}  // namespace

std::vector<FileEvidence> read_evidence(const std::string& path, Source& source, Dictionary& dictionary,
                                        const ReadSettings& settings) {
  std::vector<FileEvidence> files;
  unpack(
      path, source,
      [&](const std::string& member, Source& contents) {
        files.push_back(read_plain_file(member, contents, dictionary, settings));
      },
      settings.jobs);
  if (files.empty()) files.push_back({.path = path, .looks_like = "an archive with no file in it"});
  std::ranges::stable_sort(files, naturally_less, &FileEvidence::path);
  return files;
}

}  // namespace culprit
