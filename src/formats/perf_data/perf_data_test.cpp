#include <rapidcheck/gtest.h>

#include "testing/fake_gc.h"

namespace culprit {
namespace {

std::string little_endian(uint64_t value, int bytes) {
  std::string text;
  for (int byte = 0; byte < bytes; ++byte) text += static_cast<char>(value >> (8U * static_cast<unsigned>(byte)));
  return text;
}

std::string counters_file() {
  const std::vector<std::pair<std::string, uint64_t>> counters{{"sun.os.hrt.frequency", 1000},
                                                               {"sun.os.hrt.ticks", 60'000},
                                                               {"sun.rt.safepoints", 10},
                                                               {"sun.rt.safepointSyncTime", 20'000},
                                                               {"sun.gc.collector.0.invocations", 7}};
  std::string file = std::string("\xCA\xFE\xC0\xC0\1\2\0\1", 8) + std::string(16, '\0') + little_endian(32, 4) +
                     little_endian(counters.size(), 4);
  for (const auto& [name, value] : counters) {
    const size_t data_offset = 20 + name.size() + 1;
    file += little_endian(data_offset + 8, 4) + little_endian(20, 4) + little_endian(0, 4) + "J\1\1\1" +
            little_endian(data_offset, 4);
    file += name + '\0' + little_endian(value, 8);
  }
  return file;
}

}  // namespace

TEST(PerfData, ShowsSlowSafepointsWithoutALog) {
  const Examined examined(std::vector<NamedText>{{"4242", counters_file()}});
  EXPECT_EQ(examined.incident.files.at(0).vm_reports.at(0).counters.at(0).pauses, 7);
  EXPECT_THAT(examined.alarms(), ElementsAre("slow-safepoint"));
  EXPECT_THAT(examined.first().title, HasSubstr("20 s before its safepoints, 2 s on average"));
}

RC_GTEST_PROP(PerfData, ACutFileIsNeverCalledComplete, ()) {
  const std::string file = counters_file();
  const Examined examined(std::vector<NamedText>{
      {"4242", file.substr(0, *rc::gen::resize(100, rc::gen::inRange<size_t>(4, file.size())))}});
  RC_ASSERT(examined.entry().status != EvidenceStatus::complete);
}

}  // namespace culprit
