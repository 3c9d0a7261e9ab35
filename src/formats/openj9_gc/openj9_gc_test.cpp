#include "testing/fake_gc.h"

namespace culprit {

TEST(OpenJ9Gc, ReadsAPauseAndCountsOneThatIsCutShort) {
  const Examined examined = examine_log(R"(<?xml version="1.0" ?>
<verbosegc xmlns="http://www.ibm.com/j9/verbosegc" version="R28">
<exclusive-start id="2" timestamp="2030-01-01T10:00:00.000" intervalms="1.0">
</exclusive-start>
<sys-start reason="explicit" id="3" timestamp="2030-01-01T10:00:00.000" intervalms="1.0" />
<gc-start id="4" type="global" contextid="3" timestamp="2030-01-01T10:00:00.000">
  <mem-info id="5" free="1000" total="4000" percent="25">
</gc-start>
<gc-end id="6" type="global" contextid="3" durationms="240.0" timestamp="2030-01-01T10:00:00.240">
  <mem-info id="7" free="3000" total="4000" percent="75">
</gc-end>
<exclusive-end id="8" timestamp="2030-01-01T10:00:00.250" durationms="250.000" />
<exclusive-start id="9" timestamp="2030-01-01T10:00:05.000" intervalms="1.0">
)");
  const GcLog& log = examined.incident.files.at(0).gc_logs.at(0);
  ASSERT_THAT(log.events, SizeIs(1));
  EXPECT_EQ(log.events[0].kind, GcKind::full);
  EXPECT_EQ(log.events[0].cause.view(), "System.gc()");
  EXPECT_EQ(log.events[0].pause_seconds, 0.25);
  EXPECT_EQ(log.events[0].before.get(), 3000);
  EXPECT_EQ(log.events[0].after.get(), 1000);
  EXPECT_THAT(examined.entry().problems, ElementsAre(HasSubstr("the first is at line 13")));
}

}  // namespace culprit
