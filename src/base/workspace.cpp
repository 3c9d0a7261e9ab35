#include "base/workspace.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <system_error>

#include "base/failure.h"
#include "base/scan.h"

namespace culprit {
namespace {

// The number that follows `label` at the start of a line.
std::optional<uint64_t> figure_in_file(const char* path, std::string_view label = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(label)) return leading_integer(trim_left(std::string_view(line).substr(label.size())));
  }
  return std::nullopt;
}

const char* temporary_folder() {
  const char* folder = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): nothing sets the environment
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

void* map_temporary_file(size_t bytes) {
  const int file = open_temporary_file();
  // A page that found no room later would kill the process.
  const int error = posix_fallocate(file, 0, static_cast<off_t>(bytes));
  void* address = error == 0 ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : nullptr;
  close(file);
  if (error != 0) throw_no_temporary_space(error);
  return address;
}

void* map_memory(size_t bytes) {
  void* address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  constexpr size_t worth_huge_pages = size_t{16} << 20U;
  if (address != MAP_FAILED && bytes >= worth_huge_pages) madvise(address, bytes, MADV_HUGEPAGE);
  return address;
}

}  // namespace

uint64_t free_memory_bytes() {
  const auto kibibytes = figure_in_file("/proc/meminfo", "MemAvailable:");
  uint64_t bytes = kibibytes ? *kibibytes * 1024 : UINT64_MAX;
  // The cgroup's page cache counts as free.
  const auto heed = [&](const char* limit_path, const char* statistics_path, std::string_view label) {
    const uint64_t limit = figure_in_file(limit_path).value_or(UINT64_MAX);
    bytes = std::min(bytes, limit - std::min(limit, figure_in_file(statistics_path, label).value_or(0)));
  };
  heed("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory.stat", "anon ");
  heed("/sys/fs/cgroup/memory/memory.limit_in_bytes", "/sys/fs/cgroup/memory/memory.stat", "total_rss ");
  return bytes;
}

int open_temporary_file() {
  std::string path = fmt::format("{}/culprit-XXXXXX", temporary_folder());
  const int file = mkostemp(path.data(), O_CLOEXEC);
  if (file < 0) throw_no_temporary_space(errno);
  unlink(path.c_str());
  return file;
}

void throw_no_temporary_space(int error_number) {
  throw Shortage(fmt::format("needs a temporary file in {}: {}; set TMPDIR to a folder with room", temporary_folder(),
                             std::generic_category().message(error_number)));
}

std::shared_ptr<void> Workspace::allocate(size_t bytes) {
  if (bytes == 0) return nullptr;
  // Half of the limit is left for all that is not such an array.
  const bool is_granted = (granted_bytes_ += bytes) <= limit_bytes_ / 2;
  if (!is_granted) granted_bytes_ -= bytes;
  void* address = is_granted ? map_memory(bytes) : map_temporary_file(bytes);
  if (address == MAP_FAILED) throw Shortage("needs more address space than this process may have");
  return {address, [this, bytes, is_granted](void* mapped) {
            munmap(mapped, bytes);
            granted_bytes_ -= is_granted ? bytes : 0;
          }};
}

}  // namespace culprit
