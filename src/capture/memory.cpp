#include "capture/memory.h"

#include <algorithm>

namespace culprit {

ProcessMemory::ProcessMemory(const Target& target) : file_(target.open("mem")) {
  if (!file_) target.fail_to("read the memory of");
}

bool ProcessMemory::read(uint64_t address, std::span<char> buffer) const {
  while (!buffer.empty()) {
    const ssize_t size = pread(file_.get(), buffer.data(), buffer.size(), static_cast<off_t>(address));
    if (size <= 0) return false;
    buffer = buffer.subspan(static_cast<size_t>(size));
    address += static_cast<uint64_t>(size);
  }
  return true;
}

std::optional<std::string> ProcessMemory::text_at(uint64_t address, size_t most) const {
  // The text can end just before memory that is not mapped.
  constexpr uint64_t step = 256;
  std::string text;
  while (text.size() < most) {
    const size_t known = text.size();
    text.resize(std::min<uint64_t>(most, known + step - (address + known) % step));
    if (!read(address + known, std::span(text).subspan(known))) return std::nullopt;
    if (const size_t end = text.find('\0', known); end != std::string::npos) return text.substr(0, end);
  }
  return text;
}

}  // namespace culprit
