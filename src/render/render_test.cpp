#include "render/render.h"

#include <cstdlib>
#include <fstream>
#include <pugixml.hpp>

#include "testing/samples.h"

namespace culprit {
namespace {

// Set UPDATE_GOLDEN to rewrite the files.
void expect_golden(const std::string& name, const std::string& actual) {
  const std::string path = CULPRIT_SOURCE_FOLDER "/src/render/golden/" + name;
  if (std::getenv("UPDATE_GOLDEN") != nullptr) std::ofstream(path) << actual;  // NOLINT(concurrency-mt-unsafe)
  EXPECT_EQ(actual, file_contents(path));
}

Examined with_name(const std::string& name) {
  return Examined({{"threads.txt", unchanging({{name, blocked("com.shop.A.run", 2).from({locked(1)})},
                                               {"b", blocked("com.shop.B.run", 1).from({locked(2)})}})
                                       .dump(9)}},
                  ThreadQuery{});
}

}  // namespace

TEST(Render, EachFormatMatchesItsGoldenFile) {
  std::vector<FakeThread> threads{
      {"refresher", reading_socket().from({"com.shop.RatesClient.fetch:22", "com.shop.Rates.refresh:14", locked(1)})}};
  add_family(threads, 12, {"web-", blocked("com.shop.Rates.get:9", 1).in_request({})});
  const Examined examined({{"case/cut.txt", "Full thread dump OpenJDK VM (17):\n"},
                           {"case/notes.txt", "hello\n"},
                           {"case/threads.txt", unchanging(threads).dumps({600, 610})}},
                          ThreadQuery{});
  ASSERT_THAT(examined.alarms(), ElementsAre("stuck-io > lock-convoy"));
  expect_golden("verdict.txt", render(examined.report, {}));
  expect_golden("threads.txt", render(examined.report, {.focus = Focus::tables}));
  expect_golden("verdict.md", render(examined.report, {OutputFormat::markdown}));
  expect_golden("verdict.json", render(examined.report, {OutputFormat::json}));
  expect_golden("verdict.xml", render(examined.report, {OutputFormat::junit}));
}

TEST(Render, NamesCannotSteerATerminalOrLeakASecret) {
  const Examined examined = with_name("\x1b[2J\x07\xC2\x9B\xE2\x80\xAE\xE2\x80\xAC\xFF /pay?token=hunter2");
  for (const OutputFormat format :
       {OutputFormat::text, OutputFormat::json, OutputFormat::markdown, OutputFormat::junit}) {
    for (const Focus focus : {Focus::verdict, Focus::tables}) {
      const std::string text = render(examined.report, {format, focus});
      EXPECT_TRUE(std::ranges::all_of(text, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); })) << text;
      EXPECT_THAT(text, testing::AllOf(HasSubstr("token=***"), Not(HasSubstr("hunter2"))));
    }
  }
}

TEST(Render, NamesStayInsideTheirCodeSpanAndTableCell) {
  const std::string markdown = render(with_name("`![x](y) | <b>\n# z").report, {OutputFormat::markdown, Focus::tables});
  EXPECT_THAT(markdown, HasSubstr("| `'![x](y) \\| <b>\\n# z` |"));
}

TEST(Render, JUnitIsWellFormedAndFailsFromTheChosenSeverity) {
  const Examined examined = with_name("]]></failure>&");
  pugi::xml_document document;
  ASSERT_TRUE(document.load_string(render(examined.report, {OutputFormat::junit}).c_str()));
  const pugi::xml_node suite = document.child("testsuites").child("testsuite");
  EXPECT_EQ(suite.attribute("failures").as_int(), 1);
  EXPECT_THAT(suite.child("testcase").child("failure").attribute("message").value(), HasSubstr("]]></failure>&"));
}

}  // namespace culprit
