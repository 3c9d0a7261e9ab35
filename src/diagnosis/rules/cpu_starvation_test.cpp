#include <fmt/core.h>

#include "testing/examined.h"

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

}  // namespace culprit
