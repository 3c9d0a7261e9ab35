#include <fmt/core.h>

#include "testing/fake_gc.h"

namespace culprit {
namespace {

constexpr std::string_view in_summing_loop = R"(  Running: code=java loop=elimination
    at com.shop.Totals.sum(Totals.java:15) inlined
    at com.shop.Report.run(Report.java:7) compiled at tier 4
)";

struct FakeDelay {
  double seconds = 3;
  double user = seconds;
  double blocked = 0;
  std::string_view request = "safepoint operation=ParallelGCFailedAllocation";
  std::string_view place = in_summing_loop;
  std::string_view thread = "batch-1";
};

// One delay begins every second.
NamedText watch_of(const std::vector<FakeDelay>& delays) {
  std::string text = "Safepoint watch: format=1 pid=4242 jvm=17.0.9+9 seconds=9.000 counted_loop_polls=no\n";
  int at = 0;
  for (const FakeDelay& delay : delays) {
    text += fmt::format(
        "\nLate thread: \"{}\" nid=4260 at={} seconds={} ended=yes for={}\n  Spent: user={} kernel=0 queued={} "
        "blocked={} major_faults=0\n{}",
        delay.thread, at++, delay.seconds, delay.request, delay.user, delay.seconds - delay.user - delay.blocked,
        delay.blocked, delay.place);
  }
  return {"safepoints.txt", text + "\nEnd of safepoint watch\n"};
}

Examined examine_watch(const std::vector<FakeDelay>& delays) { return Examined(std::vector{watch_of(delays)}); }

}  // namespace

TEST(WatchedHoldup, NamesTheThreadAndTheLoopWithoutALog) {
  const FakeJvm jvm = unchanging({{"batch-1", running().in_task({"com.shop.Report.print:9"}), 0.1, 0.95}});
  const Examined examined({watch_of({{}}), {"threads.txt", jvm.dumps({600, 610, 620})}});
  EXPECT_THAT(examined.alarms(), ElementsAre("slow-safepoint"));
  EXPECT_EQ(examined.first().judgement.severity, Severity::critical);
  EXPECT_EQ(examined.first().title,
            "the process stands still for up to 3 s before a safepoint, waiting for `batch-1` in `Totals.sum`");
  EXPECT_EQ(examined.blamed(), "batch-1\ncom.shop.Totals.sum(Totals.java:15)\n-XX:-UseCountedLoopSafepoints\n");
  EXPECT_EQ(examined.first().citations.at(1).quote.line, 6);
}

TEST(WatchedHoldup, AddsTheNamesToWhatALogShows) {
  const Examined examined({watch_of({{}}), {"gc.log", gc_banner("Parallel") + safepoint_line(100, "Cleanup", 9)}});
  EXPECT_THAT(examined.first().title, HasSubstr("up to 9 s before a safepoint, waiting for `batch-1` in `Totals.sum`"));
}

TEST(WatchedHoldup, DoesNotCallTheCapturesOwnSafepointsAnIncident) {
  const NamedText log{"gc.log", gc_banner("Parallel") +
                                    every(4, 1, 10, [](double at) { return safepoint_line(at, "PrintThreads", 3); })};
  for (const std::string_view request : {"safepoint operation=PrintThreads", "handshake", "unknown"}) {
    const Finding finding = Examined({watch_of({{.request = request}}), log}).first();
    EXPECT_EQ(finding.judgement.severity, Severity::warning);
    EXPECT_THAT(finding.title, HasSubstr("cannot stop for up to 3 s, so any safepoint stalls"));
  }
}

TEST(WatchedHoldup, ShortAndStarvedWaitsRaiseNoAlarm) {
  EXPECT_THAT(examine_watch({}).report.chains, IsEmpty());
  EXPECT_THAT(examine_watch({{.seconds = 0.3}, {.seconds = 0.2}}).report.chains, IsEmpty());
  EXPECT_THAT(examine_watch({{.user = 0.01}, {.user = 0.02}}).report.chains, IsEmpty());
  EXPECT_THAT(examine_watch({{.user = 0.6, .request = "handshake", .place = ""}}).report.chains, IsEmpty());
  const Examined logged(
      {watch_of({{.user = 0.01}}), {"gc.log", gc_banner("Parallel") + safepoint_line(100, "Cleanup", 3)}});
  EXPECT_THAT(logged.alarms(), IsEmpty());
  EXPECT_THAT(logged.first().title, HasSubstr("get no CPU"));
}

TEST(WatchedHoldup, ShortWaitsOfAPoolCountWhenTheyAddUp) {
  std::vector<FakeDelay> delays(6, {.seconds = 0.3});
  for (size_t index = 0; index < 3; ++index) delays[index].thread = "batch-2";
  EXPECT_THAT(examine_watch(delays).alarms(), ElementsAre("slow-safepoint"));
  EXPECT_THAT(examine_watch(delays).blamed(), AllOf(HasSubstr("batch-1"), HasSubstr("batch-2")));
}

TEST(WatchedHoldup, APageFaultOrOneLongCopyIsNoLoop) {
  const Examined faulting = examine_watch({{.user = 0.1, .blocked = 2.8}});
  EXPECT_THAT(faulting.first().remedy, HasSubstr("swap"));
  EXPECT_THAT(faulting.blamed(), Not(HasSubstr("-XX:")));
  const Examined copying = examine_watch({{.place = R"(Running: code=java loop=none stub=jbyte_arraycopy
    at java.util.Arrays.copyOf(Arrays.java:3537) inlined
    at com.shop.Buffer.grow(Buffer.java:30) compiled at tier 4
)"}});
  EXPECT_THAT(copying.first().explanation, HasSubstr("`jbyte_arraycopy`"));
  EXPECT_EQ(copying.blamed(), "batch-1\ncom.shop.Buffer.grow(Buffer.java:30)\n");
}

TEST(WatchedHoldup, BlamesNoCandidateForALoopThatIsUnplaced) {
  const Examined examined = examine_watch({{.place = R"(Running: code=java loop=unplaced
    perhaps com.shop.Totals.sum(Totals.java:15)
    perhaps com.shop.Report.print(Report.java:22)
    at com.shop.Report.run(Report.java) compiled at tier 4
)"}});
  EXPECT_EQ(examined.blamed(), "batch-1\ncom.shop.Report.run(Report.java)\n-XX:-UseCountedLoopSafepoints\n");
  EXPECT_THAT(examined.first().notes, Contains(HasSubstr("`Totals.sum(Totals.java:15)` and `Report.print")));
}

TEST(WatchedHoldup, NamesTheThreadAloneWithoutPtrace) {
  const Examined examined = examine_watch({{.place = "No stack: ptrace is denied\n", .thread = "a \"b\" seconds=0"}});
  EXPECT_THAT(examined.first().title, testing::EndsWith("3 s before a safepoint, waiting for `a \"b\" seconds=0`"));
  EXPECT_THAT(examined.first().gaps.at(0).question, HasSubstr("ptrace is denied"));
}

TEST(WatchedHoldup, ReadsWhatIsLeftOfACutFileAndNoNewerFormat) {
  const std::string whole = watch_of({{}}).contents;
  const Examined cut(whole.substr(0, whole.find("(Report.java")));
  EXPECT_EQ(cut.entry().status, EvidenceStatus::partial);
  EXPECT_THAT(cut.blamed(), HasSubstr("Totals.sum"));
  EXPECT_EQ(Examined("Safepoint watch: format=2\n").entry().status, EvidenceStatus::unreadable);
}

}  // namespace culprit
