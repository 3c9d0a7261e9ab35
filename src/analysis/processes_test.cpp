#include <fmt/core.h>

#include "testing/fake_jfr.h"
#include "testing/samples.h"

namespace culprit {
namespace {

FakeJvm with_timers(int count, int run) {
  std::vector<FakeThread> threads;
  for (int number = 1; number <= count; ++number)
    threads.push_back({fmt::format("Timer-{}", number), sleeping().from({"com.shop.Tick.run"}), 0.5 + number / 1000.0});
  FakeJvm jvm = unchanging(threads);
  jvm.run = run;
  return jvm;
}

std::string management_dump(std::string_view family) {
  std::string text;
  for (int id = 1; id <= 6; ++id)
    text += fmt::format("\"{}-{}\" Id={} RUNNABLE\n\tat Job.run(Job.java:1)\n\n", family, id, id);
  return text;
}

}  // namespace

TEST(Processes, ThreeRunsOfGrowingSizeAreNoTrend) {
  const Examined examined({{"1.txt", with_timers(10, 1).dump(60)},
                           {"2.txt", with_timers(20, 2).dump(70)},
                           {"3.txt", with_timers(30, 3).dump(80)}});
  EXPECT_THAT(examined.report.processes, SizeIs(3));
  EXPECT_THAT(examined.alarms(), IsEmpty());
}

TEST(Processes, OneRunIsOrderedByTimeAcrossFolders) {
  const FakeJvm jvm = with_timers(3, 1);
  const Examined examined({{"a/threads", jvm.dump(90)}, {"b/threads", jvm.dump(60)}},
                          ThreadQuery{.choice = {{"dumps"}}});
  ASSERT_THAT(examined.report.processes, SizeIs(1));
  EXPECT_EQ(examined.report.processes[0].tables.at(0).rows.at(0).at(1), Cell("b/threads"));
}

TEST(Processes, DumpsWithoutAFingerprintJoinOnlyWhenTheirThreadsAgree) {
  const auto processes = [](const std::vector<NamedText>& files) { return Examined(files).report.processes.size(); };
  EXPECT_EQ(processes({{"1", management_dump("web")}, {"2", management_dump("web")}}), 1U);
  EXPECT_EQ(processes({{"1", management_dump("web")}, {"2", management_dump("batch")}}), 2U);
  EXPECT_EQ(processes({{"pod-a/1", management_dump("web")}, {"pod-b/1", management_dump("web")}}), 2U);
}

TEST(Processes, ACopyOfADumpIsNotASecondLook) {
  const Examined examined({{"copy.txt", deadlock_dump()}, {"threads.txt", deadlock_dump()}});
  EXPECT_THAT(examined.report.processes.at(0).synopsis, HasSubstr("1 dump,"));
  EXPECT_EQ(examined.report.evidence.at(1).dumps.at(0).deadlocked, 2U);
}

TEST(Processes, RecordingsOfTwoJvmsStayApartAndEachJoinsItsOwnDumps) {
  const FakeChunk first;
  std::string second = first.bytes();
  // The same but for the millisecond in which the JVM says that it started.
  second.replace(second.find(jfr_varint(1'893'456'000'080)), 6, jfr_varint(1'893'456'000'081));
  EXPECT_THAT(Examined({{"a.jfr", first.bytes()}, {"b.jfr", second}}).report.processes, SizeIs(2));
  EXPECT_THAT(Examined({{"ab.jfr", first.bytes() + second}}).report.processes, SizeIs(2));
  EXPECT_THAT(examine_recording(first, {{"threads.txt", unchanging({}).dump(700)}}).report.processes, SizeIs(1));
  EXPECT_THAT(examine_recording(first, {{"threads.txt", unchanging({}, 11).dump(700)}}).report.processes, SizeIs(2));
}

}  // namespace culprit
