#include <fmt/core.h>
#include <rapidcheck.h>

#include "analysis/gc_timeline.h"
#include "analysis/processes.h"
#include "base/wording.h"
#include "render/render.h"
#include "testing/fake_gc.h"
#include "testing/fake_jfr.h"

namespace culprit {
namespace {

// Something of every kind that the reader knows.
FakeChunk varied_chunk(double from = 600) {
  FakeChunk chunk(from, 60, 21);
  const FakeValue worker = chunk.thread("worker-1", 21);
  chunk.add_samples(from, from + 0.1, worker,
                    {"com.shop.Cart.total:12", "hidden com.shop.Main$$Lambda$4/0x1f.run", "native com.shop.Jni.call"});
  chunk.add_wait("jdk.SocketRead", from + 1, 0.25, worker, {"com.shop.Stock.fetch:7"},
                 {{"host", jfr_text("db")},
                  {"address", jfr_text("10.0.0.7")},
                  {"port", jfr_long(5432)},
                  {"bytesRead", jfr_long(-1)}});
  chunk.add_wait("jdk.JavaMonitorEnter", from + 2, 3, worker, {"com.shop.Cart.add:3"},
                 {{"monitorClass", chunk.type("com.shop.Cart")}, {"previousOwner", worker}});
  chunk.add_wait("jdk.VirtualThreadPinned", from + 3, 1, chunk.thread("", 90, true),
                 {"synchronized com.shop.Cart.save:9"});
  chunk.add("jdk.ThreadStart", from + 4, {{"stackTrace", chunk.stack({"com.shop.Feed.open:5"})}, {"thread", worker}});
  chunk.add_collection(static_cast<int>(from), from + 5, "G1New", "G1 Evacuation Pause", 500, 100);
  chunk.add("jdk.SafepointBegin", from + 6, {{"duration", jfr_span(3)}, {"safepointId", jfr_long(std::llround(from))}});
  chunk.add("jdk.OldObjectSample", from + 60,
            {{"allocationTime", jfr_time(from)},
             {"object", chunk.constant("jdk.types.OldObject", {{"type", chunk.type("[B")}})}});
  chunk.add_loads(worker, 0.5);
  return chunk;
}

const Recording& recording_in(const Examined& examined) {
  return *examined.incident.files.at(0).vm_reports.at(0).recording;
}

std::string problems_in(const Examined& examined) {
  std::string text;
  for (const Problem& problem : examined.incident.files.at(0).problems) text += problem.text + '\n';
  return text;
}

std::vector<double> pause_times(const Examined& examined) {
  const std::vector<Process> processes = separate_processes(examined.incident);
  EXPECT_THAT(processes, SizeIs(1));
  const GcTimeline timeline(processes.at(0));
  std::vector<double> times;
  for (const LoggedEvent& event : timeline.events) times.push_back(std::round(event->start_seconds));
  return times;
}

}  // namespace

TEST(Jfr, DecodesEventsIntoTheModel) {
  const Examined examined = examine_recording(varied_chunk());
  const RecordingPart& part = recording_in(examined).parts.at(0);
  EXPECT_EQ(problems_in(examined), "");
  EXPECT_EQ(format_instant(part.from), "2030-01-01 00:10:00.000 UTC");
  EXPECT_EQ(examined.incident.files[0].vm_reports[0].runtime.java_release, 21);

  ASSERT_THAT(part.samples, SizeIs(5));
  EXPECT_EQ(part.samples[0].thread.name.view(), "worker-1");
  ASSERT_THAT(part.samples[0].stack->frames, SizeIs(2));
  EXPECT_EQ(part.samples[0].stack->frames[0]->text(), "com.shop.Cart.total(line 12)");
  EXPECT_EQ(part.samples[0].stack->frames[1]->text(), "com.shop.Jni.call(Native Method)");

  const TimedEvent& read = part.waits.at(0);
  EXPECT_EQ(read.subject.view(), "db:5432");
  EXPECT_DOUBLE_EQ(read.time - part.from, 1);
  EXPECT_FLOAT_EQ(read.seconds, 0.25);
  EXPECT_EQ(part.old_objects.at(0).class_name.view(), "byte[]");

  const GcLog& log = examined.incident.files[0].gc_logs.at(0);
  EXPECT_EQ(log.collector, Collector::g1);
  EXPECT_NEAR(log.events.at(0).start_seconds, 605, 1e-3);
  EXPECT_EQ(*log.events[0].after, 100 << 20);
  EXPECT_EQ(*log.safepoints.at(0).reaching_seconds, 3);
}

TEST(Jfr, DecodesEveryFormOfString) {
  FakeChunk chunk;
  const auto encoded = [](const std::string& bytes) { return FakeValue{"java.lang.String", bytes}; };
  chunk.add(
      "com.shop.Order", 601,
      {{"latin", encoded("\5\3\xE9t\xE9")},
       {"wide", encoded("\4\4" + jfr_varint(0x20AC) + jfr_varint(0xD83D) + jfr_varint(0xDE00) + jfr_varint(0xD800))},
       {"own", jfr_text("\xED\xA0\xBD\xED\xB8\x80")},
       {"letter", {"char", "X"}},
       {"missing", encoded("\2\7")},
       {"last", jfr_long(-5)}});
  EXPECT_THAT(jfr_view({{"app.jfr", chunk.bytes()}}, {.event_pattern = "Order"}),
              HasSubstr("été    €😀\uFFFD  😀   X         -5"));
}

TEST(Jfr, SkipsADamagedChunkAndReadsTheOthers) {
  const std::string first = varied_chunk(600).bytes();
  const std::string last = varied_chunk(720).bytes();
  const std::string sound = varied_chunk(660).bytes();
  // The magic, the version, the size, and the size of the first record.
  for (const size_t offset : {0, 5, 15, 68}) {
    std::string middle = sound;
    middle[offset] = offset == 15 ? static_cast<char>(middle[offset] - 3) : '\x7f';
    const Examined examined({{"app.jfr", joined({first, middle, last}, "")}});
    EXPECT_EQ(recording_in(examined).chunks, 2U) << offset;
    EXPECT_THAT(problems_in(examined), HasSubstr(fmt::format("at offset {}", first.size()))) << offset;
  }
}

TEST(Jfr, KeepsTheWholeEventsOfAChunkThatIsCutOrUnfinished) {
  std::string bytes = varied_chunk().bytes();
  const uint64_t events = recording_in(Examined({{"app.jfr", bytes}})).events;
  const Examined cut({{"app.jfr", bytes.substr(0, bytes.size() - 10) + varied_chunk(660).bytes()}});
  EXPECT_EQ(recording_in(cut).events, 2 * events);
  EXPECT_THAT(problems_in(cut), HasSubstr("the chunk at offset 0 is cut short"));

  bytes[64] = 3;
  const Examined killed({{"app.jfr", bytes + "written after the last flush"}});
  EXPECT_EQ(recording_in(killed).events, events);
  EXPECT_THAT(problems_in(killed), HasSubstr("is unfinished"));
}

TEST(Jfr, RefusesOraclesOldFormatByName) {
  const Examined examined({{"old.jfr", std::string("FLR\0\0\0\0\x09", 8) + std::string(100, 'x')}});
  EXPECT_FALSE(examined.report.has_evidence());
  EXPECT_THAT(problems_in(examined), HasSubstr("format 0.9"));
}

TEST(Jfr, SurvivesCyclesMissingConstantsAndAbsurdSizes) {
  FakeChunk chunk;
  // The first constant of a type has key 1, so these two refer to each other.
  const FakeValue field = chunk.label("jdk.types.OldObjectField", "next");
  const FakeValue reference =
      chunk.constant("jdk.types.Reference", {{"field", field}, {"object", {"jdk.types.OldObject", "\1", true}}});
  chunk.add("jdk.OldObjectSample", 660,
            {{"object", chunk.constant("jdk.types.OldObject",
                                       {{"type", chunk.type("com.shop.Node")}, {"referrer", reference}})}});
  chunk.add("jdk.ExecutionSample", 601,
            {{"sampledThread", {"java.lang.Thread", jfr_varint(99), true}},
             {"stackTrace", {"jdk.types.StackTrace", jfr_varint(99), true}}});
  chunk.add("jdk.CPULoad", 602,
            {{"inside", chunk.structure("com.shop.Doll",
                                        {{"inner", {"com.shop.Doll", "\1"}}, {"twin", {"com.shop.Doll", "\1"}}})}});
  chunk.add("jdk.ThreadEnd", 603, {{"many", {"long", jfr_varint(UINT64_MAX / 2), false, true}}});
  chunk.add_record(987654321, "unknown");
  const Examined examined = examine_recording(chunk);
  EXPECT_EQ(recording_in(examined).events, 7U);
  EXPECT_THAT(recording_in(examined).parts[0].old_objects.at(0).holders, SizeIs(1));
  EXPECT_THAT(problems_in(examined), HasSubstr("1 event of undeclared types and 2 garbled events"));
  EXPECT_THAT(jfr_view({{"app.jfr", chunk.bytes()}}, {.event_pattern = "."}), HasSubstr("jdk.CPULoad"));
}

TEST(Jfr, CountsACollectionOnceWhenALogHasItToo) {
  FakeChunk chunk;
  for (int id = 0; id < 5; ++id) chunk.add_collection(id, 610 + 10 * id, "G1New", "G1 Evacuation Pause", 500, 100);
  const std::string log = gc_banner("G1") + every(10, 590, 630, [](double at) {
                            return pause_line(at, "Young (Normal) (G1 Evacuation Pause)", 500, 100);
                          });
  EXPECT_THAT(pause_times(examine_recording(chunk, {{"gc.log", log}})), ElementsAre(590, 600, 610, 620, 630, 640, 650));
  EXPECT_THAT(pause_times(examine_recording(chunk, {{"copy.jfr", chunk.bytes()}})),
              ElementsAre(610, 620, 630, 640, 650));
}

TEST(Jfr, JoinsTheFilesOfARepositoryAndCountsARepeatedChunkOnce) {
  const std::vector<NamedText> files{{"a.jfr", varied_chunk(600).bytes()},
                                     {"b.jfr", varied_chunk(660).bytes()},
                                     {"dump.jfr", varied_chunk(600).bytes() + varied_chunk(660).bytes()}};
  EXPECT_THAT(pause_times(Examined(files)), ElementsAre(605, 665));
  EXPECT_THAT(jfr_view(files, {.choice = {{"methods"}}}), HasSubstr("10   100%  com.shop.Cart.total"));
}

TEST(Jfr, KeepsTheCollectionsOfTwoJvmsInOneFileApart) {
  // Neither says which JVM it is from, and their clocks began a day apart.
  const auto nameless = [](const FakeChunk& chunk) {
    std::string bytes = chunk.bytes();
    return bytes.replace(bytes.find("JVMInformation"), 3, "Jvm");
  };
  std::string later = nameless(FakeChunk(86'400));
  later.replace(48, 8, 8, '\0');
  const Examined examined({{"app.jfr", nameless(varied_chunk()) + later}});
  ASSERT_THAT(examined.report.processes, SizeIs(2));
  EXPECT_NE(examined.report.processes[0].has_gc_log, examined.report.processes[1].has_gc_log);
}

TEST(Jfr, RulesWorkOnItsThreadDumpsAndCiteTheirTime) {
  const FakeJvm jvm = unchanging({{"debit-1", blocked("com.shop.Ledger.debit:41", 1).from({locked(2)})},
                                  {"credit-1", blocked("com.shop.Ledger.credit:67", 2).from({locked(1)})}});
  FakeChunk chunk;
  for (const double at : {600.0, 660.0, 660.01}) chunk.add("jdk.ThreadDump", at, {{"result", jfr_text(jvm.dump(at))}});
  const Examined examined = examine_recording(chunk);
  EXPECT_THAT(examined.incident.files[0].dumps, SizeIs(2));
  EXPECT_THAT(examined.alarms(), ElementsAre("deadlock"));
  EXPECT_EQ(examined.first().citations.at(0).quote.line, 0U);
  EXPECT_THAT(examined.first().citations[0].quote.text, HasSubstr("2030-01-01 00:11:00"));
}

TEST(Properties, DamagedRecordingsGiveAReportAndTables) {
  const std::string sound = varied_chunk(600).bytes() + varied_chunk(660).bytes();
  EXPECT_TRUE(rc::check([&] {
    const auto anywhere = [&] { return *rc::gen::resize(100, rc::gen::inRange<size_t>(4, sound.size())); };
    std::string bytes = sound;
    for (int edits = *rc::gen::inRange(1, 12); edits > 0; --edits) {
      const size_t at = anywhere();
      const std::string patch = *rc::gen::element(std::string(1, *rc::gen::resize(100, rc::gen::arbitrary<char>())),
                                                  std::string(9, '\xff'), sound.substr(anywhere(), 6));
      bytes.replace(at, patch.size(), patch);
    }
    if (*rc::gen::arbitrary<bool>()) bytes.resize(anywhere());
    const Examined examined({{"app.jfr", bytes}});
    RC_ASSERT(render_json(examined.report).starts_with('{'));
    RC_ASSERT(examined.report.has_evidence() || !examined.entry().problems.empty());
    RC_ASSERT(bytes.size() >= sound.size() || bytes.size() == sound.size() / 2 || !problems_in(examined).empty());
    for (const char* pattern : {"", "."})
      RC_ASSERT(jfr_view({{"app.jfr", bytes}}, {.event_pattern = pattern, .has_stacks = true}).find('\x1b') ==
                std::string::npos);
  }));
}

}  // namespace culprit
