#include <fmt/core.h>

#include "testing/fake_gc.h"

namespace culprit {
namespace {

std::vector<std::string> class_rows_in(const std::string& text) {
  std::vector<std::string> rows;
  const Examined examined = examine_log(text);
  for (const ClassCount& row : examined.incident.files.at(0).vm_reports.at(0).classes)
    rows.push_back(fmt::format("{} {} {}", row.name.view(), row.instances, row.bytes));
  return rows;
}

}  // namespace

TEST(ClassCounts, NamesClassesAsSourceDoesAndAddsUpNamesakes) {
  EXPECT_THAT(class_rows_in(histogram(
                  {{"[[B (java.base@17)", 2}, {"[Lcom.shop.Order;", 1}, {"com.shop.Cart", 3}, {"com.shop.Cart", 4}})),
              ElementsAre("byte[][] 2 64", "com.shop.Order[] 1 32", "com.shop.Cart 7 224"));
}

TEST(ClassCounts, ReadsPendingFinalizersAndLoaders) {
  EXPECT_THAT(class_rows_in("42:\nUnreachable instances waiting for finalization\n#instances  class name\n-------\n    "
                            "  900  com.shop.Client\n"),
              ElementsAre("com.shop.Client 900 0"));
  EXPECT_THAT(class_rows_in("ClassLoader  Parent  CLD*  Classes  ChunkSz  BlockSz  Type\n0x01  0x00  0x02  1  4096  "
                            "1000  com.shop.PluginLoader\n"
                            "0x01  0x00  0x03  1  4096  1000  com.shop.PluginLoader\nTotal = 2  2  8192  2000\n"),
              ElementsAre("com.shop.PluginLoader 2 2000"));
}

TEST(ClassCounts, SaysWhenATableIsCutShort) {
  const std::string whole = histogram({{"com.shop.Cart", 3}});
  EXPECT_EQ(examine_log(whole).entry().status, EvidenceStatus::complete);
  EXPECT_THAT(examine_log(whole.substr(0, whole.find("Total"))).entry().problems,
              ElementsAre(HasSubstr("cut short, after 1 row")));
}

}  // namespace culprit
