#include <fmt/core.h>

#include "testing/examined.h"

namespace culprit {

TEST(HotLoop, FiresForABusyThreadThatStaysInOneMethod) {
  const Examined examined = examine_series({.threads_at = [](double uptime) -> std::vector<FakeThread> {
    return {
        {"pricer", running().from({fmt::format("com.shop.Price.round:{}", uptime), "com.shop.Price.run"}), 1, 0.98}};
  }});
  EXPECT_THAT(examined.alarms(), ElementsAre("hot-loop"));
  EXPECT_THAT(examined.first().title, HasSubstr("`pricer` burns 98% of a core in `Price.round`"));
}

TEST(HotLoop, StaysQuietWhenTheWorkChangesOrTakesLittleCpu) {
  const FakeJvm varied{.threads_at = [](double uptime) -> std::vector<FakeThread> {
    return {{"batch", running().from({fmt::format("com.shop.Batch.step{}", uptime), "com.shop.Batch.run"}), 1, 0.98}};
  }};
  EXPECT_THAT(examine_series(varied).alarms(), IsEmpty());
  EXPECT_THAT(
      examine_series(
          unchanging({{"batch", running().from({"java.util.zip.Deflater.deflate", "com.shop.Batch.run"}), 1, 0.98}}))
          .alarms(),
      IsEmpty());
  EXPECT_THAT(examine_series(unchanging({{"batch", running().from({"com.shop.Batch.run"}), 1, 0.05}})).alarms(),
              IsEmpty());
}

TEST(HotLoop, TakesCpuFromTopWhenTheDumpHasNone) {
  const std::string dumps =
      unchanging({{"web-1", running().in_request({"java.util.HashMap.transfer", "com.shop.Cache.put"})}}, 8)
          .dumps({600, 610, 620});
  const Examined alone(dumps);
  EXPECT_THAT(alone.alarms(), IsEmpty());
  const std::string top =
      fmt::format("PID S %CPU TIME+ COMMAND\n{} R 99.0 1:00.00 java\n", alone.thread("web-1").native_id.value());
  const Examined joined({{"threads.txt", dumps}, {"top.txt", top}});
  EXPECT_THAT(joined.alarms(), ElementsAre("hot-loop"));
  EXPECT_THAT(joined.first().remedy, HasSubstr("ConcurrentHashMap"));
}

TEST(HotLoop, APeriodicTaskThatRestsMayRunInStepWithTheDumps) {
  const auto alarms = [](double cpu_share) {
    const FakeStack stack =
        running().from({"com.shop.Totals.add:9", "java.util.concurrent.FutureTask.runAndReset:305"});
    return examine_series(unchanging({{"cron-1", stack, 0.1, cpu_share}})).alarms();
  };
  EXPECT_THAT(alarms(0.6), IsEmpty());
  EXPECT_THAT(alarms(1), ElementsAre("hot-loop"));
}

}  // namespace culprit
