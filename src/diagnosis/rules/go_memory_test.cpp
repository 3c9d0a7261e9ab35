#include <fmt/core.h>

#include "testing/fake_go.h"

namespace culprit {
namespace {

// The files are named against their order, which only their totals show.
Examined examine_go_heaps(const std::vector<int64_t>& mebibytes) {
  std::vector<NamedText> files;
  for (const int64_t size : mebibytes) {
    const auto moment = std::ssize(files) + 1;
    files.push_back(
        {fmt::format("heap-{}.pb", 9 - moment),
         go_binary_profile({"alloc_objects", "alloc_space", "inuse_objects", "inuse_space"},
                           {{{"bytes.Clone:9", "main.(*Trail).Record:14"}, {1, moment << 30U, 1000, size << 20U}},
                            {{"main.loadCatalogue:5"}, {1, 200 << 20U, 1, 200 << 20U}}},
                           60 * moment)});
  }
  return Examined(files);
}

std::string go_collections(int goal_mebibytes) {
  std::string log;
  for (int number = 1; number <= 40; ++number)
    log +=
        fmt::format("gc {} @{}.{}s 30%: 0.1+90+0.1 ms clock, 0.2+50/45/0+0.2 ms cpu, 99->99->96 MB, {} MB goal, 2 P\n",
                    number, number / 10, number % 10, goal_mebibytes);
  return log;
}

}  // namespace

TEST(GoMemoryLeak, NamesTheSiteThatGrowsAndNotTheLargest) {
  const Examined found = examine_go_heaps({20, 80, 140});
  EXPECT_THAT(found.alarms(), ElementsAre("memory-leak"));
  EXPECT_EQ(found.blamed(), "main.(*Trail).Record(code.go:14)\n");
  EXPECT_THAT(found.first().title, HasSubstr("from 20 MiB to 140 MiB, at 1 MiB a second"));
}

TEST(GoMemoryLeak, StaysQuietForACacheThatHasFilledAndForOneStep) {
  EXPECT_THAT(examine_go_heaps({20, 130, 140}).alarms(), IsEmpty());
  EXPECT_THAT(examine_go_heaps({20, 20, 140}).alarms(), IsEmpty());
  EXPECT_THAT(examine_go_heaps({20, 140}).alarms(), IsEmpty());
}

TEST(GoMemoryLeak, ComparesNeitherRunsNorPrograms) {
  const auto heap = [](int64_t mebibytes, int64_t seconds) {
    return go_binary_profile({"alloc_space", "inuse_space"}, {{{"main.keep:14"}, {mebibytes << 21U, mebibytes << 20U}}},
                             seconds);
  };
  EXPECT_THAT(Examined({{"1.pb", heap(300, 60)}, {"2.pb", heap(100, 120)}, {"3.pb", heap(200, 180)}}).alarms(),
              IsEmpty());
  EXPECT_THAT(Examined({{"billing/heap", heap(100, 60)}, {"search/heap", heap(200, 120)}, {"web/heap", heap(300, 180)}})
                  .report.processes,
              SizeIs(3));
}

TEST(GoGcThrash, NeedsAGoalThatLeavesNoRoom) {
  EXPECT_THAT(Examined(go_collections(100)).alarms(), ElementsAre("gc-thrash"));
  EXPECT_THAT(Examined(go_collections(192)).alarms(), IsEmpty());
}

}  // namespace culprit
