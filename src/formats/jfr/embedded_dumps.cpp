#include "formats/jfr/embedded_dumps.h"

#include <fmt/core.h>

#include "base/scan.h"
#include "formats/jfr/strings.h"
#include "formats/thread_text/thread_text.h"

namespace culprit {
namespace {

// The last ones show the present, and the others how it came about.
std::vector<EmbeddedDump> choose_embedded_dumps(std::vector<EmbeddedDump> dumps) {
  constexpr size_t latest = 6;
  constexpr size_t earlier = 6;
  std::ranges::stable_sort(dumps, std::greater(), &EmbeddedDump::time);
  std::vector<EmbeddedDump> apart;
  for (const EmbeddedDump& dump : dumps) {
    if (apart.empty() || apart.back().time - dump.time >= least_seconds_between_dumps) apart.push_back(dump);
  }
  if (apart.size() > latest + earlier) {
    const size_t rest = apart.size() - latest;
    for (size_t pick = 1; pick <= earlier; ++pick) apart[latest + pick - 1] = apart[latest + pick * rest / earlier - 1];
    apart.resize(latest + earlier);
  }
  std::ranges::reverse(apart);
  return apart;
}

FileEvidence parse_embedded_dump(const RandomFile& file, const EmbeddedDump& dump, const ReadContext& context) {
  std::string bytes(dump.size, '\0');
  file.read(dump.offset, bytes);
  Cursor in(bytes, ByteOrder::big);
  const JfrString string = take_jfr_string(in);
  const std::string recoded = string.form == JfrString::Form::utf8 ? "" : string.decoded(SIZE_MAX);
  Source source = memory_source(string.form == JfrString::Form::utf8 ? string.bytes : recoded);
  FileEvidence found;
  const ReadContext inner{context.dictionary, found, context.origin};
  const auto reader = make_thread_text_reader(inner);
  LineReader lines(source);
  while (auto line = lines.next()) reader->claim({trim(line->text), line->number});
  reader->finish();
  return found;
}

// A recording has no lines to cite, so the quotes of its frames bear the dump's time instead.
void cite_by_time(ThreadDump& dump, double time, Dictionary& dictionary) {
  const std::string instant = format_instant(time);
  HashMap<const Listing*, const Listing*> dated;
  dump.line = 0;
  for (Thread& thread : dump.threads) {
    const Listing*& listing = dated[thread.listing];
    if (listing == nullptr) {
      Listing copy = *thread.listing;
      for (ListedFrame& frame : copy.frames)
        frame = {0, dictionary.symbols.intern(fmt::format("{} {}", instant, frame.text.view()))};
      listing = dictionary.listings.intern(copy);
    }
    thread.listing = listing;
    thread.line = 0;
  }
}

// `-XX:StartFlightRecording` takes a dump before the application has begun, in which every thread is yet to come.
bool precedes_application(const ThreadDump& dump) {
  return std::ranges::any_of(dump.threads, [](const Thread& thread) {
    return thread.name.view() == "main" && !thread.frames().empty() &&
           thread.frames().back()->class_name().starts_with("jdk.jfr.internal.dcmd.");
  });
}

}  // namespace

void read_embedded_dumps(const RandomFile& file, std::vector<EmbeddedDump> dumps, const VmReport& jvm,
                         const ReadContext& context) {
  for (const EmbeddedDump& embedded : choose_embedded_dumps(std::move(dumps))) {
    FileEvidence found = parse_embedded_dump(file, embedded, context);
    if (!found.problems.empty())
      context.add_problem(found.dumps.empty() ? EvidenceKind::jfr : EvidenceKind::thread_dump,
                          fmt::format("the thread dump at offset {} is incomplete", embedded.offset));
    if (found.dumps.empty() || precedes_application(found.dumps.front())) continue;
    ThreadDump& dump = context.file.dumps.emplace_back(std::move(found.dumps.front()));
    cite_by_time(dump, embedded.time, context.dictionary);
    dump.traits.tool = recorded_dump_tool;
    dump.time = {embedded.time, true};
    dump.pid = jvm.pid;
    if (!dump.uptime_seconds && jvm.start_time) dump.uptime_seconds = embedded.time - jvm.start_time->seconds;
  }
}

}  // namespace culprit
