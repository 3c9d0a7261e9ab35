#include "testing/fake_go.h"

namespace culprit {
namespace {

std::vector<FakeGoroutines> go_senders(size_t count, std::string creator = "main.quote:20") {
  return {{.state = "chan send",
           .frames = {"main.quote.func1:27"},
           .count = count,
           .first_id = 100,
           .id_step = 2,
           .created_by = std::move(creator)}};
}

}  // namespace

TEST(GoProcesses, CountsTheFormsOfOneMomentOnce) {
  std::vector<NamedText> files;
  for (const int moment : {1, 2, 3}) {
    const auto senders = go_senders(100 * static_cast<size_t>(moment));
    const std::string name = "flat/" + std::to_string(moment);
    files.push_back({name + "-full.txt", go_traceback(senders)});
    files.push_back({name + "-counts.txt", go_text_profile(senders)});
    files.push_back(
        {name + ".pb", go_binary_profile({"goroutine"}, {{senders[0].frames, {100L * moment}}}, 20L * moment)});
  }
  const Examined read(files);
  ASSERT_THAT(read.report.processes, SizeIs(1));
  EXPECT_EQ(read.report.processes[0].synopsis, "Go, 3 dumps over 40 s, 302 goroutines");
  EXPECT_THAT(read.first().title, HasSubstr("at 5 a second"));
}

TEST(GoProcesses, OrdersDumpsByTheirIdsAndPutsTheLastWordsLast) {
  const Examined read(
      {{"a-sigquit.txt", "SIGQUIT: quit\nPC=0x46aec1 m=0 sigcode=0\n\n" + go_traceback(go_senders(900))},
       {"b.txt", go_traceback(go_senders(600))},
       {"c.txt", go_traceback(go_senders(300))}});
  EXPECT_THAT(read.first().explanation, HasSubstr("grew from 300 to 900"));
}

TEST(GoProcesses, TakesTimesFromNamesWhenNothingElseHasAny) {
  const Examined read({{"dump-20300101T100000Z.txt", go_traceback(go_senders(300))},
                       {"dump-20300101T100100Z.txt", go_traceback(go_senders(600))}});
  EXPECT_THAT(read.first().title, HasSubstr("at 5 a second"));
}

TEST(GoProcesses, KeepsRunsApartWhoseIdsMeanOtherGoroutines) {
  const Examined read({{"web-1/goroutines.txt", go_traceback(go_senders(30))},
                       {"web-2/goroutines.txt", go_traceback(go_senders(60, "main.retry:9"))}});
  EXPECT_THAT(read.report.processes, SizeIs(2));
}

TEST(GoProcesses, KeepsFoldersApartWhoseProcessesStartedAtOtherTimes) {
  std::vector<NamedText> files = go_moments({go_senders(30), go_senders(60)});
  files.push_back({"run/t0/metrics.txt", "go_threads 9\nprocess_start_time_seconds 1800000000\n"});
  files.push_back({"run/t1/metrics.txt", "go_threads 9\nprocess_start_time_seconds 1800000500\n"});
  EXPECT_THAT(Examined(files).report.processes, SizeIs(2));
}

TEST(GoProcesses, GivesEachRunOfACrashLoopItsOwnTrace) {
  const std::string run =
      "gc 1 @0.1s 0%: 0.5+1+1.5 ms clock, 1+2/3/4+3 ms cpu, 4->4->1 MB, 4 MB goal, 2 P\npanic: boom\n\ngoroutine 1 "
      "[running]:\nmain.main()\n\t/src/main.go:3 +0x1\n";
  const Examined read(run + run);
  ASSERT_THAT(read.report.processes, SizeIs(2));
  for (const ProcessReport& process : read.report.processes) EXPECT_TRUE(process.has_gc_log);
}

TEST(GoProcesses, KeepsAJvmInTheSameFolderApart) {
  const Examined read({{"go.txt", go_traceback(go_senders(3))},
                       {"java.txt", "\"main\" #1 prio=5 tid=0x1 nid=0x2 runnable\n\tat Shop.main(Shop.java:3)\n"}});
  EXPECT_THAT(read.report.processes, SizeIs(2));
}

}  // namespace culprit
