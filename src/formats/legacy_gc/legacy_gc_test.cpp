#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "testing/fake_gc.h"

namespace culprit {
namespace {

constexpr std::string_view cms_sample =
    R"(1.000: [GC (Allocation Failure) 1.000: [ParNew
Desired survivor size 1024 bytes, new threshold 1 (max 6)
- age   1:       2048 bytes,       2048 total
: 900K->100K(1000K), 0.0100000 secs] 900K->300K(4000K), 0.0110000 secs] [Times: user=0.02 sys=0.00, real=0.01 secs]
2.000: [GC (CMS Initial Mark) [1 CMS-initial-mark: 2000K(3000K)] 2100K(4000K), 0.0020000 secs]
2.100: [CMS-concurrent-mark-start]
3.000: [GC (Allocation Failure) 3.000: [ParNew (promotion failed): 900K->900K(1000K), 0.1000000 secs]3.100: [CMS3.200: [CMS-concurrent-mark: 0.100/1.100 secs] [Times: user=0.10 sys=0.00, real=1.10 secs]
 (concurrent mode failure): 2900K->1000K(3000K), 0.9000000 secs] 3800K->1000K(4000K), [Metaspace: 500K->500K(900K)], 1.0000000 secs]
4.000: Total time for which application threads were stopped: 1.5000000 seconds, Stopping threads took: 0.5000000 seconds
)";

std::vector<std::string> pauses_in(std::string_view text) {
  std::vector<std::string> pauses;
  const Examined examined = examine_log(std::string(text));
  for (const GcLog& log : examined.incident.files.at(0).gc_logs) {
    for (const GcEvent& event : log.events)
      pauses.push_back(
          fmt::format("{}/{:.0f}/{}", name_of(event.kind), event.pause_seconds * 1000, event.after.value_or(0) / 1024));
  }
  return pauses;
}

}  // namespace

TEST(LegacyGc, ReadsPausesThatOtherLinesInterrupt) {
  EXPECT_THAT(pauses_in(cms_sample), ElementsAre("young/11/300", "phase/2/0", "full/1000/1000"));
  const Examined examined = examine_log(std::string(cms_sample));
  const GcLog& log = examined.incident.files.at(0).gc_logs.at(0);
  EXPECT_EQ(log.collector, Collector::cms);
  EXPECT_EQ(log.events[0].promoted.get(), 200 * 1024);
  EXPECT_EQ(log.events[2].failure, GcFailure::concurrent_mode);
  EXPECT_EQ(log.safepoints.at(0).reaching_seconds.get(), 0.5);
  EXPECT_EQ(log.safepoints.at(0).start_seconds, 2.5);
}

TEST(LegacyGc, ReadsBareOutputWithDecimalCommas) {
  EXPECT_THAT(
      pauses_in("[GC 900K->300K(4000K), 0,0110000 secs]\nstarted [ok]\n[Full GC 900K->200K(4000K), 1,2500000 secs]\n"),
      ElementsAre("young/11/300", "full/1250/200"));
}

TEST(LegacyGc, TakesTheSizesOfG1FromTheLinesBelow) {
  EXPECT_THAT(pauses_in(R"(2030-01-01T10:00:00.000+0100: 5.000: [GC pause (G1 Evacuation Pause) (mixed), 0.0200000 secs]
   [Parallel Time: 19.0 ms, GC Workers: 2]
      [GC Worker Start (ms): Min: 5000.0, Avg: 5000.0, Max: 5000.0, Diff: 0.0]
   [Eden: 8192.0K(8192.0K)->0.0B(8192.0K) Survivors: 0.0B->1024.0K Heap: 12.0M(64.0M)->5120.0K(64.0M)]
)"),
              ElementsAre("mixed/20/5120"));
}

TEST(LegacyGc, ReadsSafepointStatisticsAndTimeouts) {
  const Examined examined = examine_log(R"(# SafepointSynchronize::begin: Timeout detected:
# SafepointSynchronize::begin: Threads which did not reach the safepoint:
# "batch-1" #12 prio=5 os_prio=0 tid=0x00007f0000000001 nid=0x10 runnable [0x0000000000000000]
# SafepointSynchronize::begin: (End of list)
         vmop                    [threads: total initially_running wait_to_block]    [time: spin block sync cleanup vmop] page_trap_count
7.000: no vm operation                  [      12          1              1    ]      [  3000     0  3000     0     0    ]  0
)");
  EXPECT_THAT(examined.alarms(), ElementsAre("slow-safepoint"));
  EXPECT_THAT(examined.first().title, HasSubstr("up to 3 s before a safepoint, waiting for `batch-1`"));
}

TEST(LegacyGc, JoinsRotatedFilesByTheirTimes) {
  const auto young = [](double at) {
    return fmt::format("{:.3f}: [GC (Allocation Failure)  900K->300K(4000K), 0.0100000 secs]\n", at);
  };
  const Examined examined({{"gc.log.0.current", every(1, 21, 30, young)},
                           {"gc.log.1", every(1, 1, 10, young)},
                           {"gc.log.2", every(1, 11, 20, young)}});
  ASSERT_THAT(examined.report.processes, SizeIs(1));
  EXPECT_THAT(examined.report.processes[0].synopsis, HasSubstr("29 s of GC log"));
}

RC_GTEST_PROP(LegacyGc, ACutLogGivesThePausesBeforeTheCut, ()) {
  const auto whole = pauses_in(cms_sample);
  const auto part =
      pauses_in(cms_sample.substr(0, *rc::gen::resize(100, rc::gen::inRange<size_t>(1, cms_sample.size()))));
  RC_ASSERT(part.size() <= whole.size() && std::equal(part.begin(), part.end(), whole.begin()));
}

TEST(LegacyGc, ReadsPausesThatHoldOtherReports) {
  EXPECT_THAT(pauses_in("1.000: [GC TLAB: gc thread: 0x1 [id: 7] desired_size: 1KB\n [PSYoungGen: 9K->1K(10K)] "
                        "9K->2K(40K), 0.0100000 secs]\n"
                        "2.000: [GCAdaptiveSizePolicy::compute: survived: 1\n [PSYoungGen: 9K->1K(10K)] 9K->3K(40K), "
                        "0.0200000 secs]\n"
                        "3.000: [Full GC 3.000: [Class Histogram:\n   1: 5 80 [C\n, 4.0000000 secs]\n 9K->4K(40K), "
                        "9.0000000 secs]\n"),
              ElementsAre("young/10/2", "young/20/3", "full/9000/4"));
}

TEST(LegacyGc, CountsTheEndOfAPauseThatItDidNotSeeBegin) {
  const Examined examined = examine_log(
      "1.000: [GC novelty\n [PSYoungGen: 9K->1K(10K)] 9K->2K(40K), 0.0100000 secs]\n" + std::string(cms_sample));
  EXPECT_THAT(examined.entry().problems, ElementsAre(HasSubstr("the first is at line 2")));
}

TEST(LegacyGc, KeepsItsTimesBehindAnyPrefix) {
  for (const char* prefix : {"2030-01-01T10:00:00.123456789Z ", "shop-7d9f-x2 shop ", "gc.log.1:"}) {
    const Examined examined = examine_log(every(1, 1, 9, [&](double at) {
      return fmt::format(
          "{0}2030-01-01T11:00:0{1:.3f}+0100: {1:.3f}: [GC [PSYoungGen: 9K->1K(10K)] 9K->2K(40K), 0.0100000 secs]\n",
          prefix, at);
    }));
    const GcLog& log = examined.incident.files.at(0).gc_logs.at(0);
    EXPECT_THAT(log.events, SizeIs(9)) << prefix;
    EXPECT_EQ(format_timestamp(log.start_time.value_or(Timestamp{})), "2030-01-01 10:00:00 UTC") << prefix;
  }
}

TEST(LegacyGc, AClockThatIsSetDoesNotSplitARotatedSet) {
  const auto young = [](int second, int uptime) {
    return fmt::format("2030-01-01T10:00:{}.000+0000: {}.000: [GC 9K->3K(40K), 0.0100000 secs]\n", second, uptime);
  };
  EXPECT_THAT(Examined({{"gc.log.0", young(20, 10)}, {"gc.log.1", young(35, 20)}}).report.processes, SizeIs(1));
}

}  // namespace culprit
