#include "capture/go/go_release.h"

#include <gtest/gtest.h>

namespace culprit {
namespace {

std::string go_build_info(std::string_view version, char flags = 2) {
  std::string bytes = "\xFF Go buildinf:\x08";
  bytes += flags;
  bytes.resize(32);
  bytes += static_cast<char>(version.size());
  return bytes.append(version);
}

TEST(GoRelease, ReadsTheVersionWithoutExperiments) {
  EXPECT_EQ(go_version_in(go_build_info("go1.22.4 X:boringcrypto")), "go1.22.4");
  EXPECT_EQ(go_version_in(go_build_info("go1.26.3-X:goroutineleakprofile")), "go1.26.3");
  EXPECT_EQ(go_version_in(go_build_info("go1.21\"} 1\ngo_threads 9")), "go1.21");
}

TEST(GoRelease, ReadsNoVersionFromAnOldOrCutSection) {
  EXPECT_EQ(go_version_in(go_build_info("go1.17", 0)), "");
  const std::string whole = go_build_info("go1.24.1");
  for (size_t size = 0; size < whole.size(); ++size) EXPECT_EQ(go_version_in(whole.substr(0, size)), "") << size;
}

TEST(GoRelease, KnowsOnlyTheReleasesThatItWasComparedWith) {
  for (const char* version : {"go1.19", "go1.20.14", "go1.25rc1", "go1.26.3"})
    EXPECT_TRUE(go_release_of(version)) << version;
  for (const char* version : {"", "devel", "go1.2", "go1.18.10", "go1.27", "go1.190", "go2.20"})
    EXPECT_FALSE(go_release_of(version)) << version;
}

}  // namespace
}  // namespace culprit
