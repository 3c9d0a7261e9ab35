// What is known around an instruction of a compiled method that has no position of its own.
//
// Polls, calls and traps have positions. A trap is where compiled code gives up because a check has failed; it lies out
// of line, so it stands for the branch that leads to it. These are the landmarks, and they are found by following the
// jumps: the nearest address is often in another part of the method.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace culprit::hotspot {

struct MachineCode {
  uint64_t start = 0;
  std::string_view bytes;
  std::function<bool(uint64_t)> has_position;
  std::function<bool(uint64_t)> is_trap_handler;  // of a call's target
};

// Landmarks are the addresses under which their positions are recorded.
struct Surroundings {
  bool is_in_loop = false;         // it can come round again without a poll or a call
  bool has_plain_exit = false;     // the loop has a way out that is no trap
  bool has_computed_jump = false;  // which cannot be followed, so that a loop may have been missed
  bool goes_on = false;            // not every way from it ends in a trap
  bool follows_entry = false;      // no landmark need come before it
  bool precedes_return = false;    // nor after it
  std::vector<uint64_t> inside;    // traps that the loop can branch to
  std::vector<uint64_t> before;    // the last on each way to it
  std::vector<uint64_t> after;     // the first on each way from it

  // Of the whole method.
  std::vector<uint64_t> polls;
  std::vector<uint64_t> calls;
  std::vector<uint64_t> traps;
};

// Around the instruction that holds `pc`. Nothing if the code cannot be decoded.
std::optional<Surroundings> surroundings_of(const MachineCode& code, uint64_t pc);

}  // namespace culprit::hotspot
