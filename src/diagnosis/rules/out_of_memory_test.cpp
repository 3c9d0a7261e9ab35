#include "testing/fake_gc.h"

namespace culprit {

TEST(OutOfMemory, SaysWhatRanOut) {
  const auto title = [](const std::string& message) {
    return examine_log("ERROR java.lang.OutOfMemoryError: " + message + '\n').first().title;
  };
  EXPECT_EQ(title("GC overhead limit exceeded"), "the JVM ran out of heap");
  EXPECT_EQ(title("Metaspace"), "the JVM ran out of space for classes");
  EXPECT_EQ(title("unable to create new native thread"), "the JVM ran out of threads");
  EXPECT_EQ(title("Cannot reserve 1024 bytes of direct buffer memory"), "the JVM ran out of direct buffer memory");
}

TEST(OutOfMemory, TheNameAloneIsNoError) {
  EXPECT_THAT(examine_log("java -XX:+HeapDumpOnOutOfMemoryError -jar shop.jar\n" +
                          histogram({{"java.lang.OutOfMemoryError", 9}}))
                  .report.chains,
              IsEmpty());
}

}  // namespace culprit
