#include "testing/fake_counters.h"

namespace culprit {
namespace {

std::string little_endian(uint64_t value, int bytes) {
  std::string text;
  for (int byte = 0; byte < bytes; ++byte) text += static_cast<char>(value >> (8U * static_cast<unsigned>(byte)));
  return text;
}

}  // namespace

std::string fake_perf_data(const FakeCounters& counters) {
  std::string file = std::string("\xCA\xFE\xC0\xC0\1\2\0\1", 8) + std::string(16, '\0') + little_endian(32, 4) +
                     little_endian(counters.size(), 4);
  for (const auto& [name, value] : counters) {
    const auto* text = std::get_if<std::string>(&value);
    const std::string data =
        text != nullptr ? *text + '\0' : little_endian(static_cast<uint64_t>(std::get<int64_t>(value)), 8);
    const size_t data_offset = 20 + name.size() + 1;
    file += little_endian(data_offset + data.size(), 4) + little_endian(20, 4) + little_endian(0, 4) +
            (text != nullptr ? "B\1\1\1" : "J\1\1\1") + little_endian(data_offset, 4);
    file.append(name).append(1, '\0').append(data);
  }
  return file;
}

}  // namespace culprit
