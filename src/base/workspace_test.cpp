#include "base/workspace.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace culprit {

TEST(FreeMemory, HeedsEveryCgroupAboveTheProcess) {
  const std::filesystem::path root = testing::TempDir() + "culprit-cgroups-" + std::to_string(getpid());
  const auto write = [&](const char* path, const char* text) {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text;
  };
  write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
  write("proc/self/cgroup", "0::/work.slice/app.service\n");
  write("sys/fs/cgroup/work.slice/app.service/memory.max", "max\n");
  EXPECT_EQ(free_memory_bytes(root), 8000 * 1024);
  write("sys/fs/cgroup/work.slice/memory.max", "5000\n");
  write("sys/fs/cgroup/work.slice/memory.stat", "anon 1000\nfile 3000\n");
  EXPECT_EQ(free_memory_bytes(root), 4000);
  // A container on version 1 is told the host's path, and sees its own cgroup at the top.
  write("proc/self/cgroup", "5:cpu:/work.slice\n4:memory:/docker/1f3a\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n");
  EXPECT_EQ(free_memory_bytes(root), 7000);
  std::filesystem::remove_all(root);
}

}  // namespace culprit
