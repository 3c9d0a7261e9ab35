#include "testing/fake_gc.h"

namespace culprit {
namespace {

Examined examine_loaders(int megabytes_a_minute, int later_loaders) {
  const std::string log = gc_banner("G1") + every(60, 60, 120, [&](double at) {
                            const std::string used =
                                std::to_string(40 + static_cast<int>(at / 60) * megabytes_a_minute) + 'M';
                            return gc_line(at, "GC(1) Metaspace: " + used + "->" + used) +
                                   pause_line(at, "Full (Heap Inspection Initiated GC)", 90, 50);
                          });
  return Examined({{"gc.log", log},
                   {"histo-1.txt", histogram({{"[B", 90'000}, {"com.shop.ScriptLoader", 500}})},
                   {"histo-2.txt", histogram({{"[B", 90'000}, {"com.shop.ScriptLoader", later_loaders}})}});
}

}  // namespace

TEST(ClassloaderLeak, NamesLoadersThatSurviveFullCollections) {
  const Examined examined = examine_loaders(30, 1500);
  EXPECT_THAT(examined.alarms(), ElementsAre("classloader-leak"));
  EXPECT_EQ(examined.blamed(), "com.shop.ScriptLoader\n");
}

TEST(ClassloaderLeak, NeedsBothLoadersAndMetaspaceToGrow) {
  EXPECT_THAT(examine_loaders(0, 1500).alarms(), IsEmpty());
  EXPECT_THAT(examine_loaders(30, 500).alarms(), IsEmpty());
}

}  // namespace culprit
