// The history that `culprit watch` keeps. docs/watch.md defines it; every release must read all earlier versions.
//
//   culprit-history 1
//   run run=1 pid=4711 boot=5f0c ticks=91200 start=1798761600.5 runtime=jvm version=21.0.4 program=java #CRC
//   sample run=1 time=60..120 threads=41..44 open_files=18 family:pool-*=12..15/12/0 #CRC
//   end run=1 #CRC
//   bundle name=culprit-4711-20270101-000200.tar.gz time=1798761720 bytes=48211 reason=thread-leak #CRC
//
// Each line stands by itself and ends with its CRC-32, so damage costs the lines that it touches and no more. Unknown
// records and keys are passed over, and so can be added within a version.
#pragma once

#include <functional>

#include "formats/format.h"
#include "model/history.h"

namespace culprit {

struct ParsedHistory {
  History history;
  std::vector<std::string> problems;
  bool is_readable = true;  // else the problem says why none of it is
};

bool is_history(std::string_view head);
ParsedHistory parse_history(Source& source, SymbolTable& symbols);
void read_history(Source& source, const ReadContext& context);

// Whole lines, to append to a history that has the run.
std::string sample_record(const WatchedRun& run, const WatchSample& sample);
void write_history(const History& history, const std::function<void(std::string_view lines)>& write);

}  // namespace culprit
