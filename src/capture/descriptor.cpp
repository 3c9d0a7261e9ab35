#include "capture/descriptor.h"

#include <fcntl.h>

#include <array>
#include <cerrno>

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

std::string read_host_file(const std::string& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)).read_all().value_or("");
}

}  // namespace culprit
