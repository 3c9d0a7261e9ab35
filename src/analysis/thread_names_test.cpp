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

TEST(ThreadNames, ANativeFamilyStaysTheSameAsNumbersPushTheRestOut) {
  for (const char* name : {"pool-1-thread-1", "pool-12-thread-", "pool-12345-thre"}) {
    EXPECT_EQ(native_shape_of(name).family, "pool-*");
    EXPECT_NE(native_shape_of(name).owner, "");
  }
  EXPECT_EQ(native_shape_of("worker-12").owner, "");
  EXPECT_EQ(native_shape_of("Timer-12").owner, "12");
  EXPECT_EQ(native_shape_of("G1 Conc#0").family, "G1 Conc#*");
  EXPECT_EQ(native_shape_of("12-sender-3").family, "*-sender-*");
  EXPECT_EQ(native_shape_of("grpc-default-ex").family, "grpc-default-ex*");
  EXPECT_EQ(native_shape_of("main").family, "main");
}

}  // namespace culprit
