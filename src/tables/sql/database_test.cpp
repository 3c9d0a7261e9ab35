#include "tables/sql/database.h"

#include <fmt/core.h>

#include "app/exploration.h"
#include "base/failure.h"
#include "base/wording.h"
#include "render/query_text.h"
#include "tables/row_text.h"
#include "testing/fake_gc.h"
#include "testing/fake_heap.h"
#include "testing/fake_jfr.h"
#include "testing/samples.h"

namespace culprit {
namespace {

class Asked {
 public:
  explicit Asked(const std::vector<NamedText>& files) : exploration_(Examined(files).incident, {}, {}) {}

  Database& database() { return exploration_.database(); }

  // Each row with `|` between its cells, or the message of the failure.
  std::vector<std::string> operator()(const std::string& sql, Contents contents = Contents::masked) {
    std::vector<std::string> lines;
    try {
      for (const std::vector<Cell>& row : database().page({sql, contents}, {.most_rows = SIZE_MAX}, {}).rows) {
        std::vector<std::string> cells(row.size());
        std::ranges::transform(row, cells.begin(), query_cell_text);
        lines.push_back(joined(cells, "|"));
      }
    } catch (const UsageError& error) {
      return {error.what()};
    }
    return lines;
  }

 private:
  Exploration exploration_;
};

std::vector<NamedText> mixed_evidence() {
  FakeChunk first(600, 60);
  FakeChunk second(660, 60);
  first.add_samples(600, 603, first.thread("a", 1), {"com.shop.Cart.add:7"});
  second.add_samples(660, 663, second.thread("b", 2), {"com.shop.Cart.sum:9"});
  second.add_wait("jdk.ThreadPark", 601, 90, second.thread("c", 3), {"com.shop.Cart.wait:3"});
  const std::string log = every(5, 5, 700, [](double at) { return pause_line(at, "Young (Normal)", 500, 100); });
  return {{"a/threads.txt", deadlock_dump()},
          {"b/gc.log", gc_banner("G1") + log},
          {"c/heap.hprof", shop_heap(20).file()},
          {"d/app.jfr", first.bytes() + second.bytes()}};
}

}  // namespace

TEST(Sql, ShowsWhoWaitsForWhom) {
  Asked ask({{"threads.txt", deadlock_dump()}, {"notes.txt", "milk\n"}});
  EXPECT_THAT(
      ask("SELECT a.name, b.name FROM threads a JOIN threads b ON b.thread = a.waits_for WHERE a.is_deadlocked"),
      UnorderedElementsAre("debit-1|credit-1", "credit-1|debit-1"));
  EXPECT_THAT(ask("SELECT relation, count(*) FROM locks GROUP BY 1"), ElementsAre("enters|3", "holds|2"));
  EXPECT_THAT(ask("SELECT process, path, status FROM evidence"),
              ElementsAre("p1|threads.txt|complete", "NULL|notes.txt|ignored"));
  EXPECT_THAT(ask("SELECT rank, rule FROM findings"), ElementsAre("1|deadlock"));
}

// A copy of the table has none of its indexes.
TEST(Sql, LookupsAndJoinsFindWhatAScanDoes) {
  Asked ask(mixed_evidence());
  const std::vector<std::pair<std::string, std::string>> cases{
      {"threads", "b.thread = a.thread + 1.0 AND b.process = a.process"},
      {"threads", "b.id = CAST(a.id AS TEXT)"},
      {"threads", "b.name = upper(a.name) COLLATE NOCASE"},
      {"threads", "b.state = a.state AND b.line > a.line"},
      {"threads", "b.name = a.name OR b.thread = a.waits_for"},
      {"frames", "b.stack = a.stack OR b.line = a.line"},
      {"locks", "b.lock = a.lock"},
      {"gc_events", "b.uptime_seconds BETWEEN a.uptime_seconds AND a.uptime_seconds + 10"},
      {"gc_events", "b.time >= a.time AND b.time < datetime(a.time, '+20 seconds')"},
      {"gc_events", "b.time > substr(a.time, 1, 15) AND b.time < replace(a.time, ' ', 'T')"},
      {"jfr_events", "b.type = a.type AND b.time > a.time AND b.time < datetime(a.time, '+1 second')"},
      {"jfr_events", "b.uptime_seconds BETWEEN 600.99 AND 601.01"},
      {"heap_objects", "b.address = a.address OR b.class = a.class"},
      {"heap_references", "b.target = a.source"},
      {"heap_references", "b.source = a.target"},
      {"heap_dominators", "b.address = a.dominator"},
      {"heap_dominators", "b.dominator = a.address"}};
  for (const auto& [table, condition] : cases) {
    const auto count = [&, condition = condition](const std::string& start, const std::string& name) {
      return ask(fmt::format("{0} SELECT count(*) FROM {1} a CROSS JOIN {1} b ON {2}", start, name, condition));
    };
    const std::vector<std::string> expected = count("WITH copy AS MATERIALIZED (SELECT * FROM " + table + ")", "copy");
    EXPECT_THAT(expected, ElementsAre(testing::MatchesRegex("[1-9][0-9]*"))) << condition;
    EXPECT_EQ(count("", table), expected) << condition;
  }
  EXPECT_THAT(ask("SELECT count(*) FROM threads a RIGHT JOIN threads b ON b.thread = a.waits_for WHERE a.dump IS NULL"),
              ElementsAre("3"));
}

TEST(Sql, ReadsObjectsByAnySpellingOfTheirAddress) {
  FakeHeap heap = shop_heap(3);
  heap.define("Account", {"owner", "int balance"});
  const FakeHeap::Address account = heap.make("Account", {heap.string("Ada"), 0xFFFFFFFE});
  heap.set_static("Account", "FIRST", account);
  Asked ask({{"heap.hprof", heap.file()}});
  for (const char* spelling : {"= {:#x}", "= '{:#x}'", "= '0x{:016X}'", "IN (1, {})"}) {
    const std::string wanted =
        "SELECT class FROM heap_objects WHERE address " + fmt::format(fmt::runtime(spelling), account);
    EXPECT_THAT(ask(wanted), ElementsAre("Account")) << wanted;
  }
  const std::string from = " FROM heap_objects('Account')";
  EXPECT_THAT(ask("SELECT field(address, 'balance'), string(field(address, 'owner')), root_path(address),"
                  "field(address, 'owner.value.length'), field(address, 'data'), string(address)" +
                  from),
              ElementsAre("-2|Ada|Account.FIRST -> Account|3|NULL|NULL"));
  EXPECT_THAT(ask("SELECT kind, field FROM heap_references WHERE target_class = 'Account'"),
              ElementsAre("static|FIRST"));
  EXPECT_THAT(ask("SELECT field(address, 'ownr')" + from), ElementsAre("no class has a field called `ownr`"));
  for (const char* call : {"field(address, 'balance')", "string(address)"})
    EXPECT_THAT(ask(fmt::format("SELECT {}{}", call, from), Contents::withheld), ElementsAre(HasSubstr("secrets")));
}

TEST(Sql, GivesObjectsInTheOrderOfTheirClassesWithoutSorting) {
  Asked ask({{"heap.hprof", shop_heap(5000).file()}});
  for (const char* order : {"ASC", "DESC"}) {
    const auto grouped_by = [&](const char* term) {
      return ask(fmt::format("SELECT class, count(*), max(address) FROM heap_objects GROUP BY {} ORDER BY class {}",
                             term, order));
    };
    EXPECT_EQ(grouped_by("class"), grouped_by("class || ''"));
  }
  EXPECT_THAT(ask("EXPLAIN QUERY PLAN SELECT class FROM heap_objects GROUP BY class ORDER BY count(*) DESC"),
              ElementsAre(HasSubstr("SCAN"), HasSubstr("FOR ORDER BY")));
}

TEST(Sql, TellsHeapDumpsApart) {
  Asked ask({{"1.hprof", shop_heap(3).file()}, {"2.hprof", shop_heap(5).file(1'900'000'060)}});
  EXPECT_THAT(ask("SELECT heap, count(*) FROM heap_objects GROUP BY heap, class HAVING class = 'com.shop.Basket'"),
              ElementsAre("1|3", "2|5"));
  EXPECT_THAT(
      ask("SELECT n FROM (SELECT class, count(*) n FROM heap_objects GROUP BY class) WHERE class LIKE '%Basket'"),
      ElementsAre("8"));
  EXPECT_THAT(ask("SELECT class_of(address) FROM heap_objects"), ElementsAre(HasSubstr("`class_of(address, heap)`")));
  EXPECT_THAT(ask("SELECT DISTINCT class = class_of(address, heap) FROM heap_objects"), ElementsAre("1"));
}

TEST(Sql, SaysWhereAMistakeIsAndWhatWasMeant) {
  Asked ask({{"threads.txt", deadlock_dump()}});
  const std::vector<std::pair<std::string, std::string>> cases{
      {"SELECT 1,\n  t.stat FROM threads t", "no such column: t.stat, at line 2, column 3; did you mean `state`"},
      {"SELECT * FROM objects", "no such table: objects, at line 1, column 15; did you mean `heap_objects`?"},
      {"SELECT feild(1, 2)", "no such function: feild, at line 1, column 8; did you mean `field`?"},
      {"SELECT * FORM threads", "near \"FORM\": syntax error, at line 1, column 10; did you mean `from`?"},
      {"SELECT 1 FROM threads WHERE state = \"BLOCKED\"", "text stands in single quotes"},
      {"SELECT * FROM", "incomplete input, at line 1, column 14"},
      {"SELECT 1; SELECT 2", "one statement at a time"},
      {" -- nothing", "the query is empty"},
      {"SELECT * FROM heap_elements", "write `heap_elements(collection)`"},
      {"SELECT 'a' REGEXP '('", "is not a regular expression"}};
  for (const auto& [sql, message] : cases) EXPECT_THAT(ask(sql), ElementsAre(HasSubstr(message)));
}

TEST(RowText, KeepsAnyTextHarmless) {
  const auto written = [](RowFormat format, const Value& value) {
    std::string out;
    RowText(format, {{"a"}}).append(out, 0, value);
    return out;
  };
  const std::string text = "\"\\\n\r\xFF\xC2\x9B\xC3\xA9\xF0\x9F\x98\x80";
  EXPECT_EQ(written(RowFormat::jsonl, text), R"({"a":"\"\\\n\u000d\ufffd\u009b\u00e9\ud83d\ude00"})");
  EXPECT_EQ(written(RowFormat::csv, text), "\"\"\"\\\n\\u000d\xEF\xBF\xBD\\u009b\xC3\xA9\xF0\x9F\x98\x80\"");
  for (const std::string formula : {"=1", " +1", "-1", "@a", "\t1"})
    EXPECT_EQ(written(RowFormat::csv, formula), "\"'" + formula + '"');
  EXPECT_EQ(written(RowFormat::csv, -1), "-1");
  EXPECT_EQ(written(RowFormat::csv, 0.01F), "0.01");
  EXPECT_EQ(written(RowFormat::csv, Timestamp{86'459.025}), "\"1970-01-02 00:00:59.025000\"");
  EXPECT_EQ(written(RowFormat::jsonl, HUGE_VAL), R"({"a":null})");
}

TEST(Sql, OnlyReads) {
  Asked ask({{"threads.txt", deadlock_dump()}});
  for (const char* sql : {"DELETE FROM threads", "CREATE TEMP TABLE t(a)", "ATTACH ':memory:' AS other",
                          "PRAGMA threads = 0", "VACUUM INTO ':memory:'", "BEGIN"})
    EXPECT_THAT(ask(sql), ElementsAre(HasSubstr("queries only read"))) << sql;
  EXPECT_THAT(ask("SELECT load_extension('none')"), ElementsAre("not authorized"));
  EXPECT_THAT(ask("SELECT count(*) FROM threads; -- all"), ElementsAre("5"));
}

TEST(Sql, PagesAreBoundedAndAQueryCanBeStopped) {
  Asked ask({{"threads.txt", deadlock_dump()}});
  const std::string numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT ";
  const QueryResult page = ask.database().page({numbers + "i, i, hex(zeroblob(99)) FROM n"}, {10, 50, 130, 40}, {});
  EXPECT_THAT(page.columns, ElementsAre("i", "i_2", testing::_));
  ASSERT_THAT(page.rows, SizeIs(2));
  EXPECT_EQ(page.rows[0][0], Cell(int64_t{11}));
  EXPECT_THAT(std::get<std::string>(page.rows[0][2]), SizeIs(40));
  EXPECT_TRUE(page.has_more);
  Progress progress;
  progress.is_abandoned = true;
  EXPECT_THROW(ask.database().page({numbers + "max(i) FROM n"}, {}, progress), UsageError);
  EXPECT_THAT(ask("SELECT count(*) FROM threads"), ElementsAre("5"));
}

}  // namespace culprit
