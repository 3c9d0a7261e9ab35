#include <nlohmann/json.hpp>

#include "base/scan.h"
#include "formats/read_evidence.h"
#include "render/render.h"
#include "testing/fake_gc.h"
#include "testing/fake_go.h"
#include "testing/fake_heap.h"
#include "testing/fake_jfr.h"

namespace culprit {
namespace {

std::string html_of(const std::vector<NamedText>& files) {
  return render_html(investigate(Examined(files).incident, {.details = {.has_page = true}}), false);
}

nlohmann::json page_in(std::string_view html) {
  return nlohmann::json::parse(before(after(html, R"(id="page">)"), "</script>"));
}
nlohmann::json process_page(const std::vector<NamedText>& files) { return page_in(html_of(files))["processes"][0]; }

FakeJvm crossed_locks(const std::string& name) {
  std::vector<FakeThread> threads{
      {name, blocked("com.shop.Ledger.debit:41", 2).from({locked(1), "com.shop.Till.run:3"})},
      {"credit", blocked("com.shop.Ledger.credit:67", 1).from({locked(2), "com.shop.Till.run:4"})}};
  add_family(threads, 30, {"web-", blocked("com.shop.Ledger.balance:9", 1)});
  return unchanging(threads);
}

}  // namespace

TEST(Page, KeepsEvidenceInsideItsDataAndSecretsOutOfIt) {
  const std::string name = "</script><!--<img src=x> https://u:hunter2@db/";
  const std::string html = html_of({{"threads.txt", "password=hunter2\n" + crossed_locks(name).dump(600)}});
  EXPECT_THAT(html, Not(HasSubstr("<img src=x>")));
  EXPECT_THAT(html, Not(HasSubstr("hunter2")));
  EXPECT_THAT(html, HasSubstr("connect-src 'none'"));
  EXPECT_THAT(page_in(html)["chains"][0][0]["title"].get<std::string>(), HasSubstr("</script><!--<img src=x>"));
}

TEST(Page, OpensACitationOnItsWholeThreadAndDrawsTheCycle) {
  const nlohmann::json page = page_in(html_of({{"threads.txt", crossed_locks("debit").dumps({600, 610})}}));
  const nlohmann::json& excerpt = page["chains"][0][0]["citations"][0]["excerpt"];
  EXPECT_EQ(excerpt[0]["text"], "\"debit\" BLOCKED");
  EXPECT_EQ(excerpt[1]["text"], "    at com.shop.Ledger.debit(Ledger.java:41)");
  EXPECT_EQ(excerpt[1]["is_cited"], true);
  const nlohmann::json& threads = page["processes"][0]["threads"];
  std::vector<bool> on_cycle;
  for (const nlohmann::json& edge : threads["waits"]["edges"]) on_cycle.push_back(edge["is_on_cycle"]);
  EXPECT_THAT(on_cycle, ElementsAre(true, true, false));
  EXPECT_EQ(threads["waits"]["nodes"][2]["count"], 30);
  EXPECT_EQ(threads["groups"][0]["names"].size(), 30);
  EXPECT_EQ(threads["groups"][0]["history"].size(), 2);
  EXPECT_TRUE(page["processes"][0]["gc"].is_null() && page["processes"][0]["heap"].is_null());
}

TEST(Page, ReducesALongLogWithoutLosingItsSpike) {
  const std::string log =
      gc_banner("G1") + every(1, 1, 20'000, [](double at) {
        return pause_line(at, "Pause Young (Normal) (G1 Evacuation Pause)", 500, 100, at == 12'345 ? 900 : 5);
      });
  const nlohmann::json process = process_page({{"gc.log", log}});
  const nlohmann::json& lane = process["timeline"]["lanes"][1];
  ASSERT_EQ(lane["key"], "pauses");
  const auto pauses = lane["series"][0]["y"].get<std::vector<double>>();
  EXPECT_LE(pauses.size(), 1001);
  EXPECT_EQ(std::ranges::count(pauses, 0.9), 1);
  EXPECT_EQ(process["gc"]["distribution"].back()["count"], 1);
}

TEST(Page, CountsGoroutinesByFamilyOverTime) {
  const auto senders = [](size_t count) {
    return std::vector<FakeGoroutines>{{"chan send", {"main.quote:27"}, count, 100, 4}};
  };
  const nlohmann::json timeline = process_page(go_moments({senders(100), senders(200), senders(300)}))["timeline"];
  const nlohmann::json& family = timeline["lanes"][0]["series"][1];
  EXPECT_EQ(family["name"], "main.quote");
  EXPECT_EQ(family["x"], nlohmann::json({0, 10, 20}));
  EXPECT_EQ(family["y"], nlohmann::json({100, 200, 300}));
  EXPECT_EQ(timeline["markers"].back()["finding"], "f1");
}

TEST(Page, TilesTheHeapAndShowsItsGrowthWithoutContents) {
  FakeHeap later = shop_heap(2000);
  later.add_root(later.string("hunter2"));
  const std::string html = html_of({{"1.hprof", shop_heap(500).file()}, {"2.hprof", later.file(1'900'000'600)}});
  EXPECT_THAT(html, Not(HasSubstr("hunter2")));
  const nlohmann::json heap = page_in(html)["processes"][0]["heap"];
  const nlohmann::json& largest = heap["treemap"]["children"][0];
  EXPECT_EQ(largest["children"][0]["detail"], "Baskets.OPEN");
  EXPECT_GT(largest["bytes"], 2'000'000);
  EXPECT_THAT(heap["suspects"][0]["title"].get<std::string>(), HasSubstr("Baskets.OPEN"));
  EXPECT_THAT(heap["tables"][1]["rows"].dump(), HasSubstr("+1,500"));
}

TEST(Page, TilesManySmallObjectsByWhatTheyHold) {
  const nlohmann::json heap = process_page({{"a.hprof", shop_heap(5000).file()}})["heap"];
  nlohmann::json tile = heap["treemap"];
  while (tile.contains("children") && !tile["children"].empty()) {
    uint64_t inner = 0;
    for (const nlohmann::json& child : tile["children"]) inner += child["bytes"].get<uint64_t>();
    EXPECT_LE(inner, tile["bytes"].get<uint64_t>());
    tile = nlohmann::json(tile["children"][0]);
  }
  EXPECT_EQ(tile["name"], "byte[]");
  EXPECT_THAT(tile["detail"].get<std::string>(), testing::MatchesRegex("about (4,9..|5,0..) objects"));
}

TEST(Page, EstimatesTheFlameOfManySamplesAndSaysSo) {
  FakeChunk chunk(600, 800);
  chunk.add_samples(600, 1200, chunk.thread("main", 1), {"com.shop.Tax.add:5"});
  chunk.add_samples(1200, 1400, chunk.thread("main", 1), {"com.shop.Till.run:4"});
  Incident incident;
  const std::string bytes = chunk.bytes();
  Source source = memory_source(bytes);
  incident.files = read_evidence("a.jfr", source, *incident.dictionary, {.tallies_events = true, .most_tallied = most_tallied_for_page});
  const nlohmann::json flame = page_in(render_html(investigate(incident, {.details = {.has_page = true}}), false))["processes"][0]["recording"]["flames"][0];
  EXPECT_EQ(flame["title"], "CPU samples, estimated");
  EXPECT_NEAR(flame["values"][0].get<double>(), 30'000, 1000);
  EXPECT_NEAR(flame["values"][1].get<double>(), 10'000, 600);
}

TEST(Page, AddsSamplesUpIntoAFlame) {
  FakeChunk chunk;
  chunk.add_samples(600, 603, chunk.thread("main", 1), {"com.shop.Tax.add:5", "com.shop.Till.run:3"});
  chunk.add_samples(603, 604, chunk.thread("main", 1), {"java.lang.String.trim:9", "com.shop.Till.run:4"});
  const nlohmann::json flame = process_page({{"a.jfr", chunk.bytes()}})["recording"]["flames"][0];
  EXPECT_EQ(flame["frames"]["texts"],
            nlohmann::json({"com.shop.Till.run", "com.shop.Tax.add", "java.lang.String.trim"}));
  EXPECT_EQ(flame["frames"]["is_own"], nlohmann::json({1, 1, 0}));
  EXPECT_EQ(flame["depths"], nlohmann::json({0, 1, 1}));
  EXPECT_EQ(flame["values"][0], flame["values"][1].get<int>() + flame["values"][2].get<int>());
}

}  // namespace culprit
