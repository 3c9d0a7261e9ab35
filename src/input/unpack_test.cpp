#include "input/limits.h"
#include "testing/samples.h"

namespace culprit {

TEST(Unpack, ReadsEveryCompressionByContent) {
  for (const char* filter : {"gzip", "zstd", "xz"}) {
    EXPECT_THAT(Examined(packed("raw", filter, {{"x", deadlock_dump()}})).counts(), ElementsAre(std::pair(5, 2)))
        << filter;
  }
}

TEST(Unpack, NamesTheMembersOfNestedArchives) {
  const std::string inner = packed("zip", "none", {{"b/threads", deadlock_dump()}, {"a/notes", "hello\n"}});
  const Examined examined({{"all.tgz", packed("ustar", "gzip", {{"./inner.zip", inner}})}});
  ASSERT_THAT(examined.report.evidence, SizeIs(2));
  EXPECT_EQ(examined.report.evidence[0].status, EvidenceStatus::ignored);
  EXPECT_EQ(examined.report.evidence[1].path, "all.tgz!/inner.zip!/b/threads");
  EXPECT_THAT(examined.alarms(), ElementsAre("deadlock"));
}

TEST(Unpack, KeepsTheMembersBeforeACut) {
  const std::string archive = packed("ustar", "none", {{"first", deadlock_dump()}, {"second", std::string(4000, 'x')}});
  const Examined examined({{"cut.tar", archive.substr(0, archive.size() - 3000)}});
  EXPECT_THAT(examined.alarms(), ElementsAre("deadlock"));
  EXPECT_EQ(examined.entry().status, EvidenceStatus::unreadable);
  EXPECT_THAT(examined.entry().problems, ElementsAre(HasSubstr("cut short")));
}

TEST(Unpack, ACutOrDamagedStreamGivesWhatItHoldsAndSaysSo) {
  for (const char* filter : {"gzip", "zstd", "xz"}) {
    const std::string stream = packed("raw", filter, {{"x", deadlock_dump()}});
    EXPECT_THAT(Examined(stream + stream).counts(), SizeIs(2)) << filter;
    const Examined cut(stream + stream.substr(0, stream.size() - 3));
    EXPECT_THAT(cut.alarms(), ElementsAre("deadlock")) << filter;
    EXPECT_THAT(cut.entry().problems, Contains(HasSubstr("data is cut short"))) << filter;
  }
  std::string archive = packed("ustar", "gzip", {{"x", deadlock_dump()}});
  archive[archive.size() - 6] ^= 1;
  EXPECT_THAT(Examined(archive).entry().problems, ElementsAre("its gzip data is damaged"));
}

TEST(Unpack, RefusesPastTheLimitOfLayers) {
  std::string nested = deadlock_dump();
  for (int layer = 0; layer < max_archive_layers; ++layer) nested = packed("ustar", "none", {{"x", nested}});
  EXPECT_EQ(Examined(nested).entry().status, EvidenceStatus::complete);
  EXPECT_THAT(Examined(packed("raw", "gzip", {{"x", nested}})).entry().problems,
              ElementsAre(HasSubstr("8 layers deep")));
}

TEST(Unpack, RefusesPastTheLimitOfExpansion) {
  const std::string frame = packed("raw", "zstd", {{"x", std::string(mebibyte - 1, 'x') + '\n'}});
  std::string bomb;
  for (int copy = 0; copy < 2000; ++copy) bomb += frame;
  EXPECT_THAT(Examined(bomb).entry().problems, ElementsAre(HasSubstr("500 times its size")));
}

}  // namespace culprit
