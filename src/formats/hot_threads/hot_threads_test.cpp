#include "testing/examined.h"

namespace culprit {

TEST(HotThreads, EachNodeIsAProcessAndSnapshotsAreNoThreads) {
  const std::string threads = R"(
   Hot threads at 2030-01-01T10:00:00.735Z, interval=500ms, busiestThreads=3, ignoreIdleThreads=true:

   99.0% [cpu=75.0%, other=24.0%] (495ms out of 500ms) cpu usage by thread 'search[T#3]'
     6/10 snapshots sharing following 1 elements
       app//com.shop.Query.score(Query.java:7)
     4/10 snapshots sharing following 1 elements
       app//com.shop.Query.sort(Query.java:9)

)";
  const Examined examined("::: {one}{a}" + threads + "::: {two}{b}" + threads);
  EXPECT_THAT(examined.counts(), ElementsAre(std::pair(1, 0), std::pair(1, 0)));
  EXPECT_THAT(examined.report.processes, SizeIs(2));
  EXPECT_EQ(examined.thread("search[T#3]").cpu_share, 0.75F);
  EXPECT_THAT(examined.thread("search[T#3]").frames(), SizeIs(1));
}

}  // namespace culprit
