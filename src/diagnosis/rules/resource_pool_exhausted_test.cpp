#include "testing/examined.h"

namespace culprit {
namespace {

std::vector<FakeThread> hikari_borrowers() {
  std::vector<FakeThread> threads;
  add_family(threads, 12,
             {"web-", taking(1).in_request({"com.zaxxer.hikari.pool.HikariPool.getConnection", "com.shop.Dao.find:3"}),
              1, 0.001});
  return threads;
}

const FakeStack querying =
    reading_socket().in_request({"org.postgresql.core.PGStream.receiveChar", "com.shop.Dao.find:4"});

}  // namespace

TEST(ResourcePool, WithNoHolderTheObjectsHaveLeaked) {
  const Examined examined = examine_series(unchanging(hikari_borrowers()));
  EXPECT_THAT(examined.alarms(), ElementsAre("resource-pool-exhausted"));
  EXPECT_THAT(examined.first().title,
              HasSubstr("`HikariPool.getConnection`, called from `Dao.find`; no thread is using"));
  EXPECT_THAT(examined.first().remedy, HasSubstr("leakDetectionThreshold"));
}

TEST(ResourcePool, BlamesASecondBorrowUnderTheFirst) {
  std::vector<FakeThread> threads = hikari_borrowers();
  add_family(threads, 2,
             {"web-10", taking(1).in_request({"com.zaxxer.hikari.pool.HikariPool.getConnection",
                                              "com.shop.Audit.record", "com.shop.Dao.find:5"})});
  const Examined examined = examine_series(unchanging(threads));
  EXPECT_THAT(examined.first().title, HasSubstr("2 of them hold one already"));
  EXPECT_THAT(examined.blamed(), HasSubstr("Audit.record"));
}

TEST(ResourcePool, HoldersStuckInIoAreTheCause) {
  std::vector<FakeThread> threads = hikari_borrowers();
  add_family(threads, 2, {"web-10", querying});
  const Examined examined = examine_series(unchanging(threads));
  EXPECT_THAT(examined.alarms(), ElementsAre("stuck-io > resource-pool-exhausted"));
  EXPECT_THAT(examined.first().remedy, HasSubstr("socketTimeout"));
}

TEST(ResourcePool, AFullPoolThatMovesIsARemark) {
  const Examined examined = examine_series({.threads_at = [](double uptime) {
    std::vector<FakeThread> threads = hikari_borrowers();
    threads.at(static_cast<size_t>(uptime / 10) % threads.size()).stack = querying;
    return threads;
  }});
  EXPECT_THAT(examined.alarms(), IsEmpty());
  EXPECT_THAT(examined.remarks(), ElementsAre("resource-pool-exhausted"));
}

TEST(ResourcePool, AHomeMadePoolIsToldFromAWorkQueue) {
  const auto alarms = [](const std::string& waits_in) {
    std::vector<FakeThread> threads;
    add_family(threads, 8, {"worker-", taking(1).in_task({waits_in, "com.shop.Job.run"})});
    return examine_series(unchanging(threads)).alarms();
  };
  EXPECT_THAT(alarms("com.shop.Sockets.borrow"), ElementsAre("resource-pool-exhausted"));
  EXPECT_THAT(alarms("com.shop.Inbox.get"), IsEmpty());
  EXPECT_THAT(alarms("com.shop.WorkerPool.nextTask"), IsEmpty());
}

TEST(ResourcePool, HoldersThatWaitForARowAreNotBlamed) {
  std::vector<FakeThread> threads = hikari_borrowers();
  add_family(
      threads, 2,
      {"web-10",
       parked("java.lang.Object", 2, {}).in_request({"org.h2.mvstore.tx.Transaction.waitFor", "com.shop.Dao.find:4"})});
  const Examined examined = examine_series(unchanging(threads));
  EXPECT_THAT(examined.first().remedy, HasSubstr("another transaction"));
  EXPECT_THAT(examined.blamed(), testing::Not(HasSubstr("Dao.find")));
}

}  // namespace culprit
