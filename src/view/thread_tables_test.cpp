#include "base/failure.h"
#include "testing/samples.h"

namespace culprit {
namespace {

std::vector<std::string> first_cells(const std::string& text, const ThreadQuery& query, size_t columns) {
  const Examined examined({{"threads.txt", text}}, query);
  const Table& table = examined.report.processes.at(0).tables.at(0);
  std::vector<std::string> rows;
  for (const auto& row : table.rows) {
    rows.emplace_back();
    for (size_t index = 0; index < columns; ++index)
      rows.back() += format_cell(row[index], table.columns[index].unit) + ';';
  }
  return rows;
}

std::string growing_pool() {
  std::vector<FakeThread> threads{{"main", sleeping().from({"com.shop.Main.main"})}};
  add_family(threads, 3, {"web-", idle_worker(1), 1});
  add_family(threads, 2, {"web-1", sleeping().in_task({"com.shop.Job.run"}), 15});
  return unchanging(threads).dumps({10, 20});
}

}  // namespace

TEST(ThreadTables, FamiliesShowTheirChangeAndAges) {
  EXPECT_EQ(first_cells(growing_pool(), {.choice = {{"families"}}}, 6).at(0), "5;web-*;2;+2;19 s;5 s;");
  EXPECT_EQ(first_cells(growing_pool(), {.dump = 1, .choice = {{"families"}}}, 4).at(0), "3;web-*;0;-;");
}

TEST(ThreadTables, FiltersNarrowEveryTable) {
  EXPECT_THAT(first_cells(growing_pool(), {.name_pattern = "^web", .only_busy = true, .choice = {{"groups"}}}, 3),
              ElementsAre("2;web-*;sleeping;"));
  EXPECT_THAT(first_cells(growing_pool(), {.frame_pattern = "Main\\.main", .choice = {{"states"}}}, 2),
              ElementsAre("1;TIMED_WAITING;"));
  EXPECT_THAT(first_cells(growing_pool(), {.states = {"waiting"}, .choice = {{"groups"}}}, 1), ElementsAre("3;"));
  EXPECT_THROW(check_query({.name_pattern = "("}), UsageError);
  EXPECT_THROW(check_query({.states = {"asleep"}}), UsageError);
}

TEST(ThreadTables, LocksNameTheirHolder) {
  EXPECT_EQ(first_cells(deadlock_dump(), {.choice = {{"locks"}}}, 5).at(0),
            "2;Account;Ledger.credit(Ledger.java:67);debit-1;deadlocked;");
}

}  // namespace culprit
