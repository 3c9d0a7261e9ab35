#include "capture/go/go_module.h"

#include <gtest/gtest.h>

namespace culprit {
namespace {

// 0 for 4 bytes, 72 for 200 bytes, then 0 for one.
constexpr std::string_view go_frame_sizes("\x02\x04\x90\x01\xC8\x01\x8F\x01\x01\x00", 10);

TEST(GoModule, FindsTheRunThatHoldsAnOffset) {
  EXPECT_EQ(go_table_value(go_frame_sizes, 3), 0);
  EXPECT_EQ(go_table_value(go_frame_sizes, 4), 72);
  EXPECT_EQ(go_table_value(go_frame_sizes, 203), 72);
  EXPECT_EQ(go_table_value(go_frame_sizes, 204), 0);
  EXPECT_EQ(go_table_value(go_frame_sizes, 205), std::nullopt);
}

TEST(GoModule, OnlyTheFirstRunCanLeaveTheValueUnchanged) {
  const std::string_view table("\x00\x08\x02\x08\x00\x08", 6);
  EXPECT_EQ(go_table_value(table, 7), -1);
  EXPECT_EQ(go_table_value(table, 8), 0);
  EXPECT_EQ(go_table_value(table, 16), std::nullopt);
}

TEST(GoModule, GivesNoValueFromACutRun) {
  for (size_t size = 0; size < 6; ++size) EXPECT_EQ(go_table_value(go_frame_sizes.substr(0, size), 4), std::nullopt);
}

}  // namespace
}  // namespace culprit
