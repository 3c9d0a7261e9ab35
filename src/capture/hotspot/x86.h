// As much of x86-64 as it takes to follow compiled Java code: how long each instruction is, and where it can lead.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace culprit::hotspot {

enum class Flow : uint8_t {
  onward,
  probe,  // `test eax, [memory]`, which is the form of a safepoint poll
  branch,
  jump,
  computed_jump,
  call,
  leave,  // a return
  halt,
};

struct Instruction {
  uint8_t size = 0;
  Flow flow = Flow::onward;
  std::optional<int32_t> distance;  // from its end to its target

  bool operator==(const Instruction&) const = default;
};

// Nothing for one that is unknown or cut short.
std::optional<Instruction> decode_instruction(std::string_view code);

}  // namespace culprit::hotspot
