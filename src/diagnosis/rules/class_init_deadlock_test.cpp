#include "testing/examined.h"

namespace culprit {

TEST(ClassInitDeadlock, NeedsNoClassNamesInTheDump) {
  const Examined examined(
      unchanging({{"a", awaiting_class("com.shop.A.<clinit>")}, {"b", awaiting_class("com.shop.B.<clinit>")}}, 8)
          .dump(9));
  EXPECT_THAT(examined.alarms(), ElementsAre("class-init-deadlock"));
  EXPECT_EQ(examined.first().title, "the initialisers of `A` and `B` wait for each other, on `a` and `b`");
}

TEST(ClassInitDeadlock, FindsASuperclassThatUsesItsSubclass) {
  std::vector<FakeThread> threads{{"warmer", awaiting_class("com.shop.Codec.<clinit>", "com.shop.JsonCodec")}};
  add_family(threads, 4, {"web-", awaiting_class("com.shop.Page.render", "com.shop.Codec")});
  threads.push_back({"importer", awaiting_class("com.shop.Feed.read", "com.shop.Codec")});
  const Examined examined = examine_series(unchanging(threads));
  EXPECT_THAT(examined.alarms(), ElementsAre("class-init-deadlock"));
  EXPECT_THAT(examined.blamed(), testing::AllOf(HasSubstr("JsonCodec"), Not(HasSubstr("Page"))));
  EXPECT_THAT(examined.first().notes, ElementsAre(HasSubstr("`importer`")));
}

TEST(ClassInitDeadlock, ASlowInitialiserIsNoCycle) {
  const Examined examined(unchanging({{"loader", sleeping().from({"com.shop.A.<clinit>"})},
                                      {"b", awaiting_class("com.shop.B.<clinit>")},
                                      {"c", awaiting_class("com.shop.C.run")}})
                              .dump(9));
  EXPECT_THAT(examined.alarms(), IsEmpty());
}

}  // namespace culprit
