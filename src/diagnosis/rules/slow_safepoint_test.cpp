#include "testing/fake_gc.h"
#include "testing/fake_jfr.h"

namespace culprit {
namespace {

std::string waits_of(double seconds) {
  return every(10, 560, 620, [&](double at) {
    return safepoint_line(at, "PrintThreads", seconds) + pause_line(at + 1, "Young (Allocation Failure)", 90, 10);
  });
}

}  // namespace

TEST(SlowSafepoint, NamesTheLateThreadAndNotTheCodeAfterItsLoop) {
  const FakeJvm jvm = unchanging({{"batch-1", running().in_task({"com.shop.Report.print:9"}), 0.1, 0.95},
                                  {"exec-1", reading_socket().in_request({"com.shop.Cart.load:3"}), 0.1, 0.01}});
  const Examined examined(
      {{"threads.txt", jvm.dumps({600, 610, 620})}, {"gc.log", gc_banner("Parallel") + waits_of(3)}});
  EXPECT_EQ(examined.alarms().at(0), "slow-safepoint");
  EXPECT_THAT(examined.alarms(), Not(Contains("hot-loop")));
  EXPECT_EQ(examined.blamed(), "batch-1\n-XX:-UseCountedLoopSafepoints\n");
}

TEST(SlowSafepoint, AdvisesByJdkAndCollector) {
  const auto remedy = [](std::string_view collector, int release) {
    return examine_log(gc_banner(collector, release) + waits_of(3)).first().remedy;
  };
  EXPECT_THAT(remedy("Parallel", 17), HasSubstr("-XX:LoopStripMiningIter=1000"));
  EXPECT_THAT(remedy("Parallel", 9), HasSubstr("Give the loop a `long` counter"));
  EXPECT_THAT(remedy("G1", 17), Not(HasSubstr("-XX:")));
}

TEST(SlowSafepoint, OneWaitBlamesNoFlag) {
  const Examined examined = examine_log(gc_banner("Parallel") + safepoint_line(100, "Cleanup", 9));
  EXPECT_THAT(examined.alarms(), ElementsAre("slow-safepoint"));
  EXPECT_EQ(examined.blamed(), "");
}

TEST(SlowSafepoint, TheWaitsOfABusyHostAreNoFault) {
  EXPECT_THAT(examine_log(gc_banner("Parallel") + waits_of(0.3)).report.chains, IsEmpty());
}

TEST(SlowSafepoint, AMachineThatWasSuspendedIsNoFault) {
  const std::string usual =
      gc_banner("G1") + every(3, 3, 300, [](double at) { return safepoint_line(at, "Cleanup", 0.001); });
  EXPECT_THAT(examine_log(usual + safepoint_line(4000, "Cleanup", 148)).alarms(), IsEmpty());
  EXPECT_THAT(examine_log(usual + safepoint_line(450, "Cleanup", 148)).alarms(), ElementsAre("slow-safepoint"));
}

TEST(SlowSafepoint, ShorterWaitsCountWhenTheyAddUp) {
  EXPECT_THAT(
      examine_log(gc_banner("Parallel") + every(1, 1, 30, [](double at) { return safepoint_line(at, "Cleanup", 0.4); }))
          .alarms(),
      ElementsAre("slow-safepoint"));
}

namespace {

// Every ten seconds a safepoint waits for three. `around` adds the samples of the stall that begins at its argument.
FakeChunk recorded_stalls(const std::function<void(FakeChunk&, double)>& around) {
  FakeChunk chunk;
  for (int at = 603; at < 660; at += 10) {
    chunk.add("jdk.SafepointBegin", at, {{"duration", jfr_span(3)}, {"safepointId", jfr_long(at)}});
    around(chunk, at);
  }
  return chunk;
}

}  // namespace

TEST(SlowSafepoint, NamesTheLoopFromTheSamplesBeforeEachWaitAndNotThoseAfterIt) {
  FakeChunk chunk = recorded_stalls([](FakeChunk& stalls, double at) {
    stalls.add_samples(at - 0.3, at - 0.05, stalls.thread("batch-1", 21),
                       {"com.shop.Report.load:4", "com.shop.Report.run:6"});
    stalls.add_samples(at - 0.04, at, stalls.thread("batch-1", 21),
                       {"com.shop.Totals.sum:15", "com.shop.Report.run:7"});
    stalls.add_samples(at + 3, at + 6, stalls.thread("batch-1", 21),
                       {"com.shop.Report.print:9", "com.shop.Report.run:8"});
    // As often seen, but it stops for the safepoint and so uses little CPU.
    stalls.add_samples(at - 0.2, at, stalls.thread("exec-1", 22), {"com.shop.Cart.load:3"});
  });
  chunk.add_loads(chunk.thread("batch-1", 21), 0.6);
  chunk.add_loads(chunk.thread("exec-1", 22), 0.02);
  EXPECT_THAT(examine_recording(chunk).alarms(), ElementsAre("slow-safepoint"));
  EXPECT_EQ(examine_recording(chunk).blamed(),
            "batch-1\ncom.shop.Totals.sum(line 15)\n-XX:-UseCountedLoopSafepoints\n");
}

TEST(SlowSafepoint, BlamesTheCompiledMethodWhenSamplesMayHaveLandedInWhatWasInlinedAfterTheLoop) {
  FakeChunk chunk = recorded_stalls([](FakeChunk& stalls, double at) {
    stalls.add_samples(at - 0.2, at, stalls.thread("batch-1", 21),
                       {"inlined com.shop.Report.print:9", "com.shop.Report.run:8"});
  });
  EXPECT_EQ(examine_recording(chunk).blamed(), "batch-1\ncom.shop.Report.run(line 8)\n-XX:-UseCountedLoopSafepoints\n");
  chunk.add("jdk.BooleanFlag", 600, {{"name", jfr_text("DebugNonSafepoints")}, {"value", jfr_flag(true)}});
  EXPECT_THAT(examine_recording(chunk).first().title, HasSubstr("in `Report.print`"));
}

TEST(SlowSafepoint, BlamesNoFrameThatWasOnlySampledAfterTheWaits) {
  const Examined examined = examine_recording(recorded_stalls([](FakeChunk& stalls, double at) {
    stalls.add_samples(at + 3, at + 4, stalls.thread("batch-1", 21), {"com.shop.Report.print:9"});
  }));
  EXPECT_THAT(examined.first().title, HasSubstr("most likely waiting for `batch-1`"));
  EXPECT_THAT(examined.blamed(), Not(HasSubstr("print")));
}

TEST(SlowSafepoint, NamesNobodyWhenTwoThreadsLookAlike) {
  const Examined examined = examine_recording(recorded_stalls([](FakeChunk& stalls, double at) {
    stalls.add_samples(at - 1, at, stalls.thread("batch-1", 21), {"com.shop.Totals.sum:15"});
    stalls.add_samples(at - 1, at, stalls.thread("index-1", 22), {"com.shop.Index.merge:3"});
  }));
  EXPECT_EQ(examined.blamed(), "-XX:-UseCountedLoopSafepoints\n");
}

TEST(SlowSafepoint, StaysQuietWhenOtherThreadsRanDuringTheRecordedWait) {
  const Examined examined = examine_recording(recorded_stalls([](FakeChunk& stalls, double at) {
    for (int tenth = 0; tenth < 30; ++tenth)
      stalls.add_wait("jdk.ThreadSleep", at + 0.1 * tenth, 0.05, stalls.thread("exec-1", 22), {});
  }));
  EXPECT_THAT(examined.report.chains, IsEmpty());
}

TEST(SlowSafepoint, GivesTheCommandThatTurnsSamplesOn) {
  FakeChunk chunk = recorded_stalls([](FakeChunk&, double) {});
  chunk.add_setting("jdk.ExecutionSample", "enabled", "false");
  const Gap gap = examine_recording(chunk).first().gaps.back();
  EXPECT_THAT(gap.question, HasSubstr("has sample events switched off"));
  EXPECT_THAT(gap.command, HasSubstr("JFR.start settings=profile"));
}

}  // namespace culprit
