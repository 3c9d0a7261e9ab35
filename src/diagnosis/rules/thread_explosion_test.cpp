#include "testing/fake_go.h"

namespace culprit {
namespace {

std::vector<FakeGoroutines> go_file_lockers(size_t count) {
  return {{"syscall", {"syscall.Syscall:74", "syscall.Flock:453", "main.(*Journal).append:26"}, count}};
}

}  // namespace

TEST(ThreadExplosion, NamesTheCallItsLineAndTheCatchInEndingThreads) {
  const Examined found(go_traceback(go_file_lockers(600)));
  EXPECT_THAT(found.alarms(), ElementsAre("thread-explosion"));
  EXPECT_EQ(found.first().title,
            "600 goroutines each hold an OS thread in `syscall.Flock`, called from `main.(*Journal).append`");
  EXPECT_THAT(found.first().effects, ElementsAre(HasSubstr("6% of the runtime's default limit of 10,000")));
  EXPECT_THAT(found.first().notes, Contains(HasSubstr("Pdeathsig")));
}

TEST(ThreadExplosion, NamesTheCFunction) {
  const Examined found(go_text_profile({{"syscall", {"main._Cfunc_render:48", "main.draw:19"}, 300}}));
  EXPECT_THAT(found.first().title, HasSubstr("the C function `render`"));
}

TEST(ThreadExplosion, StaysQuietForBoundedCallsAndForConnections) {
  EXPECT_THAT(Examined(go_moments({go_file_lockers(64), go_file_lockers(64)})).alarms(), IsEmpty());
  EXPECT_THAT(Examined(go_traceback({{"IO wait", go_idle_connection(), 5000}})).report.chains, IsEmpty());
}

TEST(ThreadExplosion, ExplainsTheCrashAndNotTheGoroutineThatDied) {
  const Examined found("runtime: program exceeds 40-thread limit\nfatal error: thread exhaustion\n\n" +
                       go_traceback(go_file_lockers(38)));
  EXPECT_THAT(found.alarms(), ElementsAre("thread-explosion > go-crash"));
  EXPECT_EQ(found.blamed(), "main.(*Journal).append(code.go:26)\n");
}

TEST(IdleOsThreads, FollowFromABurstThatAnEarlierDumpShows) {
  std::vector<NamedText> files = go_moments({go_file_lockers(600), go_file_lockers(0)});
  files.push_back({"run/t1/threads.txt", "threadcreate profile: total 605\n605 @ 0x0\n#\t0x0\n"});
  EXPECT_THAT(Examined(files).alarms(), ElementsAre("thread-explosion > idle-os-threads"));
}

TEST(IdleOsThreads, BlamesNothingWithoutADumpOfTheBurst) {
  const Examined found(
      {{"goroutines.txt", go_traceback({})}, {"metrics.txt", "go_threads 605\ngo_sched_gomaxprocs_threads 4\n"}});
  EXPECT_THAT(found.alarms(), ElementsAre("idle-os-threads"));
  EXPECT_THAT(found.blamed(), IsEmpty());
}

TEST(IdleOsThreads, StaysQuietOnALargeMachineAndWhereGoroutinesMayBeLocked) {
  EXPECT_THAT(Examined({{"goroutines.txt", go_traceback({})},
                        {"metrics.txt", "go_threads 330\ngo_sched_gomaxprocs_threads 128\n"}})
                  .alarms(),
              IsEmpty());
  EXPECT_THAT(Examined({{"counts.txt", go_text_profile({{"select", {"main.run:3"}, 400}})},
                        {"metrics.txt", "go_threads 405\n"}})
                  .alarms(),
              IsEmpty());
}

}  // namespace culprit
