#include "testing/fake_gc.h"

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

}  // namespace culprit
