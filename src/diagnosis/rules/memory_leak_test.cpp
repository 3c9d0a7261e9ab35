#include "testing/fake_gc.h"

namespace culprit {
namespace {

// Two hours of a sawtooth whose low points follow `live_mb`.
std::string sawtooth(const std::function<double(double)>& live_mb) {
  return gc_banner("Parallel") + every(120, 120, 7200, [&](double at) {
           return pause_line(at - 60, "Young (Allocation Failure)", 990, (990 + live_mb(at)) / 2) +
                  pause_line(at, "Full (Ergonomics)", 990, live_mb(at), 200);
         });
}

}  // namespace

TEST(MemoryLeak, GivesTheRateTheTimeLeftAndTheClass) {
  const Examined examined(
      {{"gc.log", sawtooth([](double at) { return 100 + at / 18; })},
       {"histo-1.txt", histogram({{"[B", 1000, 9000}, {"com.shop.Catalogue", 90'000}, {"com.shop.Basket", 1000}})},
       {"histo-2.txt", histogram({{"[B", 9000, 9000}, {"com.shop.Catalogue", 90'000}, {"com.shop.Basket", 9000}})}});
  EXPECT_THAT(examined.alarms(), ElementsAre("memory-leak"));
  EXPECT_THAT(examined.first().title, HasSubstr("to 500 MiB of 1,000 MiB, at 3.3 MiB a minute"));
  EXPECT_THAT(examined.first().effects, ElementsAre("the heap will be full in about 2.5 h"));
  EXPECT_EQ(examined.blamed(), "com.shop.Basket\n");
}

TEST(MemoryLeak, IsTheCauseOfTheSpiralThatEndsIt) {
  const Examined examined = examine_log(sawtooth([](double at) { return 100 + at * 0.12; }) + spiral(7201, 7300));
  EXPECT_THAT(examined.alarms(), ElementsAre("memory-leak > gc-thrash"));
}

TEST(MemoryLeak, LeavesHealthyLookAlikesAlone) {
  const auto alarms = [](const std::function<double(double)>& live_mb) {
    return examine_log(sawtooth(live_mb)).alarms();
  };
  EXPECT_THAT(alarms([](double) { return 600; }), IsEmpty()) << "a sawtooth";
  EXPECT_THAT(alarms([](double at) { return std::min(600.0, 100 + at); }), IsEmpty()) << "warm-up";
  EXPECT_THAT(alarms([](double at) { return std::min(600.0, 100 + at / 8); }), IsEmpty()) << "a cache that is full";
  EXPECT_THAT(alarms([](double at) { return 400 + 200 * std::sin(at / 500); }), IsEmpty())
      << "load that comes and goes";
}

TEST(MemoryLeak, HistogramsAloneOnlyLeaveADoubt) {
  const Examined examined({{"histo-1.txt", histogram({{"com.shop.Basket", 1000}})},
                           {"histo-2.txt", histogram({{"com.shop.Basket", 9000}})}});
  EXPECT_THAT(examined.alarms(), IsEmpty());
  EXPECT_THAT(examined.remarks(), ElementsAre("memory-leak"));
}

TEST(MemoryLeak, ShowsInAFewNightlyCollections) {
  const std::string log = gc_banner("G1") + every(86'400, 100, 400'000, [](double at) {
                            return pause_line(at, "Full (Diagnostic Command)", 900, 200 + at / 1000) +
                                   pause_line(at + 50'000, "Young (Normal)", 900, 800);
                          });
  EXPECT_THAT(examine_log(log).alarms(), ElementsAre("memory-leak"));
}

TEST(MemoryLeak, GrowthAtStartUpIsNoTrendOfALongLog) {
  const std::string log =
      gc_banner("Serial") +
      every(1, 1, 40, [](double at) { return pause_line(at, "Full (Allocation Failure)", 900, 15 * at); }) +
      every(60, 60, 3600, [](double at) { return pause_line(at, "Young (Allocation Failure)", 900, 600); });
  EXPECT_THAT(examine_log(log).report.chains, IsEmpty());
}

}  // namespace culprit
