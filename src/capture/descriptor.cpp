#include "capture/descriptor.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statfs.h>

#include <array>
#include <cerrno>
#include <future>
#include <thread>

namespace culprit {

std::optional<std::string> Descriptor::read_all(size_t most) const {
  if (number_ < 0) return std::nullopt;
  std::string text;
  std::array<char, 16'384> block;  // NOLINT(*-member-init): `read` fills it
  while (text.size() < most) {
    const ssize_t size = read(number_, block.data(), std::min(block.size(), most - text.size()));
    if (size == 0) break;
    if (size < 0 && errno != EINTR) return std::nullopt;
    if (size > 0) text.append(block.data(), static_cast<size_t>(size));
  }
  return text;
}

bool answers_within(Descriptor file, double seconds) {
  std::packaged_task<void()> reading([file = std::move(file)] { std::ignore = file.read_all(1); });
  const std::future<void> done = reading.get_future();
  try {
    std::thread(std::move(reading)).detach();
  } catch (const std::system_error&) {
    // With no thread to spare, it cannot be tried.
    return true;
  }
  return done.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::ready;
}

std::optional<FreeSpace> free_space_at(const Descriptor& place) {
  struct statfs disk {};
  if (!place || fstatfs(place.get(), &disk) != 0) return std::nullopt;
  return FreeSpace{disk.f_bavail * static_cast<uint64_t>(disk.f_bsize),
                   disk.f_type == TMPFS_MAGIC || disk.f_type == RAMFS_MAGIC};
}

std::string read_host_file(const std::string& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)).read_all().value_or("");
}

}  // namespace culprit
