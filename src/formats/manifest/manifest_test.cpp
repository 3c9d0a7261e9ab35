#include "testing/fake_jvm.h"

namespace culprit {
namespace {

// As version 1 writes it. Later versions must go on reading this.
std::string manifest_of_version(int version) {
  return R"({
 "format": "culprit-bundle",
 "version": )" +
         std::to_string(version) + R"(, "culprit": "0.1.0", "host": "web3", "pid": 4711, "inner_pid": 1,
 "started": "2030-01-31T10:00:00Z", "seconds": 9.1,
 "steps": [{"name": "thread dump", "seconds": 0.004}, {"name": "recording", "seconds": 0, "failure": "its heap is nearly full"}],
 "files": [{"name": "t1-threads.txt", "bytes": 9000}]
})";
}

Examined bundle_with(const std::string& manifest) {
  return Examined({{"b/manifest.json", manifest}, {"b/t1-threads.txt", unchanging({}).dump(9)}});
}

}  // namespace

TEST(Manifest, TellsWhatTheCaptureMissedAndHowToCaptureAgain) {
  const Examined found = bundle_with(manifest_of_version(1));
  EXPECT_EQ(found.report.evidence.front().kind, EvidenceKind::manifest);
  EXPECT_THAT(found.report.evidence.front().problems, ElementsAre("no recording: its heap is nearly full"));
  EXPECT_EQ(found.report.gaps.at(0).gap.command, "culprit --pid 4711 --duration 60");
}

TEST(Manifest, DoesNotStopTheRestOfABundleBeingRead) {
  EXPECT_THAT(bundle_with(manifest_of_version(2)).report.evidence.front().problems.at(0), HasSubstr("a later culprit"));
  const Examined cut = bundle_with(manifest_of_version(1).substr(0, 90));
  EXPECT_THAT(cut.report.evidence.front().problems, ElementsAre("is cut short or damaged"));
  EXPECT_TRUE(cut.report.has_evidence());
  EXPECT_FALSE(Examined(manifest_of_version(1)).report.has_evidence());
}

}  // namespace culprit
