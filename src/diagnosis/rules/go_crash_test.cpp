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

TEST(GoCrash, QuotesTheRuntimesOwnWords) {
  const Examined found(
      "fatal error: concurrent map writes\n\ngoroutine 7 [running]:\nmain.count()\n\t/src/main.go:9 +0x1\ncreated by "
      "main.main\n\t/src/main.go:3 +0x1\n");
  EXPECT_EQ(found.first().title, "the process died of `concurrent map writes` in `main.count`");
}

TEST(GoCrash, IsNotReadIntoAnotherProgramsWordsOrARequestedDump) {
  EXPECT_EQ(Examined("fatal error: stdio.h: No such file or directory\n").entry().status, EvidenceStatus::ignored);
  EXPECT_THAT(Examined("SIGQUIT: quit\n\n" + go_traceback({})).alarms(), IsEmpty());
}

}  // namespace culprit
