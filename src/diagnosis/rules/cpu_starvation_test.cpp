#include <fmt/core.h>

#include "testing/examined.h"
#include "testing/fake_jfr.h"

namespace culprit {

TEST(CpuStarvation, ThrottlingCountsBetweenReadings) {
  const auto alarms = [](int throttled) {
    return Examined({{"1", "nr_periods 9000\nnr_throttled 4000\n"},
                     {"2", fmt::format("nr_periods 9100\nnr_throttled {}\n", throttled)}})
        .alarms();
  };
  EXPECT_THAT(alarms(4060), ElementsAre("cpu-starvation"));
  EXPECT_THAT(alarms(4001), IsEmpty());
}

TEST(CpuStarvation, ALoadedHostMattersOnlyToThreadsThatWantTheCpu) {
  const auto alarms = [](char state) {
    const std::string dumps = unchanging({{"worker", running().from({"com.shop.Job.run"}), 1, 0.1}}).dumps({600, 610});
    const std::string top = fmt::format(
        "top - 10:00:00 up 1 day, load average: 30.0, 30.0, 30.0\nPID S %CPU TIME+ COMMAND\n{} {} 10.0 1:00.00 "
        "worker\n",
        Examined(dumps).thread("worker").native_id.value(), state);
    return Examined({{"threads.txt", dumps}, {"top.txt", top + top}}).alarms();
  };
  EXPECT_THAT(alarms('R'), ElementsAre("cpu-starvation"));
  EXPECT_THAT(alarms('S'), IsEmpty());
}

TEST(CpuStarvation, ReadsThrottlingFromARecording) {
  const auto alarms = [](int throttled_since) {
    FakeChunk chunk;
    chunk.add("jdk.ContainerCPUThrottling", 600,
              {{"cpuElapsedSlices", jfr_long(6000)}, {"cpuThrottledSlices", jfr_long(3000)}});
    chunk.add("jdk.ContainerCPUThrottling", 660,
              {{"cpuElapsedSlices", jfr_long(6600)}, {"cpuThrottledSlices", jfr_long(3000 + throttled_since)}});
    return examine_recording(chunk).alarms();
  };
  EXPECT_THAT(alarms(400), ElementsAre("cpu-starvation"));
  EXPECT_THAT(alarms(2), IsEmpty());
}

TEST(CpuStarvation, RemarksOnAMachineThatOthersFillButNotOnOneThatItFillsItself) {
  const auto remarks = [](float own_share) {
    FakeChunk chunk;
    for (int at = 601; at < 660; ++at)
      chunk.add("jdk.CPULoad", at, {{"jvmUser", jfr_float(own_share)}, {"machineTotal", jfr_float(1)}});
    return examine_recording(chunk).remarks();
  };
  EXPECT_THAT(remarks(0.1F), ElementsAre("cpu-starvation"));
  EXPECT_THAT(remarks(0.9F), IsEmpty());
}

}  // namespace culprit
