#include "base/wording.h"

#include <gtest/gtest.h>

namespace culprit {

TEST(Wording, PicksTheUnitThatReadsBest) {
  EXPECT_EQ(format_count(1234567), "1,234,567");
  EXPECT_EQ(format_duration(0.25), "250 ms");
  EXPECT_EQ(format_duration(9.97), "10 s");
  EXPECT_EQ(format_duration(210), "3.5 min");
  EXPECT_EQ(format_duration(14 * 86400), "14 days");
  EXPECT_EQ(format_rate(50.0 / 86400), "50 a day");
  EXPECT_EQ(format_rate(8.5), "8.5 a second");
}

TEST(Wording, ListsAFewItemsAndCountsTheRest) {
  EXPECT_EQ(listed({"a", "b", "c"}), "a, b and c");
  EXPECT_EQ(listed({"a", "b", "c", "d", "e"}), "a, b, c and 2 more");
}

TEST(Wording, ShortensBetweenCharactersAndNamesBeforeWords) {
  EXPECT_EQ(shortened("ééééé", 8), "éé...");
  const std::string sentence = shortened_sentence(code(std::string(90, 'x')) + " waits for " + code("y"), 50);
  EXPECT_LE(sentence.size(), 50U);
  EXPECT_TRUE(sentence.ends_with("xx` waits for `y`")) << sentence;
}

}  // namespace culprit
