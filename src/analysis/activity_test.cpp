#include "analysis/activity.h"

#include "testing/examined.h"

namespace culprit {

TEST(Activity, FramesFurtherOutSayWhatAWaitIsFor) {
  const auto doing = [](const FakeStack& stack) {
    const Examined examined(unchanging({{"t", stack}}).dump(1));
    return Activities().of(examined.thread("t")).doing;
  };
  EXPECT_EQ(doing(idle_worker(1)), Doing::idle);
  EXPECT_EQ(doing(idle_worker(1).from({"com.shop.NamedThreads.run"})), Doing::idle);
  EXPECT_EQ(doing(taking(1).in_task({"com.shop.Consumer.run"})), Doing::taking);
  EXPECT_EQ(doing(taking(1).in_task({"com.zaxxer.hikari.pool.HikariPool.getConnection", "com.shop.Dao.find"})),
            Doing::borrowing);
  EXPECT_EQ(doing(reading_socket().in_task({"org.apache.commons.pool2.impl.GenericObjectPool.borrowObject"})),
            Doing::reading);
  EXPECT_EQ(doing(reading_socket().from({"org.apache.coyote.http11.Http11InputBuffer.parseRequestLine"})), Doing::idle);
  EXPECT_EQ(doing(running().from({"io.grpc.netty.shaded.io.netty.channel.epoll.Native.epollWait:native"})),
            Doing::idle);
  EXPECT_EQ(doing(running().from({"java.util.concurrent.LinkedBlockingQueue.poll", "com.shop.Spin.run"})),
            Doing::running);
  EXPECT_EQ(doing(reading_socket().from({"com.shop.Client.call", "java.util.TimerThread.mainLoop"})), Doing::reading);
}

TEST(KnownFrames, WordsAreFoundInCamelCase) {
  EXPECT_TRUE(has_word("HTTPClient.doIt", "client"));
  EXPECT_FALSE(has_word("Liverpool.visit", "pool"));
}

}  // namespace culprit
