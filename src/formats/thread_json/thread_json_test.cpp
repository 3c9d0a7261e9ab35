#include "testing/examined.h"

namespace culprit {
namespace {

const std::string dump_file_json =
    R"json({"threadDump": {"processId": "9", "runtimeVersion": "25+36", "threadContainers": [
{"container": "<root>", "threads": [
{"tid": "1", "name": "a", "virtual": true, "state": "BLOCKED", "blockedOn": "Box@2",
 "stack": ["Job.run(Job.java:1)"], "monitorsOwned": [{"depth": 0, "locks": ["Box@1"]}]},
{"tid": 2, "name": "b", "state": "WAITING", "parkBlocker": {"object": "Lock@7", "owner": 1}, "stack": []},
{"tid": "3", "name": "c", "state": "BLOCKED", "blockedOn": "Box@1",
 "stack": ["java.base\/java.lang.Thread.run(Thread.java:1)"], "monitorsOwned": [{"depth": 0, "locks": [null, "Box@2"]}]}]}]}}
)json";

const std::string thread_infos = R"([
{"stackTrace": [{"methodName": "run", "fileName": "Job.java", "lineNumber": 4, "nativeMethod": false, "className": "Job"}],
 "threadName": "a", "threadId": 1, "lockName": "Box@2", "lockOwnerId": 2, "threadState": "BLOCKED",
 "lockedMonitors": [{"className": "Box", "identityHashCode": 1, "lockedStackDepth": 0, "lockedStackFrame": {"className": "Job"}}]},
{"threadName": "b", "threadId": 2, "lockName": "Box@1", "lockOwnerId": 1, "threadState": "BLOCKED", "stackTrace": []}])";

}  // namespace

TEST(ThreadJson, ReadsDumpFilesWithTheLinesOfTheirFrames) {
  const Examined examined(dump_file_json);
  EXPECT_THAT(examined.counts(), ElementsAre(std::pair(3, 2)));
  EXPECT_TRUE(examined.thread("a").is_virtual);
  EXPECT_EQ(examined.thread("b").wait.value().owner, 0U);
  EXPECT_EQ(examined.dump().quote(examined.thread("c"), 0).line, 7U);
  EXPECT_EQ(examined.dump().runtime.java_release, 25);
}

TEST(ThreadJson, ReadsActuatorResponsesInARow) {
  const std::string response =
      "HTTP/1.1 200\r\nDate: Tue, 01 Jan 2030 10:00:00 GMT\r\n\r\n{\"threads\":" + thread_infos + "}";
  const Examined examined(response + thread_infos);
  EXPECT_THAT(examined.counts(), ElementsAre(std::pair(2, 2), std::pair(2, 2)));
  EXPECT_EQ(format_timestamp(examined.dump().time.value()), "2030-01-01 10:00:00 UTC");
  EXPECT_EQ(examined.thread("a").frames().at(0)->text(), "Job.run(Job.java:4)");
  EXPECT_EQ(examined.thread("a").held.at(0).class_name.view(), "Box");
}

TEST(ThreadJson, NoPrefixPassesForWhole) {
  for (size_t size = 0; size < dump_file_json.size() - 1; ++size) {
    EXPECT_NE(Examined(dump_file_json.substr(0, size)).entry().status, EvidenceStatus::complete) << size;
  }
}

TEST(ThreadJson, RefusesDeepNesting) {
  EXPECT_THAT(Examined("{\"threadDump\":" + std::string(100'000, '[')).entry().problems,
              ElementsAre(HasSubstr("more than 64 deep")));
}

}  // namespace culprit
