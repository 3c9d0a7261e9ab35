#include "testing/examined.h"

namespace culprit {
namespace {

// Threads that take turns at one lock; another one holds it in each dump.
FakeJvm taking_turns(int count, const FakeStack& while_holding) {
  return {.threads_at = [=](double uptime) {
    std::vector<FakeThread> threads;
    add_family(threads, count, {"web-", blocked("com.shop.Rates.get:10", 1).in_task({}), 1, 0.01});
    threads.at(static_cast<size_t>(uptime / 10) % threads.size()).stack =
        while_holding.in_task({"com.shop.Rates.refresh", "com.shop.Rates.get:11", locked(1)});
    return threads;
  }};
}

}  // namespace

TEST(LockConvoy, BlamesTheHolderThatBlocksUnderTheLock) {
  const Examined examined = examine_series(taking_turns(20, sleeping()));
  EXPECT_THAT(examined.alarms(), ElementsAre("lock-convoy"));
  EXPECT_EQ(examined.blamed(), "com.shop.Rates.get(Rates.java:11)\ncom.shop.Rates.refresh(Rates.java:1)\nAccount\n");
  EXPECT_THAT(examined.first().remedy, HasSubstr("`Rates.refresh` out of the locked section in `Rates.get`"));
}

TEST(LockConvoy, AShortQueueOrARunningHolderIsNormal) {
  EXPECT_THAT(examine_series(taking_turns(4, sleeping())).alarms(), IsEmpty());
  EXPECT_THAT(examine_series(taking_turns(20, running())).alarms(), IsEmpty());
}

TEST(LockConvoy, AQueueThatHasClearedIsHistory) {
  const Examined examined(taking_turns(20, sleeping()).dump(600) + taking_turns(1, sleeping()).dump(610));
  EXPECT_THAT(examined.alarms(), IsEmpty());
  EXPECT_TRUE(examined.first().title.starts_with("since cleared: "));
}

TEST(LockConvoy, FindsALockThatAnIdleWorkerForgot) {
  const Examined examined(unchanging({{.name = "web-1", .stack = idle_worker(9), .owns = {1}},
                                      {"web-2", locking(1).in_task({"com.shop.Rates.get"})}})
                              .dump(9));
  EXPECT_THAT(examined.first().title, HasSubstr("which the idle `web-1` never released"));
}

TEST(LockConvoy, CallersOfACacheQueueBehindItsLoader) {
  std::vector<FakeThread> threads{
      {"web-0", reading_socket().in_request({"com.shop.FlagClient.fetch", "com.shop.Flags.get:7"})}};
  add_family(threads, 12, {"web-", getting_future(1).in_request({"com.shop.Flags.get:7"})});
  EXPECT_THAT(examine_series(unchanging(threads)).alarms(), ElementsAre("stuck-io > lock-convoy"));
}

TEST(LockConvoy, AcceptorsThatTakeTurnsAreIdle) {
  std::vector<FakeThread> threads{
      {"accept-0", running().from({"sun.nio.ch.Net.accept:native", "com.shop.Server.run:5", locked(1)})}};
  add_family(threads, 12, {"accept-", blocked("com.shop.Server.run:4", 1)});
  EXPECT_THAT(examine_series(unchanging(threads)).report.chains, IsEmpty());
}

}  // namespace culprit
