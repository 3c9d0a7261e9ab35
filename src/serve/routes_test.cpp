#include "serve/routes.h"

#include <nlohmann/json.hpp>

#include "testing/fake_gc.h"
#include "testing/fake_heap.h"

namespace culprit {

class Explorer : public testing::Test {
 protected:
  static Incident shop() {
    FakeHeap heap = shop_heap(250);
    heap.define("Keys");
    heap.set_static("Keys", "ALL", heap.list({heap.string("open sesame"), heap.string("other")}));
    return examine_heap(heap.file()).incident;
  }

  HttpResponse send(const HttpRequest& request) {
    HttpResponse response;
    do {
      response = routes.answer(request);
    } while (response.status == HttpStatus::pending);
    return response;
  }

  HttpResponse ask(const std::string& path, std::map<std::string, std::string, std::less<>> parameters = {},
                   const std::optional<std::string>& body = std::nullopt) {
    return send({body.has_value(), "127.0.0.1:8000", "", "/secret/" + path, std::move(parameters), body.value_or("")});
  }

  nlohmann::json get(const std::string& path, std::map<std::string, std::string, std::less<>> parameters = {}) {
    return nlohmann::json::parse(ask(path, std::move(parameters)).body);
  }

  Exploration exploration{shop(), {}};   // NOLINT(*-non-private-member-variables-in-classes): a fixture's
  Routes routes{exploration, "secret"};  // NOLINT(*-non-private-member-variables-in-classes)
};

TEST_F(Explorer, AnswersOnlyItsOwnPageWithTheToken) {
  const auto status_of = [&](std::string host, std::string origin, std::string path) {
    return send({false, std::move(host), std::move(origin), std::move(path)}).status;
  };
  EXPECT_EQ(status_of("localhost:9000", "http://localhost:9000", "/secret/"), HttpStatus::ok);
  EXPECT_EQ(status_of("shop.example:8000", "", "/secret/"), HttpStatus::forbidden);
  EXPECT_EQ(status_of("localhost.example", "", "/secret/"), HttpStatus::forbidden);
  EXPECT_EQ(status_of("localhost:8000", "http://localhost:8001", "/secret/"), HttpStatus::forbidden);
  for (const char* path : {"/", "//", "/secre/", "/secrets/", "/api/heap/children"})
    EXPECT_EQ(status_of("localhost", "", path), HttpStatus::forbidden) << path;
  EXPECT_EQ(status_of("localhost", "", "/secret/../heap.hprof"), HttpStatus::not_found);
  EXPECT_NE(new_token(), new_token());
}

TEST_F(Explorer, WalksTheHeapInBothDirections) {
  const nlohmann::json top = get("api/heap/children")["nodes"][0];
  EXPECT_EQ(top["has_children"], true);
  EXPECT_GT(get("api/heap/children", {{"object", top["address"]}})["total"], 0);
  const nlohmann::json found = get("api/heap/strings", {{"text", "sesame"}})["tables"][0]["rows"];
  ASSERT_EQ(found.size(), 1);
  const std::string address = found[0][1][0];
  EXPECT_THAT(ask("api/heap/object", {{"object", address}}).body, HasSubstr("open sesame"));
  EXPECT_THAT(ask("api/heap/referrers", {{"object", address}}).body, HasSubstr("java.lang.Object[]"));
  EXPECT_THAT(ask("api/heap/path", {{"object", address}}).body, HasSubstr("Keys.ALL"));
}

TEST_F(Explorer, ListsInstancesAPageAtATime) {
  const nlohmann::json classes = get("api/heap/classes", {{"pattern", "basket$"}})["tables"][0]["rows"];
  ASSERT_EQ(classes.size(), 1);
  const nlohmann::json second =
      get("api/heap/instances", {{"class", classes[0].back()[0]}, {"offset", "100"}})["tables"][0];
  EXPECT_EQ(second["rows"].size(), 100);
  EXPECT_EQ(second["omitted_rows"], 50);
}

TEST_F(Explorer, SaysWhatIsWrongWithAQuestion) {
  EXPECT_THAT(get("api/heap/object", {{"object", "0x1"}})["error"].dump(), HasSubstr("no object"));
  EXPECT_THAT(get("api/heap/children", {{"offset", "-1"}})["error"].dump(), HasSubstr("whole number"));
  EXPECT_THAT(get("api/heap/classes", {{"pattern", "("}})["error"].dump(), HasSubstr("regular expression"));
  EXPECT_THAT(get("api/timeline", {{"process", "7"}})["error"].dump(), HasSubstr("no such process"));
  EXPECT_THAT(get("api/recording")["error"].dump(), HasSubstr("no recording"));
}

TEST_F(Explorer, AddsUploadsAndKeepsWhatItHasWhenOneFails) {
  const std::string before = ask("").body;
  ask("api/upload", {{"name", "notes.txt"}}, "shopping list");
  EXPECT_THAT(ask("api/load", {}, "").body, HasSubstr("`notes.txt` looks like text"));
  EXPECT_THAT(ask("api/upload", {{"name", "gc.log"}, {"offset", "5"}}, "x").body, HasSubstr("piece"));
  EXPECT_EQ(ask("").body, before);

  const std::string log = gc_banner("G1") + spiral(100, 160);
  const std::string size = std::to_string(log.size());
  ask("api/upload", {{"name", "broken-off.log"}, {"size", size}}, log.substr(0, 1000));
  ask("api/upload", {{"name", "../gc.log"}, {"size", size}}, log.substr(0, 100));
  ask("api/upload", {{"name", "../gc.log"}, {"size", size}, {"offset", "100"}}, log.substr(100));
  EXPECT_EQ(ask("api/load", {}, "").status, HttpStatus::ok);
  EXPECT_THAT(ask("").body, HasSubstr(R"("rule":"gc-thrash","severity")"));
  EXPECT_THAT(ask("").body, Not(HasSubstr("broken-off")));
  EXPECT_THAT(exploration.report().processes, SizeIs(1));
}

}  // namespace culprit
