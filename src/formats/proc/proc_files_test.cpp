#include "testing/examined.h"

namespace culprit {

TEST(ProcFiles, ReadsAStatLineWhoseNameHoldsBrackets) {
  const Examined examined("10 (a) R (b) S 1 0 0 0 -1 64 3 0 1 0 150 50 0 0 20 0 828 0 135500 3569029120 45159\n");
  const Task& task = examined.incident.files[0].os_samples.at(0).tasks.at(0);
  EXPECT_EQ(std::tuple(task.name.view(), task.is_runnable, task.cpu_seconds, task.start_seconds),
            std::tuple("a) R (b", false, 2.0, 1355.0));
}

TEST(ProcFiles, FindsALimitInEachOfItsSpellings) {
  for (const char* line : {"Max processes             4096                 8192                 processes",
                           "max user processes              (-u) 4096",
                           "/proc/8/limits:Max processes  4096  8192  processes", "/sys/fs/cgroup/pids.max:4096",
                           "TasksMax=4096", "      Tasks: 412 (limit: 4096)", "kernel.threads-max = 4096"}) {
    const Examined examined(line + std::string("\n"));
    ASSERT_THAT(examined.incident.files[0].os_samples, SizeIs(1)) << line;
    const Gauge& gauge = examined.incident.files[0].os_samples[0].gauges.at(0);
    EXPECT_EQ(std::pair(gauge.kind, gauge.value), std::pair(GaugeKind::thread_limit, 4096.0)) << line;
  }
  for (const char* line : {"4096\n", "pids.max:max\n", "Max processes  unlimited  unlimited  processes\n"})
    EXPECT_FALSE(Examined(line).report.has_evidence()) << line;
}

}  // namespace culprit
