#include "base/cgroups.h"
#include "base/workspace.h"
#include "capture/jvm/collection_watch.h"
#include "capture/jvm/dump_hints.h"
#include "capture/jvm/gc_log_files.h"
#include "capture/jvm/jvm_room.h"
#include "capture/jvm/perf_file.h"
#include "capture/process_list.h"
#include "formats/jfr/privacy.h"
#include "testing/fake_counters.h"
#include "testing/fake_jfr.h"
#include "testing/fake_jvm.h"

namespace culprit {

TEST(Capture, KeepsOnlyHarmlessCounters) {
  const std::string bytes = without_secrets(fake_perf_data({
      {"java.rt.vmArgs", "-Xmx1g -Dpin=hunter2 -XX:+UseZGC -XX:OnError=login hunter2 -XX:NewRatio=3"},
      {"sun.rt.javaCommand", "Shop hunter2"},
      {"java.property.java.class.path", "/hunter2"},
      {"sun.gc.cause", "No GC"},
  }));
  EXPECT_THAT(bytes, Not(HasSubstr("hunter2")));
  EXPECT_EQ(PerfCounters(bytes).text("java.rt.vmArgs"), "-Xmx1g -XX:+UseZGC -XX:NewRatio=3");
  EXPECT_EQ(PerfCounters(bytes).text("sun.gc.cause"), "No GC");
}

TEST(Capture, MasksARecordingAndLeavesItReadable) {
  FakeChunk chunk;
  chunk.add("jdk.InitialEnvironmentVariable", 600, {{"key", jfr_text("PIN")}, {"value", jfr_text("hunter2")}});
  chunk.add("com.shop.Call", 601, {{"url", jfr_text("https://u:hunter2@db/")}, {"till", jfr_text("north")}});
  chunk.add_samples(602, 603, chunk.thread("GET /a?token=hunter2", 1), {"com.shop.Till.run:3"});
  RandomFile file(open_temporary_file());
  file.append(chunk.bytes());
  const auto masked = masked_recording(file);
  std::string bytes(masked->size(), '\0');
  masked->read(0, bytes);
  EXPECT_THAT(bytes, Not(HasSubstr("hunter2")));
  const std::string listed = jfr_view({{"a.jfr", bytes}}, {.event_pattern = "Call|Environment", .shows_secrets = true});
  EXPECT_THAT(listed, testing::AllOf(HasSubstr("PIN"), HasSubstr("north"), Not(HasSubstr("partial"))));
}

TEST(Capture, TakesOnlyTheCollectorsLinesOfALog) {
  const std::string pause = "[1.0s][info][gc     ] GC(0) Pause Young (Normal) 9M->1M(64M) 1.0ms\n";
  EXPECT_EQ(gc_lines_of("[INFO] pin=hunter2\n" + pause + "hunter2\n", true), pause);
  for (const char* decorators : {"[0.0s][info][arguments] ", "[0.0s][arguments] ", "[0.0s] ", ""})
    EXPECT_EQ(gc_lines_of(decorators + ("java_command: Shop hunter2\n" + pause), false), pause);
  EXPECT_EQ(gc_lines_of("<hotspot_log>\npin=hunter2\n1.0: [GC 9K->1K(64K), 0.1 secs]\n", false), "");
  EXPECT_EQ(
      gc_lines_of("CommandLine flags: -XX:OnError=hunter2 -XX:+PrintGC\n1.0: [GC 9K->1K(64K), 0.1 secs]\n", false),
      "CommandLine flags: -XX:+PrintGC\n1.0: [GC 9K->1K(64K), 0.1 secs]\n");
}

TEST(Capture, MasksThreadNamesAndFollowsUpOnTheDump) {
  const std::string dump = unchanging({{"GET /a?token=hunter2", locking(1).from({"com.shop.Till.run:3"})}}).dump(9);
  const Examined masked(with_names_masked(dump));
  EXPECT_THAT(with_names_masked(dump), testing::AllOf(HasSubstr("\"GET /a?token=***\" #"), Not(HasSubstr("hunter2"))));
  EXPECT_EQ(masked.counts(), Examined(dump).counts());
  EXPECT_TRUE(hints_in(dump).has_lock_waiters);
  EXPECT_FALSE(hints_in(unchanging({{"worker", idle_worker(1)}}).dump(9)).has_lock_waiters);
  EXPECT_FALSE(hints_in(dump).has_virtual_threads || hints_in(dump).is_finalizer_busy);
}

TEST(Capture, SeesAFullGcSpiralInCountersAlone) {
  CollectionLogger logger;
  // Each collection takes 900 ms of a second.
  for (int64_t now = 600'000; now <= 609'000; now += 50) {
    const int64_t began = now / 1000 * 1000;
    const bool is_under_way = now - began < 900;
    EXPECT_EQ(logger.add_reading(fake_perf_data({
                  {"sun.os.hrt.frequency", 1000},
                  {"sun.os.hrt.ticks", now},
                  {"sun.rt.createVmBeginTime", 1'900'000'000'000},
                  {"sun.gc.collector.0.name", "PSScavenge"},
                  {"sun.gc.collector.1.lastEntryTime", began},
                  {"sun.gc.collector.1.lastExitTime", began + (is_under_way ? -100 : 900)},
                  {"sun.gc.cause", is_under_way ? "Ergonomics" : "No GC"},
                  {"sun.gc.lastCause", is_under_way ? "No GC" : "Ergonomics"},
                  {"sun.gc.generation.1.maxCapacity", 100 << 20U},
                  {"sun.gc.generation.1.space.0.capacity", 100 << 20U},
                  {"sun.gc.generation.1.space.0.used", 99 << 20U},
              })),
              is_under_way);
  }
  const Examined found(logger.log());
  EXPECT_THAT(found.alarms(), ElementsAre("gc-thrash"));
  EXPECT_THAT(found.first().title, HasSubstr("9 full collections"));
  EXPECT_THAT(found.first().citations.front().quote.text, HasSubstr("(Ergonomics) 99 MiB -> 99 MiB in 900 ms"));
}

TEST(Capture, AsksForNoJavaCodeWithoutKnownRoom) {
  const auto objection = [](std::string_view flags, const FakeCounters& counters, std::string_view heap_info = "") {
    return lack_of_room(room_in_jvm(flags, PerfCounters(fake_perf_data(counters)), heap_info), 32 << 20U, 16 << 20U);
  };
  const auto g1 = [](int64_t eden_mib) {
    return FakeCounters{{"sun.gc.collector.0.name", "G1 young collection pauses"},
                        {"sun.gc.generation.1.maxCapacity", 256 << 20U},
                        {"sun.gc.generation.1.space.0.used", 150 << 20U},
                        {"sun.gc.generation.0.space.0.used", eden_mib << 20U},
                        {"sun.gc.metaspace.capacity", 60 << 20U}};
  };
  const std::string flags = "-XX:MaxHeapSize=268435456";
  EXPECT_EQ(objection(flags, g1(10)), "");
  EXPECT_THAT(objection(flags, g1(100)), HasSubstr("heap"));
  EXPECT_THAT(objection(flags + " -XX:MaxMetaspaceSize=64m", g1(10)), HasSubstr("metaspace"));
  const std::string info = " garbage-first heap   total 262144K, used 2048K [0x00000000f0000000, 0x0000000100000000)\n";
  EXPECT_EQ(objection(flags, {}, info), "");
  EXPECT_THAT(objection(flags, {}), HasSubstr("does not show"));
  EXPECT_THAT(objection(flags + " -XX:MaxMetaspaceSize=1g", {}, info), HasSubstr("does not show"));
}

TEST(Capture, NamesAJavaProgramWithoutItsArguments) {
  using namespace std::string_view_literals;
  EXPECT_EQ(java_program_in("java\0-Dpin=hunter2\0-cp\0lib/a.jar\0com.shop.Main\0hunter2\0"sv), "com.shop.Main");
  EXPECT_EQ(java_program_in("java\0--add-opens\0a/b=c\0-jar\0/opt/shop.jar\0hunter2\0"sv), "shop.jar");
  EXPECT_EQ(java_program_in("java\0@options\0hunter2\0"sv), "");
}

TEST(Capture, GivesUpOnAReadThatDoesNotComeBack) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Descriptor writer(ends[1]);
  EXPECT_FALSE(answers_within(Descriptor(ends[0]), 0.01));
  EXPECT_TRUE(answers_within(Target(getpid()).open("maps"), 600));
}

TEST(Capture, FindsTheCgroupsOfBothVersions) {
  EXPECT_THAT(cgroup_folders("0::/a/b\n", "pids"),
              ElementsAre("/sys/fs/cgroup/a/b", "/sys/fs/cgroup/a", "/sys/fs/cgroup"));
  EXPECT_THAT(cgroup_folders("3:cpuset:/x\n2:cpuacct,cpu:/a\n", "cpu"),
              ElementsAre("/sys/fs/cgroup/cpu/a", "/sys/fs/cgroup/cpu"));
  EXPECT_THAT(cgroup_folders("0::/../other\n", "pids"), IsEmpty());
}

}  // namespace culprit
