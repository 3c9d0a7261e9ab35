#include <rapidcheck.h>

#include "render/render.h"
#include "testing/samples.h"

namespace culprit {

TEST(OtherFiles, AreNamedForWhatTheyLookLikeWhileTheRestIsDiagnosed) {
  using namespace std::string_literals;
  for (const auto& [contents, description] : std::vector<std::pair<std::string, std::string>>{
           {"", "an empty file"},
           {"\x12portable heap dump\0"s, "an OpenJ9 portable heap dump"},
           {"\1\2\3\4\5\6\7", "binary data"},
           {"[0.01s][info][gc,heap] Minimum heap 8388608\n", "a GC log with no collection"},
           {"java.lang.IllegalStateException: no\n\tat com.shop.Main.main(Main.java:3)\n",
            "exception traces but no evidence"},
           {R"({"threads": 3})", "JSON that holds no evidence"},
       }) {
    const Examined examined({{"a", contents}, {"b", deadlock_dump()}});
    EXPECT_EQ(examined.entry().status, EvidenceStatus::ignored);
    EXPECT_THAT(examined.entry().problems, ElementsAre(HasSubstr(description)));
    EXPECT_THAT(examined.alarms(), ElementsAre("deadlock"));
  }
}

TEST(Properties, NoPrefixOfADumpPassesForWhole) {
  const std::string whole = deadlock_dump();
  for (size_t size = 0; size < whole.find("JNI global ref") + 5; ++size) {
    const Examined examined(whole.substr(0, size));
    EXPECT_NE(examined.entry().status, EvidenceStatus::complete) << size;
    for (const auto& [threads, deadlocked] : examined.counts()) EXPECT_LE(threads, 5U) << size;
  }
}

TEST(Properties, DamagedDumpsGiveAReportWhoseCitationsAreInTheFile) {
  EXPECT_TRUE(rc::check([](const std::vector<std::tuple<uint16_t, uint16_t, char>>& edits) {
    std::string text = deadlock_dump() + deadlock_dump();
    for (const auto& [from, to, byte] : edits) {
      byte % 2 == 0 ? text.insert(to % text.size(), text.substr(from % text.size(), 40))
                    : text.replace(to % text.size(), 1, 1, byte);
    }
    const Examined examined({{"threads.txt", text}}, ThreadQuery{});
    for (const Chain& chain : examined.report.chains) {
      for (const Citation& citation : chain.front().finding.citations)
        RC_ASSERT(citation.quote.line <= 1 + std::ranges::count(text, '\n'));
    }
    RC_ASSERT(render_text(examined.report, {}).find('\x1b') == std::string::npos);
    RC_ASSERT(render_json(examined.report).starts_with('{'));
  }));
}

}  // namespace culprit
