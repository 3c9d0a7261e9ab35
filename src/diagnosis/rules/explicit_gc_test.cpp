#include "testing/fake_jfr.h"

namespace culprit {
namespace {

Examined examine_gc_calls(double pause_seconds, std::vector<std::string> callers) {
  callers.insert(callers.begin(), {"native java.lang.Runtime.gc", "java.lang.System.gc:1907"});
  FakeChunk chunk;
  for (int at = 605; at < 660; at += 10) {
    chunk.add_collection(at, at, "G1Full", "System.gc()", 300, 100, pause_seconds);
    chunk.add_wait("jdk.SystemGC", at, pause_seconds, chunk.thread("janitor", 21), callers);
  }
  return examine_recording(chunk);
}

}  // namespace

TEST(ExplicitGc, NamesTheCallerFromARecording) {
  const Examined examined = examine_gc_calls(1.5, {"com.shop.Janitor.tidy:14"});
  EXPECT_THAT(examined.alarms(), ElementsAre("explicit-gc"));
  EXPECT_THAT(examined.blamed(), HasSubstr("com.shop.Janitor.tidy(line 14)"));
  EXPECT_THAT(examine_gc_calls(1.5, {"java.nio.Bits.reserveMemory:143", "com.shop.Upload.read:8"}).first().remedy,
              HasSubstr("MaxDirectMemorySize"));
}

TEST(ExplicitGc, StaysQuietForRecordedCallsThatCostNothing) {
  EXPECT_THAT(examine_gc_calls(0.005, {"com.shop.Janitor.tidy:14"}).report.chains, IsEmpty());
}

}  // namespace culprit
