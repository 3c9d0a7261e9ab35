#include "testing/examined.h"

namespace culprit {
namespace {

std::vector<FakeThread> waiting_parents(FakeStack (*wait)(int), double cpu_share = 0) {
  std::vector<FakeThread> threads;
  for (int number = 1; number <= 4; ++number)
    threads.push_back(
        {"report-" + std::to_string(number), wait(number).in_task({"com.shop.Report.assemble"}), 1, cpu_share});
  return threads;
}

}  // namespace

TEST(PoolStarvation, FiresWhenNobodyRunsTheAwaitedTasks) {
  const Examined examined = examine_series(unchanging(waiting_parents(getting_future)));
  EXPECT_THAT(examined.alarms(), ElementsAre("pool-starvation"));
  EXPECT_EQ(examined.blamed(), "com.shop.Report.assemble(Report.java:1)\nreport-*\n");
  EXPECT_THAT(examine_series(unchanging(waiting_parents(awaiting_latch))).alarms(), ElementsAre("pool-starvation"));
}

TEST(PoolStarvation, StaysQuietWhenAnotherPoolRunsThem) {
  std::vector<FakeThread> threads = waiting_parents(getting_future, 0.01);
  add_family(threads, 4, {"section-", sleeping().in_task({"com.shop.Report.render"}), 1, 0.01});
  EXPECT_THAT(examine_series(unchanging(threads)).alarms(), IsEmpty());
  EXPECT_THAT(Examined(unchanging(threads).dump(9)).alarms(), IsEmpty());
}

TEST(PoolStarvation, StaysQuietWithAFreeWorkerOrOneSharedLatch) {
  std::vector<FakeThread> threads = waiting_parents(getting_future);
  threads.push_back({"report-5", idle_worker(9)});
  EXPECT_THAT(examine_series(unchanging(threads)).alarms(), IsEmpty());
  EXPECT_THAT(examine_series(unchanging(waiting_parents([](int /*number*/) { return awaiting_latch(1); }))).alarms(),
              IsEmpty());
}

TEST(PoolStarvation, RequestsAtAFullQueueThatNothingEmpties) {
  const auto examine = [](double cpu_share, const std::vector<FakeThread>& others) {
    std::vector<FakeThread> threads = others;
    add_family(threads, 4,
               {"web-",
                parked("java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject", 1, {})
                    .in_request({"java.util.concurrent.ArrayBlockingQueue.put", "com.shop.Audit.record"}),
                1, cpu_share});
    return examine_series(unchanging(threads)).alarms();
  };
  EXPECT_THAT(examine(0, {}), ElementsAre("pool-starvation"));
  EXPECT_THAT(examine(0.001, {}), IsEmpty());
  EXPECT_THAT(examine(0, {{"audit", reading_socket().from({"com.shop.Audit.send"})}}),
              ElementsAre("stuck-io > pool-starvation"));
}

TEST(PoolStarvation, AFullRingBufferIsAFaultOnlyWithoutItsConsumer) {
  std::vector<FakeThread> threads;
  add_family(
      threads, 4,
      {"web-", sleeping().in_request({"com.lmax.disruptor.MultiProducerSequencer.next", "com.shop.Orders.publish"}), 1,
       0.02});
  EXPECT_THAT(examine_series(unchanging(threads)).alarms(), ElementsAre("pool-starvation"));
  threads.push_back(
      {"journal", sleeping().from({"com.shop.Journal.onEvent", "com.lmax.disruptor.BatchEventProcessor.run"})});
  EXPECT_THAT(examine_series(unchanging(threads)).alarms(), IsEmpty());
}

}  // namespace culprit
