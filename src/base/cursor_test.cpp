#include "base/cursor.h"

#include <rapidcheck.h>

#include "testing/fake_jfr.h"

namespace culprit {

TEST(Cursor, ReadsAndSkipsVarintsOfEveryLength) {
  EXPECT_TRUE(rc::check([](const std::vector<std::pair<uint64_t, uint8_t>>& seeds, uint8_t skipped) {
    std::vector<uint64_t> values;
    std::string bytes;
    for (const auto& [bits, shift] : seeds)
      bytes += jfr_varint(values.emplace_back(~bits >> (shift % 4 == 0 ? 0U : shift % 64U)));
    Cursor in(bytes, ByteOrder::big);
    const size_t first = skipped % (values.size() + 1);
    in.skip_varints(first);
    for (size_t index = first; index < values.size(); ++index) RC_ASSERT(in.varint() == values[index]);
    RC_ASSERT(in.ok() && in.remaining() == 0U);
    in.skip_varints(UINT64_MAX);
    RC_ASSERT(!in.ok());
  }));
}

TEST(Cursor, ReadsPaddedVarintsAndFailsOnOneThatIsCut) {
  EXPECT_EQ(Cursor(std::string_view("\x85\x80\x80\0and more", 12), ByteOrder::big).varint(), 5U);
  Cursor cut("\x85\x80", ByteOrder::big);
  EXPECT_EQ(cut.varint(), 0U);
  EXPECT_FALSE(cut.ok());
}

}  // namespace culprit
