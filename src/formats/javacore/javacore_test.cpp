#include "testing/examined.h"

namespace culprit {

TEST(Javacore, ReadsThreadsLocksAndTheLimit) {
  const std::string text = R"(0SECTION       TITLE subcomponent dump routine
1TIDATETIME    Date: 2030/01/01 at 10:05:00:409
1CIJAVAVERSION JRE 1.8.0 Linux amd64-64 (build 8.0.5.41)
1CISTARTTIME   JVM start time: 2030/01/01 at 10:00:00:079
2CIUSERLIMIT   RLIMIT_NPROC                     4096            8192
0SECTION       THREADS subcomponent dump routine
3XMTHREADINFO      "a" J9VMThread:0x1, java/lang/Thread:0xE1, state:B, prio=5
3XMJAVALTHREAD            (java/lang/Thread getId:0x10, isDaemon:true)
3XMCPUTIME               CPU usage total: 6.5 secs, current category="Application"
3XMTHREADBLOCK     Blocked on: com/shop/Box@0x00A2 Owned by: "b" (J9VMThread:0x2, java/lang/Thread:0xE2)
4XESTACKTRACE                at com/shop/Job.run(Job.java:4(Compiled Code))
3XMTHREADINFO      "b" J9VMThread:0x2, java/lang/Thread:0xE2, state:P, prio=5
3XMTHREADBLOCK     Parked on: java/util/concurrent/locks/ReentrantLock$NonfairSync@0x00A1 Owned by: "a" (J9VMThread:0x1)
4XESTACKTRACE                at sun/misc/Unsafe.park(Native Method)
3XMTHREADINFO      Anonymous native thread
)";
  EXPECT_EQ(Examined(text).entry().status, EvidenceStatus::partial);
  const Examined examined(text + "0SECTION       CLASSES subcomponent dump routine\n");
  EXPECT_EQ(examined.entry().status, EvidenceStatus::complete);
  EXPECT_THAT(examined.counts(), ElementsAre(std::pair(3, 2)));
  EXPECT_EQ(examined.thread("a").id, 16U);
  EXPECT_EQ(examined.thread("a").cpu_seconds, 6.5);
  EXPECT_EQ(examined.dump().uptime_seconds, 300);
  EXPECT_EQ(examined.incident.files[0].os_samples.at(0).gauges.at(0).value, 4096);
}

TEST(Javacore, AnOldOneShowsItsDeadlockOnlyInTheReport) {
  const Examined examined(R"(0SECTION       TITLE subcomponent dump routine
1TIFILENAME    Javacore filename:    C:\app\javacore.20300101.100500.516.txt
1LKDEADLOCK    Deadlock detected !!!
2LKDEADLOCKTHR  Thread "a" (0x1)
4LKDEADLOCKOBJ      java.lang.Object@A2/A3:
2LKDEADLOCKTHR  Thread "b" (0x2)
4LKDEADLOCKOBJ      java.lang.Object@A4/A5:
2LKDEADLOCKTHR  Thread "a" (0x1)
3XMTHREADINFO      "a" (TID:0x1, sys_thread_t:0x1, state:CW, native ID:0x1) prio=5
3XMTHREADINFO      "b" (TID:0x2, sys_thread_t:0x2, state:CW, native ID:0x2) prio=5
)");
  EXPECT_THAT(examined.counts(), ElementsAre(std::pair(2, 2)));
  EXPECT_EQ(examined.dump().pid, 516U);
}

}  // namespace culprit
