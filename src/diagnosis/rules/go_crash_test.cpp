#include "testing/fake_go.h"

namespace culprit {

TEST(GoCrash, BlamesWhereThePanicBeganAndKeepsItsValueOut) {
  const Examined found(
      "panic: login failed for admin:hunter2 [recovered]\n\ngoroutine 7 "
      "[running]:\nmain.guard.func1()\n\t/src/main.go:9 +0x1\npanic({0x4b2f10?, 0x3})\n"
      "\t/go/src/runtime/panic.go:770 +0x132\nmain.login()\n\t/src/main.go:21 +0x1\ncreated by "
      "main.main\n\t/src/main.go:3 +0x1\n");
  EXPECT_EQ(found.first().title, "the process died of a panic in `main.login`");
  EXPECT_EQ(found.first().citations.at(0).quote.text, "panic");
}

TEST(GoCrash, IsNotReadIntoWhatALivingProgramLogs) {
  const std::string stack =
      "goroutine 7 [running]:\nruntime/debug.Stack()\n\t/go/stack.go:24 +0x1\ncreated by main.main\n\t/src/main.go:3 "
      "+0x1\n";
  EXPECT_THAT(Examined("panic: runtime error: index out of range\n\n" + stack).alarms(), IsEmpty());
  EXPECT_THAT(Examined("SIGHUP: reloading\n" + go_traceback({})).alarms(), IsEmpty());
  EXPECT_EQ(Examined("runtime: out of memory in a script\n").entry().status, EvidenceStatus::ignored);
}

TEST(GoCrash, IsFoundAfterADumpThatEveryThreadHasAddedTo) {
  const std::string banner = "SIGQUIT: quit\nPC=0x46aec1 m=0 sigcode=0\n\n";
  const std::string running =
      "goroutine 7 [running]:\nmain.count()\n\t/src/main.go:9 +0x1\ncreated by main.main\n\t/src/main.go:3 +0x1\n";
  const Examined found(banner + go_traceback({}) + "\n-----\n\n" + banner + running +
                       "fatal error: wrong password hunter2\n\n" + running);
  EXPECT_THAT(found.counts(), ElementsAre(std::pair(3, 0), std::pair(1, 0)));
  EXPECT_EQ(found.first().title, "the process died of a fatal error in `main.count`");
}

TEST(GoCrash, StandsWhenItStrikesWhileADumpIsTaken) {
  const Examined found(
      "fatal error: stack overflow\n\ngoroutine 1 [runnable]:\nruntime.Stack()\n\t/go/mprof.go:24 +0x1\n");
  EXPECT_THAT(found.first().title, HasSubstr("died of `stack overflow`"));
}

TEST(GoCrash, QuotesTheRuntimesOwnWords) {
  const Examined found(
      "fatal error: concurrent map writes\n\ngoroutine 7 [running]:\nmain.count()\n\t/src/main.go:9 +0x1\ncreated by "
      "main.main\n\t/src/main.go:3 +0x1\n");
  EXPECT_EQ(found.first().title, "the process died of `concurrent map writes` in `main.count`");
}

TEST(GoCrash, IsNotReadIntoAnotherProgramsWordsOrARequestedDump) {
  EXPECT_EQ(Examined("fatal error: stdio.h: No such file or directory\n").entry().status, EvidenceStatus::ignored);
  EXPECT_THAT(Examined("SIGQUIT: quit\nPC=0x46aec1 m=0 sigcode=0\n\n" + go_traceback({})).alarms(), IsEmpty());
}

}  // namespace culprit
