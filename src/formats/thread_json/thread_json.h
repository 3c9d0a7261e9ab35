// Thread dumps as JSON, one document or several in a row, perhaps below HTTP headers. There are two layouts.
//
// `jcmd PID Thread.dump_to_file -format=json` (JDK 21; states and locks from JDK 25):
//   {"threadDump": {"processId": "916", "time": "...", "threadContainers": [{"threads": [
//     {"tid": "78", "name": "debit-1", "virtual": true, "state": "BLOCKED", "blockedOn": "java.lang.Object@1e25a579",
//      "stack": ["Ledger.debit(Ledger.java:41)"], "monitorsOwned": [{"depth": 0, "locks": ["..."]}]}]}]}}
//
// `ThreadInfo` objects, from Spring Boot's actuator (a bare array before 2.0) or Jolokia:
//   {"threads": [{"threadName": "debit-1", "threadId": 78, "threadState": "BLOCKED", "lockName": "...",
//     "lockOwnerId": 79, "stackTrace": [{"className": "Ledger", "methodName": "debit", ...}], "lockedMonitors": []}]}
#pragma once

#include "formats/format.h"

namespace culprit {

bool is_thread_json(std::string_view head);
void read_thread_json(Source& source, const ReadContext& context);

}  // namespace culprit
