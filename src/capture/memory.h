#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "capture/target.h"

namespace culprit {

// The memory of a running process, which can only be read, and changes meanwhile.
class ProcessMemory {
 public:
  // Throws CaptureError.
  explicit ProcessMemory(const Target& target);

  // False unless all of it could be read.
  [[nodiscard]] bool read(uint64_t address, std::span<char> buffer) const;

  template <class Value>
  [[nodiscard]] std::optional<Value> value_at(uint64_t address) const {
    Value value{};
    return read(address, {reinterpret_cast<char*>(&value), sizeof value}) ? std::optional(value) : std::nullopt;
  }
  template <class Value, size_t Extent>
  [[nodiscard]] bool read_values(uint64_t address, std::span<Value, Extent> values) const {
    return read(address, {reinterpret_cast<char*>(values.data()), values.size_bytes()});
  }
  // Up to the first zero byte, or `most` bytes.
  [[nodiscard]] std::optional<std::string> text_at(uint64_t address, size_t most) const;

 private:
  Descriptor file_;
};

}  // namespace culprit
