#include <fmt/core.h>

#include <cmath>

#include "testing/examined.h"
#include "testing/fake_jfr.h"

namespace culprit {
namespace {

constexpr double day = seconds_per_day;

// Executors of one worker each, made at uneven times from `first` on.
void add_executors(std::vector<FakeThread>& threads, int count, double first, double per_day) {
  for (int number = 0; number < count; ++number) {
    const double born = first + (number + 0.9 * std::abs(std::sin(number * 7.0))) * day / per_day;
    threads.push_back({fmt::format("pool-{}-thread-1", 500 + 3 * number), idle_worker(1000 + number), born});
  }
}

}  // namespace

TEST(ThreadLeak, OneDumpGivesTheStartTheRateAndTheTimeToTheLimit) {
  std::vector<FakeThread> threads;
  add_executors(threads, 500, 60, 50);
  const Examined examined(
      {{"threads.txt", unchanging(threads).dump(10 * day + 60)}, {"limits.txt", "pids.max:1002\n"}});
  ASSERT_THAT(examined.alarms(), ElementsAre("thread-leak"));
  EXPECT_EQ(examined.first().title, "500 `pool-*-thread-1` threads with nothing to do are leaking, at 50 a day");
  EXPECT_THAT(examined.first().explanation, HasSubstr("since 2030-01-01 00:01:00"));
  EXPECT_THAT(examined.first().effects, ElementsAre("the limit of 1,002 threads will be reached in about 10 days"));
  EXPECT_THAT(examined.report.gaps.at(0).gap.command, HasSubstr("JFR.start"));
}

TEST(ThreadLeak, FindsAYoungSlowLeakBesideLargerLegitimatePools) {
  std::vector<FakeThread> threads;
  add_family(threads, 300, {"pool-1-thread-", idle_worker(1), 2});
  for (int number = 2; number < 60; ++number)
    threads.push_back({fmt::format("pool-{}-thread-1", number), idle_worker(number), 3});
  add_executors(threads, 25, 29.5 * day, 50);
  const Examined examined(unchanging(threads).dumps({30 * day, 30 * day + 10}));
  ASSERT_THAT(examined.alarms(), ElementsAre("thread-leak"));
  EXPECT_THAT(examined.first().title, HasSubstr("25 `pool-*-thread-1` threads"));
  EXPECT_THAT(examined.first().explanation, HasSubstr("since 2030-01-30 12:00:00"));
}

TEST(ThreadLeak, GrowthBetweenDumpsIsEnoughWithoutAges) {
  std::vector<FakeThread> threads;
  threads.reserve(60);
  for (int number = 0; number < 60; ++number)
    threads.push_back({fmt::format("Thread-{}", number), sleeping().from({"com.shop.Heartbeat.run"}), 561.0 + number});
  const Examined examined = examine_series(unchanging(threads, 8));
  ASSERT_THAT(examined.alarms(), ElementsAre("thread-leak"));
  EXPECT_THAT(examined.first().title, HasSubstr("in `Heartbeat.run` are leaking, at 1 a second"));
  EXPECT_THAT(Examined(unchanging(threads, 8).dumps({600, 602, 604})).alarms(), IsEmpty());
}

TEST(ThreadLeak, APoolThatFillsOneThreadAtATimeIsNone) {
  std::vector<FakeThread> threads;
  for (int number = 1; number <= 124; ++number)
    threads.push_back({fmt::format("pool-1-thread-{}", number), idle_worker(1), 5.0 * number});
  EXPECT_THAT(examine_series(unchanging(threads)).report.chains, IsEmpty());
}

TEST(ThreadLeak, ThreadsThatEndAreNone) {
  const FakeJvm jvm{.threads_at = [](double uptime) {
    std::vector<FakeThread> threads;
    for (auto born = static_cast<int>(uptime) - 100; born < uptime; ++born)
      threads.push_back({fmt::format("Thread-{}", born), sleeping().from({"com.shop.Session.run"}), 1.0 * born});
    return threads;
  }};
  EXPECT_THAT(examine_series(jvm).report.chains, IsEmpty());
  EXPECT_THAT(Examined(jvm.dump(600)).alarms(), IsEmpty());
}

TEST(ThreadLeak, ABurstAtStartUpIsNoneWhateverItsSize) {
  std::vector<FakeThread> threads;
  add_executors(threads, 600, 1, 100 * day);
  EXPECT_THAT(examine_series(unchanging(threads)).report.chains, IsEmpty());
}

TEST(ThreadLeak, TakesAgesFromProcWhenTheDumpHasNone) {
  std::vector<FakeThread> threads;
  add_executors(threads, 50, 60, 50);
  const std::string dump = unchanging(threads, 8).dump(day + 60);
  const Examined alone(dump);
  EXPECT_THAT(alone.alarms(), IsEmpty());
  const auto stat_line = [](uint32_t id, double born) {
    return fmt::format("{} (java) S 1 0 0 0 -1 0 0 0 0 0 0 0 0 0 20 0 9 0 {:.0f} 1 1\n", id, 100 * (5000 + born));
  };
  std::string stat = stat_line(1, 0);
  for (const FakeThread& thread : threads) stat += stat_line(alone.thread(thread.name).native_id.value(), thread.born);
  EXPECT_THAT(Examined({{"threads.txt", dump}, {"stat.txt", stat}}).first().title,
              HasSubstr("are leaking, at 50 a day"));
}

namespace {

// Starts a thread every two seconds, named by putting its id into the pattern. It ends after `life`, if there is one.
void add_starts(FakeChunk& chunk, const std::string& name, int first_id, const std::vector<std::string>& frames,
                std::optional<double> life = {}) {
  for (int number = 0; number < 29; ++number) {
    const FakeValue thread = chunk.thread(fmt::format(fmt::runtime(name), first_id + number), first_id + number);
    chunk.add("jdk.ThreadStart", 601 + 2 * number, {{"stackTrace", chunk.stack(frames)}, {"thread", thread}});
    if (life && 601 + 2 * number + *life < 660)
      chunk.add("jdk.ThreadEnd", 601 + 2 * number + *life, {{"thread", thread}});
  }
}

}  // namespace

TEST(ThreadLeak, BlamesTheFrameThatTellsLeakedThreadsFromThoseThatEnd) {
  FakeChunk chunk;
  add_starts(chunk, "queue-{}", 100,
             {"com.shop.Queue.<init>:16", "com.shop.Builder.<init>:14", "com.shop.Feed.open:22"});
  add_starts(chunk, "queue-{}", 200, {"com.shop.Queue.<init>:16", "com.shop.Feed.open:21"}, 1.5);
  add_starts(chunk, "pool-{}-thread-1", 300, starting_worker({"com.shop.Mailer.send:11"}));
  const Examined examined = examine_recording(chunk);
  EXPECT_THAT(examined.alarms(), ElementsAre("thread-leak", "thread-leak"));
  EXPECT_EQ(examined.blamed(), "com.shop.Builder.<init>(line 14)\ncom.shop.Queue.<init>(line 16)\nqueue-*\n");
  EXPECT_EQ(examined.first().citations.at(0).label, "29 started, 0 ended, 29 alive");
  EXPECT_THAT(examined.report.chains[1][0].finding.title, HasSubstr("started in `Mailer.send`"));
}

TEST(ThreadLeak, StaysQuietForRecordedThreadsThatEndOrFillAPool) {
  FakeChunk ending;
  add_starts(ending, "queue-{}", 100, {"com.shop.Queue.<init>:16"}, 25);
  FakeChunk filling;
  add_starts(filling, "exec-{}", 100, starting_worker({"com.shop.Acceptor.run:11"}));
  // They outlive the recording, but as many older ones end in it.
  FakeChunk steady;
  add_starts(steady, "Timer-{}", 100, {"com.shop.Session.<init>:16"});
  for (int number = 0; number < 29; ++number)
    steady.add("jdk.ThreadEnd", 602 + 2 * number,
               {{"thread", steady.thread(fmt::format("Timer-{}", number), 20 + number)}});
  FakeChunk blind;
  add_starts(blind, "queue-{}", 100, {"com.shop.Queue.<init>:16"});
  blind.add_setting("jdk.ThreadEnd", "enabled", "false");
  for (const FakeChunk* chunk : {&ending, &filling, &steady, &blind})
    EXPECT_THAT(examine_recording(*chunk).report.chains, IsEmpty());
}

TEST(ThreadLeak, AsksForStartsWhenARecordingShowsOnlyThatThreadsKeepGrowing) {
  const auto examine = [](int most_threads) {
    FakeChunk chunk;
    chunk.add_setting("jdk.ThreadStart", "enabled", "false");
    for (int second = 0; second < 60; ++second)
      chunk.add("jdk.JavaThreadStatistics", 600 + second,
                {{"activeCount", jfr_long(std::min(30 + 5 * second, most_threads))}});
    return examine_recording(chunk);
  };
  EXPECT_THAT(examine(1000).remarks(), ElementsAre("thread-leak"));
  EXPECT_THAT(examine(1000).report.gaps.at(0).gap.question, HasSubstr("thread start events switched off"));
  EXPECT_THAT(examine(200).remarks(), IsEmpty());
}

TEST(ThreadLeak, TracesTheLeakInDumpsToTheSiteInALaterRecording) {
  std::vector<FakeThread> threads;
  for (int number = 1; number <= 50; ++number)
    threads.push_back({fmt::format("pool-{}-thread-1", number), idle_worker(number), 0.25 * number});
  const std::vector<NamedText> dumps{{"threads.txt", unchanging(threads).dumps({4, 8, 12})}};
  EXPECT_THAT(Examined(dumps).first().gaps.at(0).command, HasSubstr("JFR.start"));

  FakeChunk chunk;
  add_starts(chunk, "pool-{}-thread-1", 1'500'000'000, starting_worker({"com.shop.Mailer.send:11"}));
  add_starts(chunk, "pool-{}-thread-1", 2'000'000'000, starting_worker({"com.shop.Export.run:7"}), 0.5);
  const Examined examined = examine_recording(chunk, dumps);
  EXPECT_THAT(examined.alarms(), ElementsAre("thread-leak"));
  EXPECT_THAT(examined.blamed(), HasSubstr("Mailer.send"));
  EXPECT_THAT(examined.blamed(), Not(HasSubstr("Export.run")));
}

TEST(ThreadLeak, TheThreadsOfOneObjectOfALibraryAreOneChain) {
  const auto alarms = [](const std::string& package) {
    return examine_series({.threads_at =
                               [=](double uptime) {
                                 std::vector<FakeThread> threads;
                                 for (int born = 500; born < uptime; ++born) {
                                   threads.push_back({"reactor-" + std::to_string(born),
                                                      taking(born).from({"org.apache.http.nio.Reactor.run"}),
                                                      1.0 * born});
                                   threads.push_back({"dispatcher-" + std::to_string(born),
                                                      taking(1000 + born).from({package + ".Worker.run"}), born + 0.5});
                                 }
                                 return threads;
                               }})
        .alarms();
  };
  EXPECT_THAT(alarms("org.apache.http.nio"), ElementsAre("thread-leak > thread-leak"));
  EXPECT_THAT(alarms("com.shop"), ElementsAre("thread-leak", "thread-leak"));
}

}  // namespace culprit
