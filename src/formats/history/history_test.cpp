#include "formats/history/history.h"

#include "base/scan.h"
#include "testing/fake_watch.h"
#include "testing/samples.h"

namespace culprit {
namespace {

ParsedHistory history_in(std::string_view text) {
  static SymbolTable symbols;
  Source source = memory_source(text);
  return parse_history(source, symbols);
}

// Written by the first release that had `watch`. It is never made anew.
std::string first_version() { return file_contents(CULPRIT_SOURCE_FOLDER "/src/formats/history/version-1.history"); }

}  // namespace

TEST(HistoryFormat, ReadsVersion1) {
  const ParsedHistory parsed = history_in(first_version());
  EXPECT_THAT(parsed.problems, IsEmpty());
  ASSERT_THAT(parsed.history.runs, SizeIs(2));
  EXPECT_TRUE(parsed.history.runs[0].has_ended);
  EXPECT_TRUE(parsed.history.runs[0].runtime.is_go);
  const WatchedRun& run = parsed.history.runs[1];
  EXPECT_EQ(run.runtime.java_release, 17);
  EXPECT_EQ(run.samples.back().highest(Measure::heap_limit), 134'217'736);
  ASSERT_THAT(parsed.history.bundles, SizeIs(1));
  EXPECT_EQ(parsed.history.bundles[0].reason, "thread-leak");
  const Examined examined(first_version());
  EXPECT_THAT(examined.alarms(), ElementsAre("thread-leak"));
  EXPECT_EQ(examined.blamed(), "pool-*\n");
}

TEST(HistoryFormat, KeepsAnyNameAndFigure) {
  const std::string name = "a b=%41 #\n\xff/..";
  FakeWatch watch([&](FakeMoment& now) {
    now.add_family(name, now.days * 100, 3, 2);
    now.sample.set(Measure::gc_seconds, 0.125);
    now.sample.set(Measure::anonymous_bytes, 1e17);
  });
  watch.run_until(3).run().program = name;
  watch.history.bundles = {{name, 12.5, 7, name}};
  const History read = history_in(watch.text()).history;
  EXPECT_EQ(read.bundles, watch.history.bundles);
  EXPECT_EQ(read.runs.at(0).program, name);
  EXPECT_TRUE(std::ranges::equal(read.runs[0].samples, watch.run().samples, [](const auto& left, const auto& right) {
    return left.seconds == right.seconds && left.measures == right.measures && left.families == right.families;
  }));
}

TEST(HistoryFormat, ACutOrAChangedByteCostsOneLineAndMakesNoneUp) {
  const std::string text = FakeWatch(leaking_executors(500)).run_until(0.02).text();
  const size_t samples = history_in(text).history.runs.at(0).samples.size();
  for (size_t at = text.find("sample"); at < text.size(); ++at) {
    const size_t line = static_cast<size_t>(std::ranges::count(text.substr(0, at + 1), '\n')) - 2;
    EXPECT_THAT(history_in(text.substr(0, at)).history.runs.at(0).samples, SizeIs(line)) << at;
    if (text[at] == '\n') continue;
    std::string changed = text;
    changed[at] ^= 1;
    const ParsedHistory parsed = history_in(changed);
    EXPECT_THAT(parsed.history.runs.at(0).samples, SizeIs(samples - 1)) << at;
    EXPECT_THAT(parsed.problems, ElementsAre(HasSubstr("1 line is left out")));
  }
}

TEST(HistoryFormat, TheSamplesOfADamagedRunDoNotJoinTheOneBefore) {
  FakeWatch watch(leaking_executors(0));
  WatchedRun later = watch.run_until(0.1).run();
  later.number = 2;
  watch.run().samples.resize(1);
  watch.history.runs.push_back(later);
  std::string text = watch.text();
  text[text.find("run run=2")] = 'x';
  EXPECT_THAT(history_in(text).history.runs.at(0).samples, SizeIs(1));
  EXPECT_EQ(Examined(text).entry().status, EvidenceStatus::partial);
}

TEST(HistoryFormat, PassesOverWhatALaterReleaseAddsAndRefusesANewerVersion) {
  const std::string text =
      "culprit-history 1\n"
      "run run=1 pid=7 ticks=9 start=5 colour=red #557c3ef6\n"
      "weather sunny #676ca121\n"
      "sample run=1 time=3 threads=4 goroutines=9 #3086e4b7\n";
  const ParsedHistory parsed = history_in(text);
  EXPECT_THAT(parsed.problems, IsEmpty());
  EXPECT_EQ(parsed.history.runs.at(0).samples.at(0).highest(Measure::threads), 4);
  const Examined newer("culprit-history 2\n" + std::string(after(text, "\n")));
  EXPECT_FALSE(newer.report.has_evidence());
  EXPECT_THAT(newer.entry().problems, ElementsAre(HasSubstr("version 2, and this culprit reads up to version 1")));
}

TEST(HistoryCoarsening, AYearStaysSmallAndKeepsItsPeaksAndLows) {
  FakeWatch watch(
      [step = 0](FakeMoment& now) mutable {
        ++step;
        now.add_family("batch-*", step == 100 ? 3000 : step == 200 ? 2 : 50, 1);
      },
      1, 3600);
  for (int day = 5; day <= 365; day += 5) watch.run_until(day);
  Extent threads;
  uint32_t ended = 0;
  for (const WatchSample& sample : watch.run().samples) {
    threads.widen(sample[Measure::threads]);
    ended += sample.families.at(0).ended;
    EXPECT_LE(sample.seconds.high - sample.seconds.low, (365 * seconds_per_day - sample.seconds.high) / 48);
  }
  EXPECT_EQ(threads, (Extent{32, 3030}));
  EXPECT_EQ(ended, 365 * 24);
  EXPECT_LT(watch.run().samples.size(), 600);
}

TEST(HistoryCoarsening, ACrashLoopDoesNotPushOutTheLongRun) {
  FakeWatch watch(leaking_executors(50));
  watch.run_until(10);
  for (uint32_t number = 2; number < 40; ++number) {
    watch.history.runs.push_back(FakeWatch(leaking_executors(0)).run_until(0.02).run());
    watch.run().number = number;
    coarsen(watch.history);
  }
  EXPECT_THAT(watch.history.runs, SizeIs(8));
  EXPECT_EQ(watch.history.runs.front().number, 1);
  EXPECT_EQ(watch.run().number, 39);
}

}  // namespace culprit
