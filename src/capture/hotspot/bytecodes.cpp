#include "capture/hotspot/bytecodes.h"

#include <algorithm>

#include "base/cursor.h"

namespace culprit::hotspot {
namespace {

// The length of each bytecode, fifty to a row; 0 where it varies. HotSpot's own start at 203.
constexpr std::string_view bytecode_lengths =
    "11111111111111112323322222111111111111111111111111"
    "11112222211111111111111111111111111111111111111111"
    "11111111111111111111111111111111311111111111111111"
    "11133333333333333332001111113333333553231133110433"
    "55033333333333333333144424330023133312";

enum Opcode : uint8_t {
  iinc = 132,
  ifeq = 153,
  jump = 167,
  tableswitch = 170,
  lookupswitch = 171,
  invokevirtual = 182,
  invokespecial = 183,
  invokestatic = 184,
  invokeinterface = 185,
  invokedynamic = 186,
  wide = 196,
  ifnull = 198,
  ifnonnull = 199,
  jump_wide = 200,
  fast_invokevfinal = 227,
  fast_linearswitch = 228,
  fast_binaryswitch = 229,
  invokehandle = 233,
};

// 0 if it is unknown.
uint64_t length_of_bytecode(Opcode opcode, size_t bci, Cursor operands) {
  if (opcode == wide) return operands.u8() == iinc ? 6 : 4;
  const bool is_lookup = opcode == lookupswitch || opcode == fast_linearswitch || opcode == fast_binaryswitch;
  if (!is_lookup && opcode != tableswitch) return opcode < bytecode_lengths.size() ? bytecode_lengths[opcode] - '0' : 0;
  const size_t padding = 3 - bci % 4;
  operands.take(padding + 4);
  const uint32_t first = operands.u32();
  return 1 + padding + (is_lookup ? 8 + 8 * uint64_t{first} : 16 + 4 * uint64_t{operands.u32() - first});
}

std::optional<int32_t> jump_distance(Opcode opcode, Cursor operands) {
  if (opcode == jump_wide) return static_cast<int32_t>(operands.u32());
  if ((opcode < ifeq || opcode > jump) && opcode != ifnull && opcode != ifnonnull) return std::nullopt;
  return static_cast<int16_t>(operands.integer(2));
}

std::optional<Dispatch> dispatch_of(Opcode opcode) {
  if (opcode == invokevirtual) return Dispatch::by_class;
  if (opcode == invokeinterface) return Dispatch::by_interface;
  if (opcode == invokespecial || opcode == invokestatic || opcode == fast_invokevfinal) return Dispatch::fixed;
  return opcode == invokedynamic || opcode == invokehandle ? std::optional(Dispatch::dynamic) : std::nullopt;
}

}  // namespace

std::optional<Outline> outline_of(std::string_view bytecodes) {
  Outline outline;
  for (size_t at = 0; at < bytecodes.size();) {
    const auto bci = static_cast<Bci>(at);
    const auto opcode = static_cast<Opcode>(bytecodes[at]);
    const std::string_view operands = bytecodes.substr(at + 1);
    const uint64_t length = length_of_bytecode(opcode, at, {operands, ByteOrder::big});
    if (length == 0 || length > bytecodes.size() - at) return std::nullopt;
    if (const int32_t distance = jump_distance(opcode, {operands, ByteOrder::big}).value_or(1); distance <= 0) {
      // `continue` jumps back too.
      std::erase_if(outline.loops, [&](const BytecodeLoop& loop) { return loop.head == bci + distance; });
      outline.loops.push_back({bci + distance, bci});
    }
    // The JVM has replaced the index of a call with one in its own byte order.
    if (const auto dispatch = dispatch_of(opcode))
      outline.invocations.push_back(
          {bci, *dispatch, static_cast<uint16_t>(Cursor(operands, ByteOrder::little).integer(2))});
    at += length;
  }
  return outline;
}

}  // namespace culprit::hotspot
