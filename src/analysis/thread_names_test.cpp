#include "analysis/thread_names.h"

#include <gtest/gtest.h>

namespace culprit {

TEST(ThreadNames, NumbersHashesAndUuidsMakeOneFamily) {
  EXPECT_EQ(shape_of("pool-31-thread-2").family, "pool-*-thread-*");
  EXPECT_EQ(shape_of("pool-31-thread-2").pool, "pool-31-thread-*");
  EXPECT_EQ(shape_of("Scheduler@1f3acd9e-7").family, "Scheduler@*-*");
  EXPECT_EQ(shape_of("job-b2ad1446-d5c2-43b3-aaaa-e68e1b1e060f").family, "job-*");
  EXPECT_EQ(shape_of("facade-reader").pool, "facade-reader");
}

TEST(ThreadNames, APatternHasStarsOnlyWhereNamesDiffer) {
  using Names = std::vector<std::string_view>;
  EXPECT_EQ(common_pattern(Names{"http-8080-exec-1", "http-8080-exec-12"}), "http-8080-exec-*");
  EXPECT_EQ(common_pattern(Names{"session-anna", "session-anton"}), "session-*");
}

}  // namespace culprit
