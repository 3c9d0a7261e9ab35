#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "testing/fake_go.h"

namespace culprit {
namespace {

std::string go_profile_of_senders(int64_t count) {
  return go_binary_profile(
      {"goroutine"},
      {{{"runtime.gopark:1", "runtime.chansend:2", "main.Map[go.shape.struct { a/b.C }].func1:7", "runtime.goexit:3"},
        {count}},
       {{"syscall.Syscall:74", "main.sync:9"}, {2}}},
      5);
}

}  // namespace

TEST(Pprof, CountsGoroutinesByTheValuesOfItsSamples) {
  const Examined read(go_profile_of_senders(300));
  EXPECT_THAT(read.counts(), ElementsAre(std::pair(302, 0)));
  EXPECT_EQ(read.dump().threads[0].name.view(), "main.Map[...].func1");
  EXPECT_EQ(read.dump().goroutines.front().wait, GoWait::send);
  EXPECT_EQ(read.dump().goroutines.back().wait, GoWait::syscall);
  EXPECT_EQ(read.dump().time.value_or(Timestamp{}).seconds, 1'800'000'005);
}

TEST(Pprof, NamesAProfileOfAnotherType) {
  const Examined read(go_binary_profile({"samples", "cpu"}, {{{"main.work:5"}, {3, 30}}}));
  EXPECT_EQ(read.entry().status, EvidenceStatus::ignored);
  EXPECT_THAT(read.entry().problems, ElementsAre(HasSubstr("profile of CPU")));
}

TEST(Pprof, RefusesACountPastTheLimitWithoutMakingThatMany) {
  const Examined read(go_profile_of_senders(INT64_MAX));
  EXPECT_THAT(read.entry().problems, ElementsAre(HasSubstr("which is the limit")));
}

TEST(Pprof, SaysThatACutProfileIsDamaged) {
  const std::string whole = go_profile_of_senders(3);
  const Examined read(whole.substr(0, whole.size() - 5));
  EXPECT_EQ(read.entry().status, EvidenceStatus::unreadable);
  EXPECT_THAT(read.entry().problems, ElementsAre(HasSubstr("cut short or damaged")));
}

RC_GTEST_PROP(Pprof, AnyChangedByteGivesAnEntry, ()) {
  std::string bytes = go_profile_of_senders(3);
  bytes[*rc::gen::inRange<size_t>(0, bytes.size())] = *rc::gen::arbitrary<char>();
  RC_ASSERT(Examined(bytes).report.evidence.size() == 1U);
}

TEST(ProfileText, ReadsGoroutinesThatAreParkedOrInCalls) {
  const Examined read(
      go_text_profile({{"chan send", {"main.publish:7"}, 40}, {"syscall", {"syscall.Syscall:74", "main.sync:9"}, 2}}));
  EXPECT_THAT(read.counts(), ElementsAre(std::pair(42, 0)));
  EXPECT_EQ(read.dump().goroutines.front().wait, GoWait::channel);
  EXPECT_EQ(read.dump().goroutines.back().wait, GoWait::syscall);
}

TEST(ProfileText, IsPartialWhenItListsFewerThanItsTitle) {
  const std::string whole = go_text_profile({{"select", {"main.a:7"}, 40}, {"select", {"main.b:9"}, 2}});
  EXPECT_THAT(Examined(whole.substr(0, whole.find("2 @"))).entry().problems, ElementsAre(HasSubstr("40 of the 42")));
}

TEST(ProfileText, ScalesHeapSamplesAndTimesContention) {
  const Examined heap(
      "heap profile: 2: 2048 [4: 4096] @ heap/1048576\n2: 2048 [4: 4096] @ "
      "0x500001\n#\t0x500000\tmain.keep+0x24\t/src/main.go:7\n\n# runtime.MemStats\n# Alloc = 1\n");
  EXPECT_NEAR(heap.incident.files[0].profiles.at(0).samples.at(0).amount, 1'049'600, 1);
  const Examined mutex(
      "--- mutex:\ncycles/second=1000\nsampling period=1\n2500 7 @ "
      "0x500001\n#\t0x500000\tsync.(*Mutex).Unlock+0x12\t/go/mutex.go:65\n");
  const ProfileSample& sample = mutex.incident.files[0].profiles.at(0).samples.at(0);
  EXPECT_EQ(std::pair(sample.count, sample.amount), std::pair(7.0, 2.5));
}

}  // namespace culprit
